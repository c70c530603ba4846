#include "indexer/systems/Launchers.h"
#include "indexer/platform/Libtool.h"
#include "indexer/platform/ShellText.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace tia {

namespace {

struct LauncherSyntax {
  StringRef Name;
  /// The options whose value is the next word.
  StringRef Valued;
  /// How the options start that change the folder or drop the environment.
  StringRef Refused;
  unsigned Operands = 0;
};

constexpr LauncherSyntax KnownLaunchers[] = {
    {"env", "-u --unset", "-i --ignore-env -C --chdir -S --split"},
    {"cmake", "--modify"},
    {"timeout", "-s -k --signal --kill-after", "", 1},
    {"valgrind"},
    {"qemu", "-L -E -U -cpu -s -r -B -R -d -D -0 -seed -plugin"},
    {"libtool", "-dlopen"},
    {"nice", "-n"},
    {"ionice", "-c -n"},
    {"stdbuf", "-i -o -e"},
    {"taskset", "", "-p", 1},
    {"setarch"},
    {"time", "-f -o"},
    {"wine"}};

bool isOneOf(StringRef Word, StringRef List) {
  return !Word.empty() && llvm::is_contained(llvm::split(List, ' '), Word);
}

/// `qemu-aarch64-static` is "qemu", but `qemu-system-arm` boots a machine.
StringRef launcherName(StringRef Word) {
  StringRef Name = llvm::sys::path::filename(Word);
  return Name.starts_with("qemu-") && !Name.starts_with("qemu-system") ? "qemu"
                                                                       : Name;
}

double secondsIn(StringRef Duration) {
  double Unit = Duration.consume_back("m")   ? 60
                : Duration.consume_back("h") ? 3600
                : Duration.consume_back("d") ? 86400
                                             : 1,
         Count = 0;
  return llvm::to_float(Duration.rtrim('s'), Count) ? Count * Unit : 0;
}

class LauncherReader {
public:
  LauncherReader(const Command &Run, const Workspace &Paths)
      : Run(Run), Paths(Paths) {}

  /// Drops one launcher from Words, if they start with one.
  bool consume(ArrayRef<std::string> &Words) {
    if (Words.size() > 2 && isOneOf(launcherName(Words[0]), "sh bash dash")) {
      Words = Words.drop_front();
      return consumeScript(Words, joinPath(Run.Directory, Words[0]));
    }
    std::string File = findProgram(Words[0], Run.Directory);
    if (Paths.portable(realPath(File)).starts_with('/'))
      if (ArrayRef<std::string> Rest = Words; consumeTool(Rest))
        return !(Words = Rest).empty();
    return magicOf(File) == llvm::file_magic::unknown &&
           llvm::Regex("^#! ?(/usr)?/bin/(env +)?(ba|da)?sh( +-[eux]+)?\n")
               .match(readText(File)) &&
           consumeScript(Words, File);
  }

  Wrapping Found;
  Strings Scripts;
  /// 0 for no limit.
  double TimeoutSeconds = 0;

private:
  bool consumeTool(ArrayRef<std::string> &Words) {
    StringRef Name = launcherName(Words[0]);
    const auto *Syntax = llvm::find_if(
        KnownLaunchers, [&](const auto &Known) { return Known.Name == Name; });
    if (Syntax == std::end(KnownLaunchers) || Words.size() < 2)
      return false;
    bool HasMode = Name == "cmake" && Words.size() > 2 && Words[1] == "-E" &&
                   isOneOf(Words[2], "env time");
    if ((Name == "cmake" && !HasMode) ||
        (Name == "libtool" && !llvm::is_contained(Words, "--mode=execute")))
      return false;
    bool HasArchitecture = Name == "setarch" && !Words[1].starts_with('-');
    Words = Words.drop_front(HasMode ? 3 : 1 + HasArchitecture);
    Found.IsEmulated |= Name == "valgrind" || Name == "qemu";
    if (Name == "valgrind")
      addValgrindOptions();
    if (Name == "qemu" && Found.Sysroot.empty())
      Found.Sysroot = defaultSysroot();

    for (; !Words.empty() &&
           (Words[0].starts_with('-') ||
            (isOneOf(Name, "env cmake") && isAssignment(Words[0])));
         Words = Words.drop_front()) {
      StringRef Option = Words[0];
      if (Option == "-" ||
          llvm::any_of(llvm::split(Syntax->Refused, ' '), [&](StringRef Start) {
            return !Start.empty() && Option.starts_with(Start);
          }))
        return false;
      if (Words.size() > 1 && isOneOf(Option, Syntax->Valued))
        Words = Words.drop_front();
      if (Name == "qemu" && Option == "-L")
        Found.Sysroot = joinPath(Run.Directory, Words[0]);
    }
    if (Words.size() < Syntax->Operands)
      return false;
    if (Name == "timeout")
      TimeoutSeconds = secondsIn(Words[0]);
    Words = Words.drop_front(Syntax->Operands);
    return true;
  }

