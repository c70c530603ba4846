#include "selector/snapshot/Regenerate.h"
#include "selector/snapshot/FileKinds.h"
#include "support/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <climits>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tia {
namespace {

constexpr double GeneratorSeconds = 60;

/// As `..` does before `/src`, and neither `-I` nor `$PREFIX`.
bool endsInRelativePath(StringRef Text) {
  size_t Start = Text.size();
  while (Start > 0 && (llvm::isAlnum(Text[Start - 1]) ||
                       StringRef("._-$\\").contains(Text[Start - 1])))
    --Start;
  StringRef Word = Text.substr(Start);
  return !Word.empty() && !Word.starts_with("-") &&
         Word.find_first_of("$\\") == StringRef::npos;
}

/// A part of the work tree and of the build directory, each file under its
/// whole path, so that relative paths still hold.
class TreeCopy {
public:
  TreeCopy(std::string Folder, const Workspace &Paths)
      : Folder(std::move(Folder)), Paths(Paths) {}

  bool covers(StringRef Path) const {
    return pathBelow(Paths.Top, Path) || pathBelow(Paths.BuildDirectory, Path);
  }
  std::string pathOf(StringRef Path) const { return Folder + Path.str(); }
  bool has(StringRef Path) const { return isRegularFile(pathOf(Path)); }
  /// With the real paths.
  std::string textOf(StringRef Path) const {
    return replaceAll(readText(pathOf(Path)), Folder, "");
  }
  void addFolder(StringRef Path) const {
    std::ignore = llvm::sys::fs::create_directories(pathOf(Path));
  }

  /// Makes the paths in Text lead into the copy. Nothing if one would still
  /// lead to the real files, as through a symbolic link.
  std::optional<std::string> redirect(StringRef Text) const {
    std::string Moved;
    while (!Text.empty()) {
      size_t Start = std::min(Text.find('/'), Text.size());
      StringRef Before = Text.take_front(Start);
      StringRef Path = Text.substr(Start).take_until([](char C) {
        return llvm::isSpace(C) ||
               StringRef("\"'`\\$=:;,&|<>()[]{}*?").contains(C);
      });
      Text = Text.substr(Start + Path.size());
      Moved += Before;
      if (endsInRelativePath(Before)) {
        Moved += Path;
        continue;
      }
      if (covers(Path))
        Moved += Folder;
      else if (Path.size() > 1 && Path.size() < PATH_MAX &&
               covers(realPath(Path)))
        return std::nullopt;
      Moved += Path;
    }
    return Moved;
  }

  /// Gives Path the content of From, and keeps its mode and its time, which rcc
  /// puts into its output.
  bool add(const std::string &Path, const std::string &From) const {
    std::string Text = readText(From), Copy = pathOf(Path);
    if (!StringRef(Text).contains('\0')) {
      std::optional<std::string> Moved = redirect(Text);
      if (!Moved)
        return false;
      Text = std::move(*Moved);
    } else if (StringRef(Text).contains(Paths.Top) ||
               StringRef(Text).contains(Paths.BuildDirectory)) {
      return false;
    }
    addFolder(llvm::sys::path::parent_path(Path));
    if (llvm::errorToBool(writeAtomically(Copy, Text)))
      return false;
    struct stat Real = {};
    if (stat(Path.c_str(), &Real) != 0)
      return true;
    const timespec Times[] = {Real.st_atim, Real.st_mtim};
    return chmod(Copy.c_str(), Real.st_mode & 0777) == 0 &&
           utimensat(AT_FDCWD, Copy.c_str(), Times, 0) == 0;
  }

  // A file system that keeps no access times shows nothing as read.
  bool markUnread(StringRef Path) const {
    const timespec Times[] = {{0, 0}, {0, UTIME_OMIT}};
    return utimensat(AT_FDCWD, pathOf(Path).c_str(), Times, 0) == 0;
  }
  bool wasRead(StringRef Path) const {
    struct stat Status = {};
    return stat(pathOf(Path).c_str(), &Status) == 0 && Status.st_atime != 0;
  }

