// The rules of an Automake build, from Make's database and a dry run. The files
// that libtool keeps in `.libs` are outputs of their own.
#include "indexer/platform/Libtool.h"
#include "indexer/platform/ShellText.h"
#include "indexer/systems/Automake.h"
#include "indexer/systems/BuildRules.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {
namespace {

/// The words of a compile or link, without those that write its dependency
/// file. None if one of them is known only to the shell.
Strings wordsOfCall(ArrayRef<StringRef> Words, StringRef Directory) {
  Strings Found;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (llvm::is_contained({"-MT", "-MF", "-MD", "-MP"}, Word)) {
      I += Word == "-MT" || Word == "-MF";
    } else if (Word.consume_front("`test -f '")) {
      // `test -f 'a.c' || echo '../'`a.c
      auto [Name, Rest] = Word.split("' || echo '");
      Found.push_back(isRegularFile(joinPath(Directory, Name))
                          ? Name.str()
                          : (Rest.split('\'').first + Name).str());
    } else if (std::optional<std::string> Text = literalWord(Word)) {
      Found.push_back(std::move(*Text));
    } else {
      return {};
    }
  }
  return Found;
}

std::string asShellLine(const Strings &Words) {
  std::string Line;
  for (StringRef Word : Words) {
    Line += ' ';
    for (char C : Word)
      Line += llvm::isAlnum(C) || StringRef("-_=/.,+").contains(C)
                  ? std::string{C}
                  : std::string{'\\', C};
  }
  return Line;
}

class AutomakeRules : public BuildRules {
public:
  AutomakeRules(ArrayRef<AutomakeFolder> Folders, Workspace &Paths)
      : Paths(Paths) {
    Tool = "Automake";
    // That one has seen the variables on the command line of Make.
    HasAllSteps =
        !isRegularFile(Paths.BuildDirectory + "/compile_commands.json") &&
        !isRegularFile(Paths.Root + "/compile_commands.json");
    for (const AutomakeFolder &Folder : Folders) {
      Located.clear();
      for (const auto &[Target, Rule] : Folder.Rules)
        addRule(Folder, Target, Rule);
    }
    llvm::sort(Scripts);
    Scripts.erase(llvm::unique(Scripts), Scripts.end());
  }

  std::vector<Outdated> outdated(const Strings &Wanted) override {
    std::vector<Outdated> Found;
    llvm::StringSet<> Seen;
    llvm::StringMap<std::optional<int64_t>> Times;
    Strings Work = Wanted;
    llvm::append_range(Work, Makefiles);
    // During `make check`, the folders that are yet to come are not built.
    llvm::StringSet<> Folders;
    for (StringRef Path : Wanted)
      Folders.insert(
          Path.rsplit(Path.contains("/.libs/") ? "/.libs/" : "/").first);
    for (const auto &[Folder, Files] : Needed)
      if (Wanted.empty() || Folders.contains(Folder))
        llvm::append_range(Work, Files);
    while (!Work.empty()) {
      std::string Output = std::move(Work.back());
      Work.pop_back();
      if (!Prerequisites.contains(Output) || !Seen.insert(Output).second)
        continue;
      bool IsCode = !Custom.contains(Output) && Outputs.contains(Output);
      std::optional<FileStatus> Made = statusOf(Output);
      if (!Made && IsCode)
        Found.push_back({Output});
      for (const std::string &Input : Prerequisites[Output]) {
        auto [Time, IsNew] = Times.try_emplace(Input);
        if (IsNew && isRegularFile(Input))
          Time->second = modified(Input);
        if (Made && !Made->IsDirectory && Time->second > Made->Modified)
          Found.push_back({Output, Input, IsCode});
        if (Outputs.contains(Input) || Input.ends_with("/Makefile.in"))
          Work.push_back(Input);
      }
    }
    return Found;
  }

  Strings sourcesOf(const Strings &Objects) override {
    Strings Sources;
    for (const std::string &Object : Objects)
      llvm::append_range(Sources, Prerequisites.lookup(Object));
    return Sources;
  }

  llvm::StringMap<Strings> inputsOf(const Strings &Files) override {
    llvm::StringMap<Strings> Inputs;
    for (const std::string &File : Files) {
      if (!Outputs.contains(File))
        continue;
      Strings &Own = Inputs[File] = Prerequisites.lookup(File);
      llvm::append_range(Own, RealInputs.lookup(File));
      if (auto Step = Custom.find(File); Step != Custom.end())
        llvm::append_range(Own, filesNamedBy(Step->second, Paths));
    }
    return Inputs;
  }

