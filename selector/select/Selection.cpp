#include "selector/select/Selection.h"
#include "selector/select/Comparison.h"
#include "selector/select/Prerequisites.h"
#include "support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include <list>
#include <set>

namespace tia {
namespace {

constexpr llvm::StringLiteral Pending = "it failed or did not run last time";
constexpr llvm::StringLiteral Always = "it is listed under `always_run:`";

/// A program whose tests are left to a comparison.
struct Referral {
  Comparison *With = nullptr;
  const Program *Subject = nullptr;
  llvm::MutableArrayRef<Decision> Tests;
};

void decideAll(std::vector<Referral> Referrals) {
  // Those that load the same libraries follow each other on one thread, so
  // that a library's layer is stacked once, and freed early.
  auto Order = [](const Referral &Own) {
    std::vector<StringRef> Paths;
    for (const auto &B : llvm::reverse(Own.Subject->Binaries))
      Paths.emplace_back(B->Path);
    return Paths;
  };
  std::ranges::sort(Referrals, {}, Order);
  std::map<std::pair<Comparison *, StringRef>, std::atomic<size_t>> Users;
  for (const Referral &Own : Referrals)
    for (const auto &B : Own.Subject->Binaries)
      ++Users[{Own.With, B->Path}];
  inStretches(Referrals.size(), GraphThreads, [&](size_t I) {
    auto [With, Subject, Tests] = Referrals[I];
    With->decide(*Subject, Tests);
    for (const auto &B : Subject->Binaries)
      if (--Users.at({With, B->Path}) == 0)
        With->release(B->Path);
  });
}

class Selector {
public:
  Selector(const Snapshot &Now, const Baseline &Base, const Settings &Config,
           const SelectOptions &Options)
      : Now(Now), Base(Base), Config(Config), Options(Options) {
    size_t Count = 0;
    for (const Program &P : Now.Programs)
      Count += P.Tests.size();
    Result.Tests.reserve(Count);
    for (const Program &P : Now.Programs)
      for (const TestCase &Test : P.Tests)
        Result.Tests.push_back({&P, &Test});
  }

  Selection run() && {
    // A script can use what is known about the programs.
    for (bool IsScript : {false, true}) {
      std::vector<Referral> Referrals;
      llvm::MutableArrayRef<Decision> Rest = Result.Tests;
      for (const Program &P : Now.Programs) {
        llvm::MutableArrayRef<Decision> Tests = Rest.take_front(P.Tests.size());
        if (!Tests.empty() && P.isScript() == IsScript)
          if (Comparison *With = comparisonFor(P, Tests))
            Referrals.push_back({With, &P, Tests});
        Rest = Rest.drop_front(Tests.size());
      }
      decideAll(std::move(Referrals));
    }
    if (Options.CompareAllBinaries && !Base.States.empty())
      for (const Program &P : Now.Programs)
        if (!P.isScript())
          comparisonWith(Base.States.front()).hasChanged(P);
    addPending();
    followPrerequisites(Result.Tests, Base, [](Decision &Test, StringRef Name) {
      select(Test,
             ("it depends on " + Name + ", which is selected or has run since")
                 .str());
    });
    for (Decision &Test : Result.Tests)
      if (!Test.IsSelected && anyMatches(Config.AlwaysRun, Test.Test->Name))
        select(Test, Always);
    summarize();
    return std::move(Result);
  }

private:
  static void select(Decision &Test, StringRef Reason) {
    Test.IsSelected = true;
    Test.Reason = Reason;
    Test.Chain.clear();
    Test.Basis = Evidence::Static;
    Test.IsSkippedByTrace = false;
  }

  Comparison &comparisonWith(const Snapshot &Before) {
    for (Comparison &Known : Comparisons)
      if (&Known.Before == &Before)
        return Known;
    return Comparisons.emplace_back(Before, Now, Config, Options, Found);
  }

  /// Null if there is none to ask. Then it has selected all of Tests.
  Comparison *comparisonFor(const Program &P,
                            llvm::MutableArrayRef<Decision> Tests) {
    auto Tested = llvm::find_if(Base.States, [&](const Snapshot &State) {
      const Program *Old = State.find(P.Path);
      return Old && Old->IsUnderTest;
    });
    std::string Blind = P.Problem.empty() ? Base.Problem : P.Problem;
    if (Tested == Base.States.end() && Blind.empty()) {
      for (Decision &Test : Tests)
        select(Test, NewTest);
      comparisonWith(Base.States.front());
      return nullptr;
    }
    if (Tested != Base.States.end()) {
      Comparison &With = comparisonWith(*Tested);
      auto Global = llvm::find_if(With.Files, [](const ClassifiedFile &File) {
        return File.is(FileClass::Global);
      });
      if (Blind.empty() && Global == With.Files.end())
        return &With;
      if (Blind.empty())
        Blind = Options.Display(Global->Path) + " changed, and " +
                Global->Detail + ".";
      if (Options.CompareAllBinaries && !P.isScript())
        With.hasChanged(P);
    }
    Found.WholePrograms[P.Path] = Blind;
    Found.Notes[Blind] += Tests.size();
    for (Decision &Test : Tests)
      select(Test, StringRef(Blind).rtrim('.'));
    return nullptr;
  }

