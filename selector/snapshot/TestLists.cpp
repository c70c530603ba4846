#include "selector/snapshot/TestLists.h"
#include "selector/frameworks/Framework.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ThreadPool.h"

namespace tia {

namespace {

struct ListingJob {
  const Framework *Lister = nullptr;
  Command Run;
  Listing Names;
  std::string Problem;
  bool IsDone = false;
};

/// Equal commands share a listing.
class Listings {
public:
  const ListingJob &request(const Framework &Lister, const Command &Run) {
    return All
        .try_emplace({Run.line(), Run.Directory, Run.Environment},
                     ListingJob{&Lister, Run})
        .first->second;
  }

  void runRequests(unsigned Jobs) {
    llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Jobs));
    for (ListingJob &Job : llvm::make_second_range(All))
      if (!std::exchange(Job.IsDone, true))
        Pool.async([&Job] {
          Job.Problem = toString(Job.Lister->list(Job.Run).moveInto(Job.Names));
        });
  }

private:
  std::map<std::tuple<Strings, std::string, decltype(Command::Environment)>,
           ListingJob>
      All;
};

/// What is known about one entry so far.
struct EntryListing {
  Hash Invocation = 0;
  /// Of its command without the filter, and with it. Null if not needed.
  const ListingJob *Unfiltered = nullptr, *Own = nullptr;
  /// If there are none, the entry is one test.
  Strings Cases;
};

Hash invocationOf(const Entry &E, const Strings &Words,
                  const Workspace &Paths) {
  Strings Parts;
  for (const std::string &Word : Words)
    Parts.push_back(Paths.portableText(Word));
  for (const auto &[Name, Values] : E.Properties) {
    if (llvm::is_contained({"LABELS", "COST", "DEF_SOURCE_LINE", "PROCESSORS"},
                           Name))
      continue;
    Parts.push_back(Name);
    for (const std::string &Value : Values)
      Parts.push_back(Paths.portableText(Value));
  }
  // CTest looks for these itself, so watching the test does not show them. One
  // in the build directory may yet be made by a prerequisite.
  for (const std::string &File : E.property("REQUIRED_FILES"))
    if (std::string Path = joinPath(E.Run.Directory, File);
        !statusOf(Path) &&
        (E.Prerequisites.empty() ||
         !Paths.portable(realPath(Path)).starts_with(BuildPrefix)))
      Parts.push_back("without " + Paths.portableText(File));
  return hashOf(Parts);
}

Strings wordsOf(const Entry &E, const Workspace &Paths) {
  Strings Words = E.Run.Words;
  llvm::append_range(Words, E.Wrapped.Words);
  for (StringRef Name : {"ENVIRONMENT", "ENVIRONMENT_MODIFICATION",
                         "REQUIRED_FILES", "WORKING_DIRECTORY"})
    llvm::append_range(Words, E.property(Name));
  for (std::string &Word : Words)
    Word = Paths.portableText(Word);
  return Words;
}

/// The variables through which a test is given files, if it gets them from a
/// preset or from tia's own environment.
Strings inheritedWordsOf(const Entry &E, const Workspace &Paths) {
  Strings Words;
  for (const char *Name : {"ASAN_OPTIONS", "HWASAN_OPTIONS", "LSAN_OPTIONS",
                           "MSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS",
                           "GTEST_FLAGFILE", "LOCPATH", "TZDIR"}) {
    auto Own = E.Run.Environment.find(Name);
    std::string Value = Own == E.Run.Environment.end()
                            ? StringRef(std::getenv(Name)).str()
                            : Own->second.value_or("");
    if (!Value.empty())
      Words.push_back(std::string(Name) + "=" + Paths.portableText(Value));
  }
  return Words;
}

/// A launcher that sets one of the framework's variables may filter, shard or
/// ask for a report behind tia's back.
bool canRunApart(const Entry &E, const Framework &Known) {
  auto IsSet = [&](StringRef Name) { return E.Wrapped.mentions(Name); };
  return E.JudgedBy != Criterion::WholeRun &&
         llvm::none_of(Known.harmfulVariables(), IsSet) &&
         llvm::none_of(ArrayRef<StringRef>{"GTEST_", "BOOST_TEST_", "CK_",
                                           "CMOCKA_", "CRITERION_"},
                       IsSet);
}

/// GoogleTest answers a mistyped option with its help, and exits with 0.
Error checkArguments(const ListingJob &Job, const Strings &Arguments,
                     const Workspace &Paths) {
  if (Job.Problem.empty() || Arguments.empty())
    return Error::success();
  Command Plain = Job.Run;
  Plain.Words.resize(Plain.Words.size() - Arguments.size());
  if (llvm::errorToBool(Job.Lister->list(Plain).takeError()))
    return Error::success();
  return failure(Paths.display(Paths.portable(Plain.Words.front())) +
                 " does not accept `" + llvm::join(Arguments, " ") +
                 "`. Check the arguments after `--`.");
}

