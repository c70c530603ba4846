#include "indexer/record/Fields.h"
#include "indexer/systems/BuildRules.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Program.h"
#include <set>

namespace tia {
namespace {

/// What Ninja says about a manifest, in its own spelling.
struct Answers {
  Strings Outputs, Commands;
  std::string Targets, Scripts;
};
void fields(auto &Visit, Is<Answers> auto &A) {
  Visit(A.Outputs, A.Commands, A.Targets, A.Scripts);
}

/// Of the manifest and all that it includes. Nothing if only Ninja can tell
/// what that is.
std::optional<Hash> hashOfManifest(StringRef Directory,
                                   const std::string &File) {
  llvm::SetVector<std::string, Strings, std::set<std::string>> Files;
  Files.insert(File);
  Hash All = 0;
  for (size_t Next = 0; Next < Files.size(); ++Next) {
    std::optional<Buffer> Text =
        llvm::expectedToOptional(readFile(joinPath(Directory, Files[Next])));
    if (!Text || Files[Next].find('$') != std::string::npos)
      return std::nullopt;
    All = combine(All, hashOf((*Text)->getBuffer()));
    for (StringRef Line : llvm::split((*Text)->getBuffer(), '\n'))
      if (Line.consume_front("include ") || Line.consume_front("subninja "))
        Files.insert(Line.trim().str());
  }
  return All;
}

class NinjaRules : public BuildRules {
public:
  NinjaRules(Workspace &Paths, std::string File, Cache *Memos)
      : Paths(Paths), File(std::move(File)), Memos(Memos) {
    Tool = "Ninja";
    HasAllSteps = true;
    Manifest = canonical(this->File);
  }

  bool read() {
    std::optional<Answers> Told = recall();
    if (!Told)
      return false;
    for (auto [Output, Line] : llvm::zip(Told->Outputs, Told->Commands))
      Steps[canonical(Output)] = {Paths.BuildDirectory, std::move(Line)};
    for (StringRef Line : llvm::split(Told->Targets, '\n'))
      if (auto [Output, Rule] = Line.rsplit(": "); !Rule.empty()) {
        std::string Path = canonical(Output);
        if (Rule != "phony")
          Outputs.insert(Path);
        Spellings[Path] = Output;
      }
    findTargets();

    for (StringRef Line : llvm::split(
             StringRef(Told->Scripts).split("\n  outputs:").first, '\n'))
      if (Line.consume_front("    "))
        Scripts.push_back(canonical(Line.ltrim("| ")));
    return true;
  }

  std::vector<Outdated> outdated(const Strings &Wanted) override {
    // A dry run stops once it would regenerate the manifest, and with CMake's
    // CONFIGURE_DEPENDS it always would. A file that includes the manifest has
    // no rule for itself.
    auto Scratch = llvm::expectedToOptional(ScratchFolder::create());
    std::string Wrapper = Scratch ? (*Scratch)->Path + "/query.ninja" : File;
    if (Scratch &&
        llvm::errorToBool(writeAtomically(Wrapper, "include " + File + "\n")))
      Wrapper = File;
    Strings Names = spellingsOf(Wanted);
    if (Names.empty())
      return {};
    Command DryRun = command(Wrapper, {"-d", "explain"});
    llvm::append_range(DryRun.Words, Names);
    std::optional<Outcome> Result =
        llvm::expectedToOptional(runProcess(DryRun));
    if (!Result || !Result->succeeded())
      HasFailed = true;

    std::vector<Outdated> Found;
    for (StringRef Line :
         llvm::split(Result ? StringRef(Result->Output) : "", '\n'))
      if (Line.consume_front("ninja explain: "))
        parseExplanation(Line, Found);
    return Found;
  }

  Strings sourcesOf(const Strings &Objects) override {
    Strings Names = spellingsOf(Objects), Sources;
    if (Names.empty())
      return {};
    Names.insert(Names.begin(), {"-t", "deps"});
    std::string Text = demand(Names);
    for (StringRef Line : llvm::split(Text, '\n'))
      if (Line.consume_front("    "))
        Sources.push_back(canonical(Line));
    return Sources;
  }