  bool run(const BuildStep &Step) const {
    std::optional<std::string> Line = redirect(Step.Command);
    if (!Line)
      return false;
    addFolder(Step.Directory);
    Command Shell{{"/bin/sh", "-c", *Line}, pathOf(Step.Directory)};
    for (char **Variable = environ; *Variable; ++Variable)
      if (auto [Name, Value] = StringRef(*Variable).split('=');
          redirect(Value) != Value && !isStoreVariable(Name))
        Shell.Environment[Name.str()] = redirect(Value);
    std::optional<Outcome> Result = llvm::expectedToOptional(
        runProcess(Shell, {.TimeoutSeconds = GeneratorSeconds}));
    return Result && Result->succeeded() && !Result->TimedOut;
  }

private:
  const std::string Folder;
  const Workspace &Paths;
};

/// The lines of a recipe in CMake's Makefiles, as one line for the shell. Empty
/// if only Make can expand it.
std::string shellLineOfRecipe(StringRef Recipe, const Workspace &Paths) {
  std::string Line = ":";
  for (StringRef Part : llvm::split(Recipe, '\t'))
    if (!Part.contains("-E cmake_echo_color"))
      Line += " " + Part.ltrim('@').str();
    else
      Line += " :";
  Line = replaceAll(Line, "$(CMAKE_COMMAND)",
                    Paths.cmakeVariable("CMAKE_COMMAND"));
  return StringRef(Line).contains('$') ? "" : Line;
}

class Regenerator {
public:
  Regenerator(const BaseFiles &Files, const CurrentBuild &Build,
              const ScratchFolder &Scratch)
      : Files(Files), Build(Build), Paths(Build.Paths),
        Custom(Build.Rules.customSteps()),
        Current(Scratch.Path + "/current-tree", Paths),
        Base(Scratch.Path + "/base-tree", Paths) {}

  /// Nothing unless it can be trusted.
  std::optional<std::string> oldTextOf(const std::string &Product) {
    make(Product);
    return Trusted.contains(Product) ? std::optional(Base.textOf(Product))
                                     : std::nullopt;
  }

private:
  bool isChangedProduct(const std::string &Path) const {
    return Files.Products.Changed.contains(Path) &&
           !Files.Overlay.contains(Path);
  }

  /// It has no command unless it is a generator's, and as it was at the base.
  BuildStep generatorOf(const std::string &Product) const {
    BuildStep Step = Build.Rules.Steps.lookup(Product);
    if (!StringRef(Step.Command).contains("-E cmake_autorcc")) {
      auto Known = Custom.find(Product);
      if (Known == Custom.end() || isCompiledFile(Product) ||
          Build.Rules.Targets.contains(Product))
        return {};
      Step = Known->second;
    }
    if (StringRef(Step.Command).starts_with("\t&& "))
      Step.Command = shellLineOfRecipe(Step.Command, Paths);
    return hasOtherCommand(Product, Step) ? BuildStep() : Step;
  }

  /// A command with several outputs is filed under the first.
  bool hasOtherCommand(const std::string &Product,
                       const BuildStep &Step) const {
    if (!Files.Configured)
      return false;
    const auto &Was = Files.Configured->Base.Commands,
               &Is = Files.Configured->Current.Commands;
    return llvm::none_of(Is, [&](const auto &Rule) {
      auto Old = Was.find(Rule.first);
      return Old != Was.end() && Old->second == Rule.second &&
             (Rule.first == Product ||
              Build.Rules.Steps.lookup(Rule.first).Command == Step.Command);
    });
  }

  bool addToBoth(const std::string &Path) {
    auto [Known, IsNew] = Copied.try_emplace(Path);
    if (!IsNew)
      return Known->second;
    auto Old = Files.Overlay.find(Path);
    bool IsFile = isRegularFile(Path), IsSame = Old == Files.Overlay.end();
    // What a link leads to may have changed.
    if (std::string Real = realPath(Path);
        Real != Path &&
        (Files.Overlay.contains(Real) || isChangedProduct(Real)))
      return false;
    return Known->second =
               (!IsFile || Current.add(Path, Path)) &&
               (IsSame ? !IsFile || Base.add(Path, Path)
                       : !Old->second || Base.add(Path, *Old->second));
  }

  /// Rules often leave out what an input imports, and the modules of a script.
  bool addRelatives(const Strings &Inputs) {
    namespace path = llvm::sys::path;
    llvm::StringSet<> Extensions;
    for (const std::string &Input : Inputs)
      if (isRegularFile(Input) && !isSourceOrHeader(Input))
        Extensions.insert(path::extension(Input));
    Extensions.erase("");
    return llvm::all_of(llvm::make_first_range(Files.Overlay),
                        [&](const std::string &Path) {
                          return !Current.covers(Path) ||
                                 Build.Rules.Outputs.contains(Path) ||
                                 addToBoth(Path);
                        }) &&
           llvm::all_of(Build.Current.Files, [&](const FileState &File) {
             return File.Origin != FileOrigin::Source ||
                    !Extensions.contains(path::extension(File.Path)) ||
                    addToBoth(Paths.absolute(File.Path));
           });
  }

