#include "indexer/platform/Libtool.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <set>

namespace tia {

namespace {

/// A script, `.lo` or `.la` file, which are all made of shell assignments.
struct LibtoolFile {
  explicit LibtoolFile(StringRef Path)
      : Folder(llvm::sys::path::parent_path(Path)), Text(readText(Path)) {}

  StringRef operator[](StringRef Name) const {
    for (StringRef Line : llvm::split(Text, '\n'))
      if (Line = Line.ltrim();
          Line.consume_front(Name) && Line.consume_front("="))
        return Line.trim("'\"") == "none" ? "" : Line.trim("'\"");
    return "";
  }
  /// Empty if it has no such value.
  std::string path(StringRef Name, StringRef Below = "") const {
    StringRef File = (*this)[Name].split(' ').first;
    return File.empty() ? "" : realPath((Folder + "/" + Below + File).str());
  }

  std::string Folder, Text;
};

class LibtoolLink {
public:
  LibtoolLink(StringRef Directory, Workspace &Paths, bool IsShared,
              bool PrefersArchives)
      : Directory(Directory), Paths(Paths), IsShared(IsShared),
        PrefersArchives(PrefersArchives) {}

  LibtoolStep translate(ArrayRef<std::string> Words, std::string Output) && {
    for (size_t I = 0; I < Words.size(); ++I) {
      StringRef Word = Words[I];
      bool HasNext = I + 1 < Words.size();
      if (Word == "-o" && HasNext) {
        Step.Words.insert(Step.Words.end(), {"-o", Output});
        ++I;
      } else if (HasNext &&
                 llvm::is_contained({"-rpath", "-version-info", "-release",
                                     "-version-number", "-export-symbols",
                                     "-export-symbols-regex", "-R", "-shrext",
                                     "-dlopen", "-dlpreopen", "-bindir"},
                                    Word)) {
        Step.OwnOptions.insert(Step.OwnOptions.end(), {Word.str(), Words[++I]});
      } else if (llvm::is_contained({"-static", "-shared", "-module",
                                     "-static-libtool-libs", "-no-undefined",
                                     "-avoid-version", "-no-install",
                                     "-no-fast-install", "-export-dynamic"},
                                    Word)) {
        Step.OwnOptions.push_back(Word.str());
      } else if (Word != "-Xcompiler" && Word != "-XCClinker") {
        add(Word == "-all-static" ? "-static" : Word, true);
      }
    }
    if (IsShared)
      Step.Words.emplace_back("-shared");
    Step.Output = std::move(Output);
    return std::move(Step);
  }

private:
  void addInput(const std::string &Path) {
    Step.Words.push_back(Path);
    Step.Inputs.push_back(Path);
  }

  void add(StringRef Word, bool IsDirect) {
    if (!Word.ends_with(".lo") && !Word.ends_with(".la"))
      return Step.Words.push_back(Word.str());
    std::string Path = Paths.canonical(Directory, Word);
    LibtoolFile File(Path);
    if (Word.ends_with(".lo")) {
      std::string Movable = File.path("pic_object"),
                  Fixed = File.path("non_pic_object");
      return addInput(Fixed.empty() || (!Movable.empty() && !PrefersArchives)
                          ? Movable
                          : Fixed);
    }
    if (!Libraries.insert(Path).second && !IsDirect)
      return;
    StringRef Below = File["installed"] == "yes" ? "" : ".libs/";
    std::string Shared = File.path("library_names", Below),
                Archive = File.path("old_library", Below);
    bool IsWhole = IsShared && File["libdir"].empty();
    if (IsWhole)
      Step.Words.emplace_back("-Wl,--whole-archive");
    addInput(Shared.empty() ||
                     (!Archive.empty() && PrefersArchives && !Below.empty())
                 ? Archive
                 : Shared);
    if (IsWhole)
      Step.Words.emplace_back("-Wl,--no-whole-archive");
    for (const std::string &Needed : splitWords(File["dependency_libs"]))
      if (!Needed.starts_with("-R"))
        add(Needed, false);
  }

  StringRef Directory;
  Workspace &Paths;
  const bool IsShared, PrefersArchives;
  std::set<std::string> Libraries;
  LibtoolStep Step;
};

std::vector<LibtoolStep> libtoolCompiles(Strings Words, size_t OutputAt,
                                         const LibtoolFile &Made) {
  std::vector<LibtoolStep> Steps;
  for (StringRef Kind : {"non_pic_object", "pic_object"}) {
    LibtoolStep Step{Words[OutputAt] = Made.path(Kind), Words};
    llvm::erase_if(Step.Words, [](StringRef Word) {
      return llvm::is_contained({"-static", "-shared", "-prefer-pic",
                                 "-prefer-non-pic", "-no-suppress",
                                 "-Xcompiler"},
                                Word);
    });
    if (Kind == "pic_object")
      Step.Words.insert(Step.Words.end(), {"-fPIC", "-DPIC"});
    if (!Step.Output.empty())
      Steps.push_back(std::move(Step));
  }
  return Steps;
}

} // namespace

std::optional<LibtoolProgram> programBehindLibtool(StringRef Script) {
  if (magicOf(Script) != llvm::file_magic::unknown)
    return std::nullopt;
  LibtoolFile File(realPath(Script));
  if (!StringRef(File.Text).take_front(1000).contains(
          " - temporary wrapper script for .libs/") ||
      File["program"].starts_with("lt-'"))
    return std::nullopt;
  return LibtoolProgram{
      File.path("program", ".libs/"),
      File["LD_LIBRARY_PATH"].split('$').first.rtrim(':').str()};
}

std::vector<LibtoolStep> libtoolSteps(const Strings &Words, StringRef Directory,
                                      Workspace &Paths) {
  size_t OutputAt = llvm::find(Words, "-o") - Words.begin() + 1;
  if (OutputAt >= Words.size())
    return {};
  std::string Output = Paths.canonical(Directory, Words[OutputAt]);
  if (Output.ends_with(".lo"))
    return libtoolCompiles(Words, OutputAt, LibtoolFile(Output));
  if (!Output.ends_with(".la")) {
    std::optional<LibtoolProgram> Real = programBehindLibtool(Output);
    bool IsStatic = llvm::any_of(Words, [](StringRef Word) {
      return Word == "-static" || Word == "-all-static" ||
             Word == "-static-libtool-libs";
    });
    return {LibtoolLink(Directory, Paths, false, IsStatic)
                .translate(Words, Real ? Real->Path : Output)};
  }

  LibtoolFile Made(Output);
  std::vector<LibtoolStep> Steps;
  if (std::string Shared = Made.path("library_names", ".libs/");
      !Shared.empty())
    Steps.push_back(
        LibtoolLink(Directory, Paths, true, false).translate(Words, Shared));
  // A library that is never installed may go into a shared one.
  if (std::string Archive = Made.path("old_library", ".libs/");
      !Archive.empty())
    Steps
        .emplace_back(
            LibtoolLink(Directory, Paths, false, !Made["libdir"].empty())
                .translate(Words, Archive))
        .Words.clear();
  return Steps;
}

} // namespace tia
