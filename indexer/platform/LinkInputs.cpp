// The build's command says what the user chose, so the options come from there.
// It leaves out the start-up files, the runtime libraries and where `-lfoo` is
// looked for, so the inputs come from the linker command that the compiler
// driver prints for `-###`.
#include "indexer/platform/LinkInputs.h"
#include "indexer/platform/Loader.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace tia {
namespace {

using llvm::is_contained;

class LinkerArguments {
public:
  LinkerArguments(StringRef Directory, Workspace &Paths, Cache &Memos,
                  LinkInputs &Result)
      : Directory(Directory), Paths(Paths), Memos(Memos), Result(Result) {}

  void parse(ArrayRef<std::string> Words) {
    // -L applies to every -l, also to earlier ones.
    for (size_t I = 0; I < Words.size(); ++I)
      if (StringRef Word = Words[I]; Word.consume_front("-L"))
        SearchPath.push_back(Word.empty() && I + 1 < Words.size() ? Words[I + 1]
                                                                  : Word.str());
    // GNU ld looks here by itself.
    SearchPath.insert(SearchPath.end(), {"/usr/local/lib64", "/usr/local/lib"});

    for (size_t I = 0; I < Words.size(); ++I) {
      StringRef Word = Words[I];
      if (!Word.starts_with("-")) {
        addFile(Word);
        continue;
      }
      auto [Name, Value] = Word.ltrim('-').split('=');
      if (Word.size() > 2 && (Word[1] == 'l' || Word[1] == 'T')) {
        Name = Word.substr(1, 1);
        Value = Word.substr(2);
      } else if (Value.empty() && takesValue(Name) && I + 1 < Words.size()) {
        Value = Words[++I];
      }
      addOption(Name, Value);
    }
  }

  void addFile(StringRef Name) {
    std::string Path = Paths.canonical(Directory, Name);
    std::optional<llvm::file_magic> Magic = magic(Path);
    if (!Magic)
      Result.IsComplete = false;
    else if (*Magic == llvm::file_magic::unknown)
      addLinkerScript(Path);
    else if (*Magic != llvm::file_magic::elf_shared_object)
      Result.Code.push_back({Path, WholeArchive});
    else
      SharedLibraries.push_back(Path);
  }

  /// Empty if the file was added before.
  std::string addText(const std::string &Path) {
    if (is_contained(Result.Scripts, Path))
      return "";
    std::string Text = readText(Path);
    Result.Scripts.push_back(Path);
    Result.Facts.Options.push_back(
        Paths.portable(Path) + "#" +
        llvm::utohexstr(hashOf(Paths.portableText(Text))));
    return Text;
  }

  Strings SharedLibraries;

private:
  std::optional<llvm::file_magic> magic(const std::string &Path) {
    return Memos.Magics.get(Path, [&] { return magicOf(Path); });
  }

  static bool namesSymbolList(StringRef Option) {
    return is_contained({"version-script", "dynamic-list",
                         "symbol-ordering-file", "export-dynamic-symbol-list",
                         "retain-symbols-file"},
                        Option);
  }

  static bool takesValue(StringRef Option) {
    return namesSymbolList(Option) || is_contained({"o",
                                                    "m",
                                                    "z",
                                                    "e",
                                                    "u",
                                                    "h",
                                                    "l",
                                                    "L",
                                                    "T",
                                                    "R",
                                                    "y",
                                                    "entry",
                                                    "undefined",
                                                    "soname",
                                                    "rpath",
                                                    "rpath-link",
                                                    "dynamic-linker",
                                                    "plugin",
                                                    "plugin-opt",
                                                    "mllvm",
                                                    "script",
                                                    "Map",
                                                    "dependency-file",
                                                    "wrap",
                                                    "defsym",
                                                    "init",
                                                    "fini",
                                                    "exclude-libs",
                                                    "hash-style"},
                                                   Option);
  }

  void addOption(StringRef Name, StringRef Value) {
    if (Name == "l")
      addLibrary(Value);
    else if (is_contained({"static", "Bstatic", "Bdynamic"}, Name))
      OnlyArchives = Name != "Bdynamic";
    else if (Name == "whole-archive" || Name == "no-whole-archive")
      WholeArchive = Name == "whole-archive";
    else if (Name == "push-state")
      States.emplace_back(OnlyArchives, WholeArchive);
    else if (Name == "pop-state" && !States.empty())
      std::tie(OnlyArchives, WholeArchive) = States.pop_back_val();
    else if (Name == "wrap")
      Result.Facts.Wrapped.push_back(Value.str());
    else if (is_contained({"e", "entry", "init", "fini", "defsym"}, Name))
      addRoots(Value);
    else if (Name == "T" || Name == "script")
      addSearched(Value);
    else if (namesSymbolList(Name))
      addText(Paths.canonical(Directory, Value));
  }

  void addRoots(StringRef Text) {
    for (StringRef Name : identifiersIn(Text))
      Result.Facts.Roots.push_back(Name.str());
  }