  llvm::StringMap<Strings> inputsOf(const Strings &Files) override {
    llvm::StringMap<Strings> Inputs;
    Strings Names = spellingsOf(Files);
    constexpr size_t PerCall = 2000;
    for (ArrayRef<std::string> Rest = Names; !Rest.empty();
         Rest = Rest.drop_front(std::min(PerCall, Rest.size())))
      for (const char *Tool : {"query", "deps"}) {
        Strings Words = {"-t", Tool};
        llvm::append_range(Words, Rest.take_front(PerCall));
        parseInputs(demand(Words), Inputs);
      }
    for (auto &Entry : Inputs)
      for (const auto *Known : {&std::as_const(Steps), &executedSteps()})
        if (auto Step = Known->find(Entry.first()); Step != Known->end()) {
          llvm::append_range(Entry.second, filesNamedBy(Step->second, Paths));
          break;
        }
    return Inputs;
  }

  std::map<std::string, BuildStep> customSteps() override {
    // A target such as `install` or `format` may never have run.
    std::map<std::string, BuildStep> Found;
    for (const auto &[Output, Step] :
         executedSteps().empty() ? Steps : executedSteps())
      if (!Output.ends_with(".o") && Output != Manifest &&
          runsCustomCommand(Step.Command))
        Found[Output.str()] = Step;
    return Found;
  }

private:
  /// By each output in Ninja's log, objects aside. `-t compdb` gives only the
  /// first output of a step, and leaves out a step that has no inputs.
  const llvm::StringMap<BuildStep> &executedSteps() {
    std::call_once(HasReadLog, [&] {
      // A line has three times, the output and the hash of its command.
      std::string Log = readText(Paths.BuildDirectory + "/.ninja_log");
      std::map<std::string, StringRef> Latest;
      for (StringRef Line : llvm::split(Log, '\n')) {
        auto [Rest, Key] = Line.rsplit('\t');
        if (StringRef Output = Rest.rsplit('\t').second;
            !Output.empty() && !Output.ends_with(".o"))
          Latest[canonical(Output)] = Key;
      }
      std::map<StringRef, Strings> Siblings;
      for (const auto &[Output, Key] : Latest)
        if (Outputs.contains(Output))
          Siblings[Key].push_back(Output);
      for (const Strings &Made : llvm::make_second_range(Siblings)) {
        auto First = llvm::find_if(
            Made, [&](StringRef Output) { return Steps.contains(Output); });
        BuildStep Step =
            First != Made.end()
                ? Steps.lookup(*First)
                : BuildStep{Paths.BuildDirectory,
                            demand({"-t", "commands", "-s",
                                    Spellings.lookup(Made.front())})};
        for (const std::string &Output : Made)
          Executed[Output] = Step;
      }
    });
    return Executed;
  }

  std::optional<Answers> askAll() const {
    std::optional<llvm::json::Value> All = llvm::expectedToOptional(
        llvm::json::parse(ask({"-t", "compdb", "-x"}).value_or("")));
    std::optional<std::string> Listed = ask({"-t", "targets", "all"});
    if (!All || !All->getAsArray() || !Listed)
      return std::nullopt;
    std::optional<std::string> Inputs = ask({"-t", "query", File});
    // A manifest that no rule makes has no scripts.
    if (!Inputs && StringRef("\n" + *Listed).contains("\n" + File + ": "))
      return std::nullopt;
    Answers Told{.Targets = std::move(*Listed), .Scripts = Inputs.value_or("")};
    for (const llvm::json::Value &Item : *All->getAsArray())
      if (const llvm::json::Object *Step = Item.getAsObject())
        if (StringRef Line = Step->getString("command").value_or("");
            !Line.empty()) {
          Told.Outputs.emplace_back(Step->getString("output").value_or(""));
          Told.Commands.emplace_back(Line);
        }
    return Told;
  }

  /// 0 without a Ninja, since the later questions need one.
  Hash stamp() const {
    llvm::ErrorOr<std::string> Program =
        llvm::sys::findProgramByName(command(File, {}).Words.front());
    std::optional<FileStatus> Status =
        Program ? statusOf(*Program) : std::nullopt;
    std::optional<Hash> Text = hashOfManifest(Paths.BuildDirectory, File);
    return Status && Text ? combine(Status->Stamp, *Text) : 0;
  }

  /// Ninja parses the whole manifest for each question.
  std::optional<Answers> recall() const {
    Hash Stamp = Memos ? stamp() : 0;
    std::string Name = "rules " + Manifest;
    if (Answers Known;
        Stamp && fromBytes(Memos->get(Name, Stamp).value_or(""), Known))
      return Known;
    std::optional<Answers> Told = askAll();
    if (Told && Stamp && Stamp == stamp())
      Memos->put(Name, Stamp, toBytes(*Told));
    return Told;
  }