  std::map<std::string, BuildStep> customSteps() override { return Custom; }

private:
  /// Make also looks in the source folder.
  std::string locate(const AutomakeFolder &Folder, StringRef Name) {
    std::string &Path = Located[Name];
    if (!Path.empty())
      return Path;
    Path = Paths.canonical(Folder.Directory, Name);
    if (statusOf(Path))
      return Path;
    std::string Other =
        Paths.canonical(joinPath(Folder.Directory, Folder["srcdir"]), Name);
    if (isRegularFile(Other))
      Path = Other;
    return Path;
  }

  void addRule(const AutomakeFolder &Folder, StringRef Target,
               const MakeRule &Rule) {
    StringRef Recipe = Rule.Recipe;
    bool Configures = llvm::any_of(
        ArrayRef<StringRef>{"config.status", "am--refresh", "stamp-h",
                            "$(AUTOMAKE)", "$(AUTOCONF)", "$(ACLOCAL)"},
        [&](StringRef Word) { return Recipe.contains(Word); });
    if (Target.contains(".deps/") || Target.ends_with(".dirstamp") ||
        !(Configures || Target == AutomakeGoal || !Rule.Commands.empty()))
      return;
    std::string Path = locate(Folder, Target);
    Strings Inputs;
    Inputs.reserve(Rule.Prerequisites.size());
    for (const std::string &Name : Rule.Prerequisites)
      Inputs.push_back(locate(Folder, Name));
    if (Target == AutomakeGoal) {
      Needed[Folder.Directory] = Inputs;
    } else if (Configures && !Rule.IsPhony) {
      llvm::append_range(Scripts, Inputs);
      Scripts.push_back(Path);
      Prerequisites[Path] = Inputs;
      if (Target == "Makefile")
        Makefiles.push_back(Path);
    } else if (Rule.IsPhony) {
      if (!Configures && !Target.ends_with("-am"))
        Custom[Path] = {Folder.Directory, Rule.Commands};
    } else if (!Recipe.contains("$(MAKE)") ||
               pathBelow(Folder.Directory, Path)) {
      Outputs.insert(Path);
      Prerequisites[Path] = Inputs;
      if (!addCompilerCall(Folder, Path, Rule.Commands) &&
          !Path.ends_with(".a"))
        Custom[Path] = {Folder.Directory, Rule.Commands};
    }
  }

  /// Gives whether the compiler makes Path.
  bool addCompilerCall(const AutomakeFolder &Folder, const std::string &Path,
                       StringRef Commands) {
    for (const ShellCommand &Call : shellCommands(Commands)) {
      const auto *Start = llvm::find_if(ArrayRef(Call.Words), isCompilerDriver);
      Strings Words = wordsOfCall(
          {Start, Call.Words.data() + Call.Words.size()}, Folder.Directory);
      auto Flag = llvm::find(Words, "-o");
      if (Words.end() - Flag < 2 ||
          Paths.canonical(Folder.Directory, Flag[1]) != Path)
        continue;
      bool UsesLibtool = llvm::any_of(
          Call.Words, [](StringRef W) { return W.starts_with("--mode="); });
      for (LibtoolStep &Step :
           UsesLibtool ? libtoolSteps(Words, Folder.Directory, Paths)
                       : std::vector<LibtoolStep>{{Path, Words}}) {
        Outputs.insert(Step.Output);
        Strings Inputs = Prerequisites[Path];
        Prerequisites[Step.Output] = std::move(Inputs);
        RealInputs[Step.Output] = Step.Inputs;
        std::string Before = Step.OwnOptions.empty()
                                 ? ""
                                 : ":" + asShellLine(Step.OwnOptions) + " &&";
        if (!Step.Words.empty() && !Folder.CallsShell)
          Steps[Step.Output] = {Folder.Directory,
                                Before + asShellLine(Step.Words)};
      }
      return true;
    }
    return false;
  }

  Workspace &Paths;
  llvm::StringMap<Strings> Prerequisites, RealInputs;
  std::map<std::string, BuildStep> Custom;
  Strings Makefiles;
  /// For the folder that is being read, whose objects share most headers.
  llvm::StringMap<std::string> Located;
  /// By folder, what `make check` builds before it runs the tests there.
  std::map<std::string, Strings> Needed;
};

} // namespace

std::unique_ptr<BuildRules> readAutomakeRules(Workspace &Paths) {
  // A failure comes up again when the tests are read.
  auto Folders = isAutomakeFolder(Paths.BuildDirectory)
                     ? llvm::expectedToOptional(readAutomakeFolders(
                           Paths.BuildDirectory, MakeDetail::Commands))
                     : std::nullopt;
  return Folders ? std::make_unique<AutomakeRules>(*Folders, Paths) : nullptr;
}

} // namespace tia