  void addLibrary(StringRef Name) {
    Strings Files = {("lib" + Name + ".a").str()};
    if (Name.consume_front(":"))
      Files = {Name.str()};
    else if (!OnlyArchives)
      Files.insert(Files.begin(), ("lib" + Name + ".so").str());
    for (const std::string &Folder : SearchPath)
      for (const std::string &File : Files)
        if (std::string Path = joinPath(Folder, File);
            magic(joinPath(Directory, Path)))
          return addFile(Path);
    Result.IsComplete = false;
  }

  void addSearched(StringRef Name) {
    if (Name.starts_with("/") || isRegularFile(joinPath(Directory, Name)))
      addFile(Name);
    else
      addLibrary((":" + Name).str());
  }

  /// libc.so is one: `GROUP ( /lib/libc.so.6 /usr/lib/libc_nonshared.a )`.
  void addLinkerScript(const std::string &Path) {
    std::string Text = addText(Path);
    std::string Code;
    for (StringRef Rest = Text; !Rest.empty();
         Rest = Rest.split("/*").second.split("*/").second)
      Code += Rest.split("/*").first.str() + " ";
    llvm::SmallVector<StringRef> Words;
    llvm::SplitString(Code, Words, " \t\r\n(),\";");
    for (size_t I = 0; I < Words.size(); ++I) {
      StringRef Word = Words[I];
      if (Word.consume_front("-l"))
        addLibrary(Word);
      else if ((isCompiledFile(Word) && !Word.contains('*')) ||
               (I > 0 && Words[I - 1] == "INCLUDE"))
        addSearched(Word);
      else
        addRoots(Word);
    }
  }

  StringRef Directory;
  Workspace &Paths;
  Cache &Memos;
  LinkInputs &Result;
  Strings SearchPath;
  bool OnlyArchives = false;
  bool WholeArchive = false;
  llvm::SmallVector<std::pair<bool, bool>> States;
};

/// Among the commands that `&&` joins, the one that links Output, without any
/// launcher. It has no words if there is none.
Command findDriverCall(const Strings &Words, std::string Directory,
                       StringRef Output, Workspace &Paths) {
  for (auto Begin = Words.begin(); Begin < Words.end();) {
    auto End = std::find(Begin, Words.end(), "&&");
    auto Flag = std::find(Begin, End, "-o");
    auto Driver = std::find_if(Begin, Flag, isCompilerDriver);
    if (End - Begin == 2 && *Begin == "cd")
      Directory = joinPath(Directory, Begin[1]);
    else if (End - Flag > 1 && Driver != Flag &&
             Paths.canonical(Directory, Flag[1]) == Output)
      return {{Driver, End}, Directory};
    Begin = End == Words.end() ? End : End + 1;
  }
  return {};
}

struct DriverAnswer {
  /// Empty if the driver cannot tell.
  Strings Linker;
  /// The configuration and specs files that it has read, named or not.
  Strings OptionFiles;
};

DriverAnswer parseDriverAnswer(StringRef Text, StringRef Directory) {
  DriverAnswer Answer;
  Strings Read;
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.consume_front("Configuration file: ") ||
        Line.consume_front("Reading specs from "))
      Read.push_back(("@" + Line).str());
    else if (Line.starts_with(" ") &&
             (Line.contains("\"-o\"") || Line.contains(" -o ")))
      Answer.Linker = splitWords(Line);
  Answer.OptionFiles = optionFilesOf(Read, Directory);
  llvm::erase_if(Answer.OptionFiles,
                 [](StringRef File) { return !isRegularFile(File); });
  return Answer;
}

/// A driver picks the newest of the toolchains beside the one that it names.
Hash toolchainStamp(const DriverAnswer &Answer, Cache &Memos) {
  Hash Stamp = 0;
  for (const std::string &File : Answer.OptionFiles)
    Stamp = combine(Stamp, hashOf(readText(File)));
  for (StringRef Word : Answer.Linker)
    if (Word.starts_with("/") &&
        llvm::sys::path::filename(Word).contains("crt"))
      for (int Up = 0; Up < 2; ++Up) {
        Word = llvm::sys::path::parent_path(Word);
        Stamp = combine(Stamp, Memos.ToolStamps.get(Word.str(), [&] {
          return statusOf(Word).value_or(FileStatus()).Stamp;
        }));
      }
  return Stamp;
}

Hash driverStamp(const Command &Driver, StringRef Output, Cache &Memos) {
  const std::string &Name = Driver.Words.front();
  Hash Stamp = Memos.ToolStamps.get(Driver.Directory + '\0' + Name, [&] {
    llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName(Name);
    return Program ? statusOf(joinPath(Driver.Directory, *Program))
                         .value_or(FileStatus())
                         .Stamp
                   : 0;
  });
  return Stamp ? Stamp : statusOf(Output).value_or(FileStatus()).Stamp;
}

