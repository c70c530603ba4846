#include "selector/run/ExecEntries.h"
#include "indexer/store/Index.h"
#include "indexer/systems/Automake.h"
#include "selector/frameworks/Framework.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

static std::string commandKey(StringRef Directory, Strings Words) {
  if (!Words.empty())
    Words[0] = realPath(findProgram(Words[0], Directory));
  return jobKey(realPath(Directory), Words);
}

static std::string buildDirectoryOf(const ExecRequest &Request) {
  if (!Request.BuildDirectory.empty())
    return Request.BuildDirectory;
  if (std::string Build = bazelBuildOf(Request.Directory); !Build.empty())
    return Build;
  Strings Places = {realPath("/proc/" + llvm::utostr(Request.Owner) + "/cwd"),
                    findProgram(Request.Words[0], Request.Directory),
                    Request.Directory};
  // Without a runner, the program says more than the folder does.
  for (StringRef Place : llvm::drop_begin(Places, Request.From < Caller::CTest))
    if (std::optional<std::string> Build = findEnclosingBuild(Place))
      return *Build;
  return "";
}

void ExecEntries::readCTestOptions(const Strings &Words) {
  EntryFilter &Filter = Options.Filter;
  for (auto [Position, Word] : llvm::enumerate(Words)) {
    auto [Name, Value] = StringRef(Word).split('=');
    if (Value.empty() && Position + 1 < Words.size())
      Value = Words[Position + 1];
    if (Name == "-C" || Name == "--build-config")
      Filter.Config = Value;
    else if (Name == "-R" || Name == "--tests-regex")
      Filter.Names = Value;
    else if (Name == "-E" || Name == "--exclude-regex")
      Filter.ExcludedNames = Value;
    else if (Name == "-L" || Name == "--label-regex")
      Filter.Labels.emplace_back(Value);
    else if (Name == "-LE" || Name == "--label-exclude")
      Filter.ExcludedLabels.emplace_back(Value);
    else if (Name == "--timeout")
      llvm::to_float(Value, TimeoutSeconds);
  }
  if (llvm::is_contained(Words, "-U") || llvm::is_contained(Words, "--union"))
    Filter = {Filter.Config};
}

/// Whether the user has asked to see tests run, whatever their results.
static bool wantsRepeats(const Strings &RunnerWords, Caller From) {
  return llvm::any_of(RunnerWords, [&](StringRef Word) {
    return Word.contains("until-fail") ||
           (From == Caller::Meson && Word.starts_with("--repeat"));
  });
}

void ExecEntries::assign(std::vector<Entry> Entries) {
  ByCommand.clear();
  for (auto [Position, Via] : llvm::enumerate(Entries)) {
    // A runner's setup has room for no other launcher, but this is the one.
    Via.TakesLauncher = true;
    ByCommand[commandKey(Via.Run.Directory, Via.Run.line())].push_back(
        Position);
  }
  Options.Entries = std::move(Entries);
}

static Entry entryOfItsOwn(const ExecRequest &Request, const Workspace &Paths) {
  Entry Own{.Run = {Request.Words, Request.Directory},
            .Properties = {{"WORKING_DIRECTORY", {Request.Directory}}},
            .HasSkipStatus = true};
  Own.Run.Words[0] = findProgram(Request.Words[0], Request.Directory);
  Own.Name = Paths.portableText(llvm::join(Request.Words, " "));
  if (Request.From == Caller::TapDriver) {
    Own.Properties["EXPECTS"] = {"tap"};
    Own.JudgedBy = Criterion::WholeRun;
  }
  if (Paths.Bazel) {
    Environment Values = environmentOf(Request.Environment);
    llvm::to_float(Values["TEST_TIMEOUT"], Own.TimeoutSeconds);
    for (const char *Name : {"XML_OUTPUT_FILE", "TEST_PREMATURE_EXIT_FILE"})
      if (Values.contains(Name))
        Own.Run.Environment[Name] = Values[Name];
  }
  return Own;
}

/// Under --runs_per_test and `bazel coverage`, the run itself is the purpose.
static bool bazelWantsRun(const ExecRequest &Request) {
  Environment Values = environmentOf(Request.Environment);
  return Values.contains("TEST_RANDOM_SEED") || Values.contains("COVERAGE_DIR");
}

Expected<ExecEntries> ExecEntries::read(const ExecRequest &First) {
  ExecEntries Found;
  Expected<Workspace> Paths = Workspace::find(buildDirectoryOf(First), "");
  if (!Paths)
    return Paths.takeError();
  Found.Options.BuildDirectory = Paths->BuildDirectory;
  Found.Options.UsesPasses = !(Paths->Bazel && bazelWantsRun(First));
  RunnerKind Runner = runnerOf(*Paths);
  if ((First.From == Caller::CTest && Runner != RunnerKind::CTest) ||
      (First.From == Caller::Meson && Runner != RunnerKind::Meson))
    return failure(Paths->BuildDirectory +
                   " is not the build of this runner. Name that with -p.");
  // The harness builds each folder only when it gets there, so the tests of the
  // others may not exist yet.
  if (Runner == RunnerKind::Automake) {
    if (isAutomakeFolder(First.Directory) &&
        isNeededByAutomakeTest(First.Directory, First.Words.back()))
      return failure("another test needs what this one leaves behind.");
    Found.assign({entryOfItsOwn(First, *Paths)});
    return Found;
  }
  if (First.From == Caller::BuildTool && Runner != RunnerKind::None)
    return failure("the command is a step of the build, and no test.");
  if (First.From >= Caller::CTest) {
    Strings Words = wordsOfProcess(First.Owner, "cmdline");
    Found.Options.UsesPasses = !wantsRepeats(Words, First.From);
    if (First.From == Caller::CTest)
      Found.readCTestOptions(Words);
  }

  auto Entries = readEntries(*Paths, Found.Options.Filter);
  if (!Entries)
    return Entries.takeError();
  Found.assign(std::move(*Entries));
  if (First.From == Caller::TapDriver ||
      (First.From < Caller::CTest && !Found.find(First)))
    Found.assign({entryOfItsOwn(First, *Paths)});
  return Found;
}

const Entry *ExecEntries::find(const ExecRequest &Request) const {
  Environment Actual = environmentOf(Request.Environment);
  auto Fits = [&](const Entry &Via) {
    // Such as GTEST_FILTER: tia would list other cases than the entry runs.
    for (const Framework *Known : allFrameworks())
      for (StringRef Name : Known->harmfulVariables())
        if (Actual.contains(Name.str()) &&
            !Via.Run.Environment.contains(Name.str()))
          return false;
    return llvm::all_of(Via.Run.Environment, [&](const auto &Setting) {
      auto Own = Actual.find(Setting.first);
      return Own == Actual.end() ? !Setting.second
                                 : Setting.second == Own->second;
    });
  };
  const Entry *Found = nullptr;
  for (size_t Position :
       ByCommand.lookup(commandKey(Request.Directory, Request.Words)))
    if (const Entry &Via = (*Options.Entries)[Position];
        Fits(Via) && std::exchange(Found, &Via))
      return nullptr;
  return Found;
}

Environment ExecEntries::inheritedBy(const Entry &Via,
                                     const ExecRequest &Request) {
  Environment Values = environmentOf(Request.Environment);
  for (const std::string &Name : llvm::make_first_range(Via.Run.Environment))
    if (const char *Own = std::getenv(Name.c_str()))
      Values[Name] = Own;
    else
      Values.erase(Name);
  return Values;
}

} // namespace tia