void addTests(Program &P, ArrayRef<EntryListing> Found,
              const Workspace &Paths) {
  std::map<std::pair<std::string, bool>, TestCase> Tests;
  std::set<const ListingJob *> Listed;
  bool HasWholeEntry = false;
  for (auto [Index, E, Own] : llvm::enumerate(P.Entries, Found)) {
    if (Own.Unfiltered)
      Listed.insert(Own.Unfiltered);
    if (Own.Unfiltered && !Own.Unfiltered->Problem.empty() && P.Problem.empty())
      P.Problem = Paths.display(P.Path) +
                  " cannot list its tests: " + Own.Unfiltered->Problem +
                  ". Run it by hand to see why.";
    // Without a runner, nobody asks for a program that has no cases.
    if (Own.Cases.empty() && E.Runner == RunnerKind::None && Own.Unfiltered &&
        Own.Unfiltered->Problem.empty())
      continue;
    bool IsWhole = Own.Cases.empty();
    HasWholeEntry |= IsWhole;
    Hash Invocation = IsWhole
                          ? combine(Own.Invocation, hashOf(P.EntryWords[Index]))
                          : Own.Invocation;
    for (const std::string &Name :
         IsWhole ? ArrayRef(E.Name) : ArrayRef(Own.Cases)) {
      TestCase &Test =
          Tests.try_emplace({Name, IsWhole}, TestCase{Name, IsWhole})
              .first->second;
      Test.Invocation = combine(Test.Invocation, Invocation);
      Test.Entries.push_back(Index);
    }
  }

  std::set<std::string> Unused;
  P.StartsCleanly = !Listed.empty();
  for (const ListingJob *Job : Listed) {
    P.StartsCleanly &= Job->Names.EndedCleanly;
    for (const std::string &Name : Job->Names)
      if (!HasWholeEntry && !Tests.contains({Name, false}))
        Unused.insert(Name);
    for (const auto &[Name, Needed] : Job->Names.Prerequisites)
      if (auto Test = Tests.find({Name, false}); Test != Tests.end())
        Test->second.Prerequisites = Needed;
  }
  P.UnusedCases.assign(Unused.begin(), Unused.end());
  for (TestCase &Test : llvm::make_second_range(Tests))
    P.Tests.push_back(std::move(Test));
}

} // namespace

Error listTests(std::vector<Program> &Programs, const Workspace &Paths,
                const Strings &Arguments, unsigned Jobs) {
  Listings Asked;
  std::vector<std::vector<EntryListing>> Found(Programs.size());
  for (auto [P, OfProgram] : llvm::zip(Programs, Found))
    for (Entry &E : P.Entries) {
      const Framework *Known = P.Cases.get();
      if (Known)
        llvm::append_range(E.Run.Words, E.Arguments = Arguments);
      P.EntryWords.push_back(wordsOf(E, Paths));
      std::optional<Command> List = Known && canRunApart(E, *Known)
                                        ? Known->unfiltered(E.Run)
                                        : std::nullopt;
      OfProgram.push_back({invocationOf(E, (List ? *List : E.Run).Words, Paths),
                           List ? &Asked.request(*Known, *List) : nullptr});
    }
  Asked.runRequests(Jobs);

  for (auto [P, OfProgram] : llvm::zip(Programs, Found))
    for (auto [E, Own] : llvm::zip(P.Entries, OfProgram)) {
      const ListingJob *All = Own.Unfiltered;
      if (Error Failed =
              All ? checkArguments(*All, Arguments, Paths) : Error::success())
        return Failed;
      if (!All || !All->Problem.empty())
        continue;
      if (auto Cases = All->Lister->casesOf(E.Run, All->Names))
        Own.Cases = std::move(*Cases);
      else
        Own.Own = &Asked.request(*All->Lister, E.Run);
    }
  Asked.runRequests(Jobs);

  for (auto [P, OfProgram] : llvm::zip(Programs, Found)) {
    for (EntryListing &Own : OfProgram)
      if (Own.Own)
        Own.Cases.assign(Own.Own->Names.begin(), Own.Own->Names.end());
    addTests(P, OfProgram, Paths);
    // They are no part of a test's invocation.
    for (auto [E, Words] : llvm::zip(P.Entries, P.EntryWords))
      llvm::append_range(Words, inheritedWordsOf(E, Paths));
  }
  return Error::success();
}

} // namespace tia