  void make(const std::string &Product) {
    if (Trusted.contains(Product) || !Tried.insert(Product).second)
      return;
    BuildStep Step = generatorOf(Product);
    if (Step.Command.empty() || !Current.covers(Product) ||
        !Current.covers(Step.Directory))
      return;
    // They also hold the outputs that the command names.
    Strings Inputs = Build.Rules.inputsOf({Product}).lookup(Product), Changed;
    llvm::erase_if(Inputs, [&](StringRef Path) {
      return Path == Product || !Current.covers(Path);
    });
    for (const std::string &Input : Inputs)
      if (isChangedProduct(Input) && generatorOf(Input).Command != Step.Command)
        make(Input);
    if (Trusted.contains(Product) || !addRelatives(Inputs))
      return;
    for (const std::string &Input : Inputs) {
      bool IsProduct = isChangedProduct(Input);
      if (!IsProduct && !addToBoth(Input))
        return;
      if (IsProduct && !Trusted.contains(Input) && Base.has(Input))
        return;
      if ((IsProduct || Files.Overlay.contains(Input)) && Base.has(Input))
        Changed.push_back(Input);
    }
    runOnBoth(Step, Product, Inputs, Changed);
  }

  /// Changed are those of Inputs that the base must be seen to read.
  void runOnBoth(const BuildStep &Step, const std::string &Product,
                 const Strings &Inputs, const Strings &Changed) {
    Strings Missing;
    for (const std::string &Path :
         llvm::make_first_range(Files.Products.Changed))
      if (isChangedProduct(Path) && !isCompiledFile(Path) &&
          !Current.has(Path) && !Base.has(Path))
        Missing.push_back(Path);
    for (const TreeCopy *Copy : {&Current, &Base}) {
      Copy->addFolder(llvm::sys::path::parent_path(Product));
      for (const std::string &Input : Inputs)
        if (statusOf(Input).value_or(FileStatus()).IsDirectory)
          Copy->addFolder(Input);
    }
    auto AllChanged = [&](auto Test) {
      return llvm::all_of(Changed,
                          [&](StringRef Path) { return (Base.*Test)(Path); });
    };
    if (!Current.run(Step) || !AllChanged(&TreeCopy::markUnread) ||
        !Base.run(Step) || !AllChanged(&TreeCopy::wasRead))
      return;
    llvm::erase_if(Missing, [&](const std::string &Path) {
      return !Current.has(Path) || !Base.has(Path) ||
             Current.textOf(Path) != readText(Path);
    });
    // It may have done without an input whose old text is unknown.
    if (llvm::all_of(Inputs, [&](const std::string &Input) {
          return !isChangedProduct(Input) || Trusted.contains(Input) ||
                 llvm::is_contained(Missing, Input);
        }))
      Trusted.insert(Missing.begin(), Missing.end());
  }

  const BaseFiles &Files;
  const CurrentBuild &Build;
  const Workspace &Paths;
  const std::map<std::string, BuildStep> Custom;
  const TreeCopy Current, Base;
  /// Whether it could be copied.
  llvm::StringMap<bool> Copied;
  llvm::StringSet<> Tried, Trusted;
};

/// TreeCopy finds no path that a command would have to quote.
bool needsNoQuotes(StringRef Path) {
  return llvm::all_of(Path, [](char C) {
    return llvm::isAlnum(C) || StringRef("/._-+@").contains(C);
  });
}

} // namespace

void regenerateSources(BaseFiles &Files, const CurrentBuild &Build,
                       const ScratchFolder &Scratch) {
  const Workspace &Paths = Build.Paths;
  std::set<std::string> Wanted;
  for (const Record *Unit : unitsOf(Build.Current))
    for (const SourceFile &File : Unit->Files)
      if (std::string Path = Paths.absolute(File.Path);
          Files.Products.Changed.contains(Path) &&
          !Files.Overlay.contains(Path))
        Wanted.insert(std::move(Path));
  if (Wanted.empty() ||
      !needsNoQuotes(Paths.Top + Paths.BuildDirectory + Scratch.Path))
    return;

  std::map<std::string, std::string> OldTexts;
  Regenerator Generators(Files, Build, Scratch);
  for (const std::string &Path : Wanted)
    if (std::optional<std::string> Text = Generators.oldTextOf(Path))
      OldTexts[Path] = std::move(*Text);
  for (const auto &[Path, Text] : OldTexts) {
    std::string Old =
        Scratch.Path + "/generated" + llvm::utostr(Files.Overlay.size());
    if (Text == readText(Path))
      Files.Products.Changed.erase(Path);
    else if (!llvm::errorToBool(writeAtomically(Old, Text)))
      Files.Overlay[Path] = Old;
  }
}

} // namespace tia