  std::string defaultSysroot() const {
    auto Own = Run.Environment.find("QEMU_LD_PREFIX");
    std::string Folder = Own != Run.Environment.end()
                             ? Own->second.value_or("")
                             : StringRef(std::getenv("QEMU_LD_PREFIX")).str();
    return Folder.empty() ? "/" : Folder;
  }

  /// They may name a file of suppressions.
  void addValgrindOptions() {
    Found.Words.emplace_back(".valgrindrc");
    llvm::append_range(
        Found.Words,
        splitWords(readText(joinPath(Run.Directory, ".valgrindrc")) + " " +
                   StringRef(std::getenv("VALGRIND_OPTS")).str()));
  }

  bool consumeScript(ArrayRef<std::string> &Words, const std::string &File) {
    if (launcherName(File) == "libtool")
      return consumeTool(Words) && !Words.empty();
    const std::string &Text = Scripts.emplace_back(readText(File));
    Words = Words.drop_front();
    return !Words.empty() && onlyPassesOn(Text) &&
           (!ChangesFolder || Words[0].starts_with('/'));
  }

  /// Whether a script can only set variables, give up, or become "$@".
  bool onlyPassesOn(StringRef Text) {
    std::vector<ShellCommand> Commands = shellCommands(Text);
    llvm::erase_if(Commands, [](const ShellCommand &C) {
      return C.Words.empty() && (C.End.empty() || C.End == "\n");
    });
    if (!Commands.empty() &&
        isOneOf(llvm::join(Commands.back().Words, "_"), "exit exit_$?"))
      Commands.pop_back();
    bool Passes = false, IsInPattern = false;
    for (const ShellCommand &Own : Commands) {
      ArrayRef<StringRef> Words = Own.Words;
      Words = Words.drop_while(
          [](StringRef Word) { return isOneOf(Word, "if then elif else"); });
      bool IsCase = !Words.empty() && Words[0] == "case";
      IsInPattern = (IsInPattern || IsCase) && !Words.equals({"esac"});
      if (IsInPattern) {
        if (!llvm::all_of(Words, [&](StringRef W) { return isInertWord(W); }))
          return false;
        IsInPattern = Own.End != ")";
        continue;
      }
      IsInPattern = Own.End == ";;";
      bool IsCall =
          !Words.empty() && isOneOf(Words.back(), R"("$@" ${1+"$@"} "${@}")");
      if (isOneOf(Own.End, "| & ( )") ||
          !(IsCall ? isTailCall(Words.drop_back(), &Own == &Commands.back())
                   : isInertCommand(Words)))
        return false;
      Passes |= IsCall;
    }
    return Passes;
  }

