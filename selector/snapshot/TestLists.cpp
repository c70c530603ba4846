#include "selector/snapshot/TestLists.h"
#include "selector/frameworks/Framework.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/ThreadPool.h"

namespace tia {
namespace {

/// Entries that differ only in their filter share a listing.
using ListingKey =
    std::tuple<Strings, std::string, decltype(Command::Environment)>;

struct ListingJob {
  const Framework *Lister = nullptr;
  Command Run;
  Listing Names;
  std::string Problem;
};

/// These judge the process as a whole, so a part of its cases would mislead.
bool mustRunWhole(const Entry &E) {
  return E.has("WILL_FAIL") || E.has("PASS_REGULAR_EXPRESSION") ||
         E.has("SKIP_RETURN_CODE");
}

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
  return hashOf(Parts);
}

Strings wordsOf(const Entry &E, const Workspace &Paths) {
  Strings Words = E.Run.Words;
  for (StringRef Name : {"ENVIRONMENT", "ENVIRONMENT_MODIFICATION",
                         "REQUIRED_FILES", "WORKING_DIRECTORY"})
    llvm::append_range(Words, E.property(Name));
  for (std::string &Word : Words)
    Word = Paths.portableText(Word);
  return Words;
}

} // namespace

Error listTests(std::vector<Program> &Programs, const Workspace &Paths,
                const Strings &Arguments, unsigned Jobs) {
  std::map<ListingKey, ListingJob> Listings;
  std::map<const Entry *, std::pair<const ListingJob *, Hash>> Plans;
  for (Program &P : Programs)
    for (Entry &E : P.Entries) {
      P.EntryWords.push_back(wordsOf(E, Paths));
      const Framework *Known = frameworkNamed(P.Framework);
      std::optional<Command> List =
          Known && !mustRunWhole(E) ? Known->unfiltered(E.Run) : std::nullopt;
      Plans[&E].second = invocationOf(E, (List ? *List : E.Run).Words, Paths);
      if (Known)
        llvm::append_range(E.Run.Words, Arguments);
      if (!List)
        continue;
      llvm::append_range(List->Words, Arguments);
      ListingKey Key(List->Words, List->Directory, List->Environment);
      Plans[&E].first =
          &Listings.try_emplace(Key, ListingJob{Known, *List}).first->second;
    }

  {
    llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Jobs));
    for (ListingJob &Job : llvm::make_second_range(Listings))
      Pool.async([&Job] {
        if (Expected<Listing> Names = Job.Lister->list(Job.Run))
          Job.Names = std::move(*Names);
        else
          Job.Problem = toString(Names.takeError());
      });
  }

  // GoogleTest answers a mistyped option with its help, and exits with 0.
  for (ListingJob &Job : llvm::make_second_range(Listings)) {
    if (Job.Problem.empty() || Arguments.empty())
      continue;
    Job.Run.Words.resize(Job.Run.Words.size() - Arguments.size());
    if (!llvm::errorToBool(Job.Lister->list(Job.Run).takeError()))
      return failure(Paths.display(Paths.portable(Job.Run.Words.front())) +
                     " does not accept `" + llvm::join(Arguments, " ") +
                     "`. Check the arguments after `--`.");
  }

  llvm::parallelForEach(Programs, [&](Program &P) {
    std::map<std::pair<std::string, bool>, TestCase> Tests;
    std::optional<bool> IsClean;
    for (auto [Index, E] : llvm::enumerate(P.Entries)) {
      auto [Job, Invocation] = Plans.at(&E);
      if (Job && !Job->Problem.empty() && P.Problem.empty())
        P.Problem = Paths.display(P.Path) +
                    " cannot list its tests: " + Job->Problem +
                    ". Run it by hand to see why.";
      if (Job)
        IsClean = IsClean.value_or(true) && Job->Names.EndedCleanly;
      std::optional<Strings> Cases;
      if (Job && Job->Problem.empty())
        Cases = Job->Lister->casesOf(E.Run, Job->Names);
      bool IsWhole = !Cases;
      if (IsWhole)
        Invocation = combine(Invocation, hashOf(P.EntryWords[Index]));
      for (const std::string &Name :
           std::move(Cases).value_or(Strings{E.Name})) {
        TestCase &Test =
            Tests.try_emplace({Name, IsWhole}, TestCase{Name, IsWhole})
                .first->second;
        Test.Invocation = combine(Test.Invocation, Invocation);
        Test.Entries.push_back(Index);
      }
    }
    P.StartsCleanly = IsClean.value_or(false);
    P.Tests.reserve(Tests.size());
    for (TestCase &Test : llvm::make_second_range(Tests))
      P.Tests.push_back(std::move(Test));
  });
  return Error::success();
}

} // namespace tia