  void findTargets() {
    HasAll = Spellings.contains(canonical("all"));
    for (const auto &[Output, Step] : Steps) {
      if (Output.ends_with(".o") || Output.ends_with(".a"))
        continue;
      Strings Words = splitWords(Step.Command);
      auto Flag =
          std::find(llvm::find_if(Words, isCompilerDriver), Words.end(), "-o");
      if (Words.end() - Flag < 2 || canonical(Flag[1]) != Output ||
          llvm::is_contained(Words, "-c") || llvm::is_contained(Words, "-E"))
        continue;
      // CMake's name for it is most often that of the file.
      std::string Name = Output.rsplit('/').second.str();
      Targets[Output.str()] =
          StringRef(Step.Command).contains("CMakeFiles/" + Name + ".dir/")
              ? Name
              : Spellings.lookup(Output);
    }
  }

  /// Both tools print a target, and then its inputs indented. Those that only
  /// order the build, after `||`, do not count.
  void parseInputs(StringRef Text, llvm::StringMap<Strings> &Inputs) {
    Strings *Current = nullptr;
    for (StringRef Line : llvm::split(Text, '\n')) {
      if (Line.consume_front("    ")) {
        if (Current && !Line.starts_with("|| "))
          Current->push_back(
              canonical(Line.starts_with("| ") ? Line.substr(2) : Line));
      } else if (Line.starts_with("  ")) {
        Current = Line.starts_with("  input:") ? Current : nullptr;
      } else if (Line.consume_back(":") || Line.contains(": #deps ")) {
        Current = &Inputs[canonical(Line.split(": #deps ").first)];
      }
    }
  }

  void parseExplanation(StringRef Line, std::vector<Outdated> &Found) {
    Line.consume_front("restat of ");
    if (Line.consume_front("command line changed for ")) {
      Found.push_back({canonical(Line)});
    } else if (Line.consume_front("output ") ||
               Line.consume_front("recorded mtime of ")) {
      auto [Output, Input] = Line.split(" older than most recent input ");
      // The output of a custom target never exists.
      if (!Input.empty())
        Found.push_back(
            {canonical(Output), canonical(Input.rsplit(" (").first)});
      else if (Line.consume_back(" doesn't exist") && isCompiledFile(Line))
        Found.push_back({canonical(Line)});
    }
  }

  Strings spellingsOf(const Strings &Files) const {
    Strings Names;
    for (const std::string &Path : Files)
      if (auto Known = Spellings.find(Path); Known != Spellings.end())
        Names.push_back(Known->second);
    return Names;
  }

  /// With -n, Ninja opens none of its logs for writing.
  Command command(StringRef From, const Strings &Arguments) const {
    StringRef Program = Paths.cmakeVariable("CMAKE_MAKE_PROGRAM");
    Command Run{{isRegularFile(Program) ? Program.str() : "ninja", "-n", "-f",
                 From.str()},
                Paths.BuildDirectory};
    llvm::append_range(Run.Words, Arguments);
    return Run;
  }

  std::optional<std::string> ask(const Strings &Arguments) const {
    return outputOf(command(File, Arguments));
  }

  std::string demand(const Strings &Arguments) {
    std::optional<std::string> Text = ask(Arguments);
    if (!Text)
      HasFailed = true;
    return Text.value_or("");
  }

  std::string canonical(StringRef Path) {
    return Paths.canonical(Paths.BuildDirectory, Path);
  }

  Workspace &Paths;
  std::string File;
  /// May be null.
  Cache *Memos;
  /// What Ninja calls each output.
  llvm::StringMap<std::string> Spellings;
  std::once_flag HasReadLog;
  llvm::StringMap<BuildStep> Executed;
};

} // namespace

std::unique_ptr<BuildRules> readNinjaRules(Workspace &Paths, StringRef Config,
                                           Cache *Memos) {
  for (const std::string &File :
       {("build-" + Config + ".ninja").str(), std::string("build.ninja")})
    if (isRegularFile(Paths.BuildDirectory + "/" + File)) {
      auto Rules = std::make_unique<NinjaRules>(Paths, File, Memos);
      return Rules->read() ? std::move(Rules) : nullptr;
    }
  return nullptr;
}

} // namespace tia