  /// Before is what precedes "$@".
  bool isTailCall(ArrayRef<StringRef> Before, bool IsLast) {
    if (!llvm::all_of(Before, [&](StringRef W) { return isInertWord(W); }))
      return false;
    Before = Before.drop_while(isAssignment);
    bool IsExec = !Before.empty() && Before[0] == "exec";
    Strings Words;
    for (StringRef Word : Before.drop_front(IsExec))
      Words.push_back(literalWord(Word).value_or(Word.str()));
    Words.emplace_back();
    for (ArrayRef<std::string> Rest = Words; Rest.size() != 1;)
      if (Rest.empty() || !consumeTool(Rest))
        return false;
    return IsExec || IsLast;
  }

  /// It reads no file of the project, and writes none.
  bool isInertCommand(ArrayRef<StringRef> Words) {
    if (!llvm::all_of(Words, [&](StringRef W) { return isInertWord(W); }))
      return false;
    if ((Words = Words.drop_while(isAssignment)).empty())
      return true;
    ArrayRef<StringRef> Rest = Words.drop_front();
    if (Words[0] == "set")
      return llvm::all_of(Rest, [](StringRef Word) {
        return Word == "pipefail" ||
               (Word.size() > 1 && StringRef("-+").contains(Word[0]) &&
                llvm::all_of(Word.substr(1), llvm::isAlpha));
      });
    if (isOneOf(Words[0], "test [ [["))
      return llvm::none_of(Rest, [](StringRef Word) {
        return Word.starts_with("-") && !isOneOf(Word, "-n -z -eq -ne");
      });
    ChangesFolder |= Words[0] == "cd";
    return isOneOf(Words[0], "export unset ulimit umask cd echo printf : true "
                             "exit fi esac uname pwd dirname basename nproc");
  }

  bool isInertWord(StringRef Word) {
    static const llvm::Regex Forbidden("[<>]|\\$\\{?[@*#1-9]");
    if (Word.find_first_of("=/._") != StringRef::npos)
      Found.Words.push_back(Word.str());
    if (Word != ">&2" && !literalWord(Word) && Forbidden.match(Word))
      return false;
    bool Before = ChangesFolder;
    for (StringRef Inner : substitutionsIn(Word))
      for (const ShellCommand &Own : shellCommands(Inner))
        if (!isInertCommand(Own.Words))
          return false;
    ChangesFolder = Before;
    return true;
  }

  const Command &Run;
  const Workspace &Paths;
  bool ChangesFolder = false;
};

} // namespace

void seeThroughLaunchers(Entry &Test, const Workspace &Paths,
                         llvm::function_ref<bool(StringRef)> IsBuilt) {
  Command &Run = Test.Run;
  if (Test.IsMissing || Run.Words.empty())
    return;
  LauncherReader Reader(Run, Paths);
  Wrapping &Found = Reader.Found;
  ArrayRef<std::string> Rest = Run.Words;
  while (true) {
    // A launcher may change PATH.
    std::string File = Rest[0].find('/') == std::string::npos
                           ? ""
                           : realPath(joinPath(Run.Directory, Rest[0]));
    if (IsBuilt(File)) {
      if (Rest.size() == Run.Words.size())
        return;
      Found.Program = File;
      break;
    }
    if (std::optional<LibtoolProgram> Real = programBehindLibtool(File);
        Real && IsBuilt(Real->Path)) {
      Found.Program = Real->Path;
      Found.LibraryPath = Real->LibraryPath;
      break;
    }
    if (!Reader.consume(Rest))
      return;
  }

  Run.Launcher = ArrayRef(Run.Words).drop_back(Rest.size()).vec();
  Run.Words = Rest.vec();
  llvm::append_range(Found.Words, Run.Launcher);
  if (!Run.Launcher.empty()) {
    Strings &Facts = Test.Properties["LAUNCHER"] = Run.Launcher;
    Facts[0] = llvm::sys::path::filename(Facts[0]).str();
    llvm::append_range(Facts, Reader.Scripts);
  }
  if (double Limit = Reader.TimeoutSeconds;
      Limit > 0 && (Test.TimeoutSeconds == 0 || Limit < Test.TimeoutSeconds))
    Test.TimeoutSeconds = Limit;
  Test.Wrapped = std::move(Found);
}

} // namespace tia