  void addPending() {
    std::set<std::pair<StringRef, StringRef>> Due;
    for (const auto &[Test, Past] : Base.Results)
      if (Past.IsPending)
        Due.emplace(Test.Program, Test.Name);
    for (Decision &Test : Result.Tests)
      if (!Test.IsSelected && Due.contains({Test.Owner->Path, Test.Test->Name}))
        select(Test, Pending);
  }

  void summarize() {
    Result.Symbols.assign(Found.Symbols.begin(), Found.Symbols.end());
    std::map<StringRef, const ClassifiedFile *> Files;
    for (const Comparison &With : Comparisons)
      for (const ClassifiedFile &File : With.Files)
        Files.try_emplace(File.Path, &File);
    for (const ClassifiedFile *File : llvm::make_second_range(Files)) {
      Result.Files.push_back(*File);
      if (File->is(FileClass::Declared) && !File->is(FileClass::Global))
        Found.addNote(Options.Display(File->Path) +
                      " is declared, so it selects only the tests "
                      "that declare it.");
    }

    Result.RunAll = !Found.WholePrograms.empty() &&
                    llvm::all_of(Result.Tests, [&](const Decision &Test) {
                      return Found.WholePrograms.contains(Test.Owner->Path) ||
                             (Test.Owner->isScript() && Test.IsSelected);
                    });
    Result.Way = Options.Way;
    Result.Reason = Result.RunAll ? commonestFallBack() : describeChanges();
    if (Options.Way == Strategy::Convention && !Result.RunAll) {
      Result.Reason += "; unsafe: chosen by file names";
      Found.addNote("--strategy convention is unsafe: it skips tests "
                    "that a change can break. hybrid does not.");
    }
    if (size_t Count = Result.countSkippedByTrace()) {
      Result.Reason += "; traces skip " + std::to_string(Count) + " more";
      Found.Notes["skipped, since tracing shows no use of what changed. "
                  "A path that depends on timing or the environment can be "
                  "missed; --no-trace selects them."] = Count;
    }
    if (size_t Count = llvm::count_if(Result.Tests, [](const Decision &D) {
          return D.Basis == Evidence::StaleTrace;
        }))
      Found.Notes["selected by the static graph, for lack of a fresh trace. "
                  "Run `tia trace`."] = Count;
    for (const auto &[Note, Tests] : Found.Notes)
      if (Note != Result.Reason)
        Result.Notes.push_back(Tests ? counted(Tests, "test") + ": " + Note
                                     : Note);
  }

  std::string commonestFallBack() {
    auto Causes = llvm::make_second_range(Found.WholePrograms);
    return *std::max_element(Causes.begin(), Causes.end(),
                             [&](const std::string &A, const std::string &B) {
                               return Found.Notes[A] < Found.Notes[B];
                             });
  }

  std::string describeChanges() const {
    std::map<std::string, size_t> Counts;
    for (const SymbolChange &Change : Result.Symbols)
      ++Counts[Change.Kind];
    // A compile input counts through its symbols.
    for (const ClassifiedFile &File : Result.Files)
      if (File.Classes != std::vector{FileClass::CompileInput} ||
          (Result.Symbols.empty() && Options.Way != Strategy::Symbol))
        ++Counts[Result.Symbols.empty() ? "file" : "other file"];
    Strings Things, Clauses;
    for (const auto &[Kind, Count] : Counts)
      Things.push_back(counted(Count, Kind));
    if (!Things.empty())
      Clauses.push_back(llvm::join(Things, ", ") + " changed");
    for (auto [Reason, Words] :
         {std::pair(NewTest, "new test"), std::pair(Pending, "test")})
      if (size_t Count =
              llvm::count_if(Result.Tests, [&, R = Reason](const Decision &D) {
                return D.Reason == R;
              }))
        Clauses.push_back(counted(Count, Words) +
                          (Reason == Pending ? " did not pass last time" : ""));
    if (!Clauses.empty())
      return llvm::join(Clauses, "; ");
    for (const Decision &Test : Result.Tests)
      if (Test.IsSelected && Test.Reason != Always)
        return Test.Reason;
    return Result.Files.empty() ? "nothing changed" : "no code changed";
  }

  const Snapshot &Now;
  const Baseline &Base;
  const Settings &Config;
  const SelectOptions &Options;
  Selection Result;
  Findings Found;
  std::list<Comparison> Comparisons;
};

} // namespace

size_t Selection::countSelected() const {
  return llvm::count_if(Tests, [](const Decision &D) { return D.IsSelected; });
}

size_t Selection::countSkippedByTrace() const {
  return llvm::count_if(Tests,
                        [](const Decision &D) { return D.IsSkippedByTrace; });
}

void Selection::selectAll() {
  RunAll = false;
  Reason = "all were asked for";
  for (Decision &Test : Tests)
    Test = {Test.Owner, Test.Test, true, Reason};
}

Selection selectTests(const Snapshot &Now, const Baseline &Base,
                      const Settings &Config, const SelectOptions &Options) {
  return Selector(Base.Present ? *Base.Present : Now, Base, Config, Options)
      .run();
}

} // namespace tia