/// Clang takes as long to answer as a small program takes to link, so the
/// answer is kept while the toolchain stays.
DriverAnswer askDriver(Command Driver, StringRef Output, Cache &Memos) {
  Hash Stamp = combine(combine(hashOf(Driver.Words),
                               hashOf(StringRef(std::getenv("LIBRARY_PATH")))),
                       driverStamp(Driver, Output, Memos));
  std::string Name = ("driver " + Output).str();
  if (std::optional<std::string> Known = Memos.get(Name, Stamp)) {
    auto [Toolchain, Text] = StringRef(*Known).split('\n');
    if (DriverAnswer Answer = parseDriverAnswer(Text, Driver.Directory);
        Toolchain == llvm::utostr(toolchainStamp(Answer, Memos)))
      return Answer;
  }

  Driver.Words.emplace_back("-###");
  // GCC translates what it says about specs.
  Driver.Environment["LC_ALL"] = "C";
  std::optional<Outcome> Result =
      llvm::expectedToOptional(runProcess(Driver, {.TimeoutSeconds = 60}));
  if (!Result || !Result->succeeded())
    return {};
  DriverAnswer Answer = parseDriverAnswer(Result->Output, Driver.Directory);
  if (!Answer.Linker.empty())
    Memos.put(Name, Stamp,
              llvm::utostr(toolchainStamp(Answer, Memos)) + "\n" +
                  Result->Output);
  return Answer;
}

bool fromCommand(StringRef Path, const BuildStep &Step, Workspace &Paths,
                 Cache &Memos, LinkInputs &Result) {
  Strings Words = expandResponseFiles(splitWords(Step.Command), Step.Directory);
  Command Driver = findDriverCall(Words, Step.Directory, Path, Paths);
  DriverAnswer Answer =
      Driver.Words.empty() ? DriverAnswer() : askDriver(Driver, Path, Memos);
  if (Answer.Linker.empty())
    return false;
  for (const std::string &Word : Words)
    if (canChangeLink(Word))
      Result.Facts.Options.push_back(Paths.portableText(Word));
  Result.IsComplete = true;
  Strings Linker = expandResponseFiles(Answer.Linker, Driver.Directory);
  LinkerArguments Arguments(Driver.Directory, Paths, Memos, Result);
  Arguments.parse(ArrayRef(Linker).drop_front());
  for (const std::string &File : Answer.OptionFiles)
    Arguments.addText(File);
  // The loader starts a library after those that it needs, so a new need can
  // reorder initialisers although the program loads the same libraries.
  if (is_contained(Linker, "-shared"))
    for (const std::string &Library : Arguments.SharedLibraries)
      if (std::string Name = Paths.portable(Library); !Name.starts_with('/'))
        Result.Facts.Options.emplace_back(withoutVersion(Name));
  return true;
}

bool fromDependencyFile(StringRef Path, Workspace &Paths, Cache &Memos,
                        LinkInputs &Result) {
  std::string File = (Path + ".link.d").str();
  std::string Text = readText(File);
  if (Text.empty())
    return false;
  // The linker ran where its output's name leads to the binary.
  StringRef Directory = Path;
  if (!Directory.consume_back("/" +
                              joinPath("", StringRef(Text).split(':').first)))
    Directory = Paths.BuildDirectory;
  LinkerArguments Inputs(Directory, Paths, Memos, Result);
  Strings Listed = readDependencyFile(File);
  for (const std::string &Input : Listed)
    Inputs.addFile(Input);
  // What a linker script names is listed too, so it need not be found.
  Result.IsComplete = llvm::all_of(Listed, [&](StringRef Input) {
    return isRegularFile(joinPath(Directory, Input));
  });
  // The file does not say which archives were linked whole.
  for (LinkInput &Input : Result.Code)
    Input.IsWholeArchive = true;
  return true;
}

} // namespace

bool canChangeLink(StringRef Word) {
  if (Word.starts_with("-Wl,"))
    return !Word.contains("-dependency-file");
  if (!Word.starts_with("-"))
    return !isCompiledFile(Word) && !isCompilerDriver(Word) && Word != ":" &&
           Word != "&&";
  return llvm::none_of(
      std::initializer_list<StringRef>{
          "-W", "-D", "-U", "-I", "-L", "-l", "-g", "-std=", "-pedantic",
          "-fplugin", "-fdiagnostics-", "-fcolor-", "-ffile-prefix-map",
          "-fdebug-", "-fmacro-prefix-map", "--dependency-file"},
      [&](StringRef Prefix) { return Word.starts_with(Prefix); });
}

LinkInputs findLinkInputs(StringRef Path,
                          const llvm::StringMap<BuildStep> &Steps,
                          Workspace &Paths, Cache &Memos) {
  LinkInputs Result;
  auto Step = Steps.find(Path);
  BuildStep Known = Step != Steps.end() ? Step->second : BuildStep();
  if (Paths.Bazel)
    Known = {Paths.Bazel->ExecutionRoot, Paths.Bazel->linkCommand(Path)};
  if (fromCommand(Path, Known, Paths, Memos, Result))
    Result.Facts.Source = LinkSource::Command;
  else if (fromDependencyFile(Path, Paths, Memos, Result))
    Result.Facts.Source = LinkSource::DependencyFile;
  else
    Result.Facts.Source = LinkSource::None;
  return Result;
}

} // namespace tia
