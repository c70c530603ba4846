#include "selector/select/Selection.h"
#include "selector/select/Decide.h"
#include "selector/select/Prerequisites.h"
#include "support/Parallel.h"
#include <numeric>

namespace tia {

/// At most so many programs are judged at once. Each has two graphs in memory.
constexpr size_t GraphThreads = 8;

Selection listTestsOf(const Snapshot &Current) {
  Selection Result;
  for (const Program &P : Current.Programs)
    for (const TestCase &Test : P.Tests)
      Result.Tests.push_back({&P, &Test});
  return Result;
}

/// The newest state that tested the program. Null if none did.
static const Snapshot *stateThatTested(const Program &Subject,
                                       const Baseline &Base) {
  for (const Snapshot &State : Base.States)
    if (const Program *Old = State.find(Subject.Path); Old && Old->IsUnderTest)
      return &State;
  return nullptr;
}

/// Why there is no point in comparing Subject. Delta is null if no state tested
/// it.
static std::optional<Reason> whyRunsWhole(const Program &Subject,
                                          const Baseline &Base,
                                          const Changes *Delta) {
  for (const std::string *Problem : {&Subject.Problem, &Base.Problem})
    if (!Problem->empty())
      return Reason{Cause::Problem, *Problem};
  if (!Delta)
    return Reason{Cause::NewTest};
  for (const ClassifiedFile &File : Delta->Files)
    if (File.is(FileClass::Global))
      return Reason{.Kind = Cause::GlobalFile,
                    .Subject = File.Path,
                    .Detail = File.Detail};
  return std::nullopt;
}

static Selection selectWhole(const Program &Subject, const Reason &Why) {
  Selection Result{Why.Kind != Cause::NewTest, Why};
  for (const TestCase &Test : Subject.Tests)
    Result.Tests.push_back({&Subject, &Test, true, Why});
  return Result;
}

/// Positions in Programs. Those that load the same libraries follow each other,
/// so that GraphCache links those once.
static std::vector<size_t> orderByLibraries(ArrayRef<Program> Programs) {
  std::vector<size_t> Order(Programs.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::ranges::sort(Order, {}, [&](size_t I) {
    std::vector<StringRef> Paths;
    for (const auto &B : llvm::reverse(Programs[I].Binaries))
      Paths.emplace_back(B->Path);
    return Paths;
  });
  return Order;
}

static void selectPending(const History &Past, Selection &Chosen) {
  std::set<std::pair<StringRef, StringRef>> Due;
  for (const auto &[Test, Result] : Past)
    if (Result.IsPending)
      Due.emplace(Test.Program, Test.Name);
  for (Decision &Test : Chosen.Tests)
    if (!Test.IsSelected && Due.contains({Test.Owner->Path, Test.Test->Name}))
      Test.select({Cause::DidNotPass});
}

static void sortAndDeduplicate(auto &Items) {
  llvm::sort(Items);
  Items.erase(std::unique(Items.begin(), Items.end()), Items.end());
}

/// Parts has one selection for each program. If all of them fell back, but for
/// scripts that run anyway, the reason that covers the most tests sums it up.
static void setRunAll(ArrayRef<Selection> Parts, Selection &Chosen) {
  std::map<Reason, size_t> Counts;
  ArrayRef<Decision> Rest = Chosen.Tests;
  for (const Selection &Part : Parts) {
    ArrayRef<Decision> Tests = Rest.take_front(Part.Tests.size());
    Rest = Rest.drop_front(Tests.size());
    if (Part.RunAll)
      Counts[*Part.Summary] += Tests.size();
    else if (llvm::any_of(Tests, [](const Decision &Test) {
               return !Test.Owner->isScript() || !Test.IsSelected;
             }))
      return;
  }
  for (const Selection &Part : Parts)
    if (Part.RunAll &&
        (!Chosen.Summary || Counts[*Part.Summary] > Counts[*Chosen.Summary]))
      Chosen.Summary = Part.Summary;
  Chosen.RunAll = Chosen.Summary.has_value();
}

Selection selectTests(const Snapshot &Built, const Baseline &Base,
                      const Settings &Config, const SelectOptions &Options) {
  const Snapshot &Current = Base.Present ? *Base.Present : Built;
  GraphCache Graphs(Config, Options.Places);
  // The states lie in one vector, so the newest comes first.
  std::map<const Snapshot *, BaseContext> Contexts;
  auto ContextOf = [&](const Snapshot &State) {
    return &Contexts.try_emplace(&State, State, Current, Graphs, Options)
                .first->second;
  };
  if (Options.CompareAllBinaries && !Base.States.empty())
    ContextOf(Base.States.front());
  std::vector<BaseContext *> Against;
  for (const Program &P : Current.Programs) {
    const Snapshot *State =
        P.Tests.empty() ? nullptr : stateThatTested(P, Base);
    Against.push_back(State ? ContextOf(*State) : nullptr);
    // Its tests are new, and the changed files are still worth listing.
    if (!State && !P.Tests.empty() && P.Problem.empty() && Base.Problem.empty())
      ContextOf(Base.States.front());
  }

  std::vector<Selection> Parts(Current.Programs.size());
  std::vector<size_t> Order = orderByLibraries(Current.Programs);
  inParallel(Parts.size(), GraphThreads, [&](size_t Turn) {
    size_t I = Order[Turn];
    const Program &P = Current.Programs[I];
    std::optional<Reason> Why =
        whyRunsWhole(P, Base, Against[I] ? &Against[I]->Delta : nullptr);
    if (!Why) {
      Parts[I] = decideProgram(P, *Against[I]);
      return;
    }
    if (!P.Tests.empty())
      Parts[I] = selectWhole(P, *Why);
    if (Options.CompareAllBinaries && !Base.States.empty()) {
      BaseContext &With =
          Against[I] ? *Against[I] : Contexts.at(&Base.States.front());
      Selection Listed = listProgramChanges(P, With.Delta);
      Parts[I].Symbols = std::move(Listed.Symbols);
      Parts[I].Notes = std::move(Listed.Notes);
    }
  });

  Selection Chosen{.Way = Options.Way};
  size_t Count = 0;
  for (const Selection &Part : Parts)
    Count += Part.Tests.size();
  Chosen.Tests.reserve(Count);
  for (Selection &Part : Parts) {
    std::ranges::move(Part.Tests, std::back_inserter(Chosen.Tests));
    llvm::append_range(Chosen.Symbols, Part.Symbols);
    llvm::append_range(Chosen.Notes, Part.Notes);
  }
  sortAndDeduplicate(Chosen.Symbols);
  sortAndDeduplicate(Chosen.Notes);
  std::map<StringRef, const ClassifiedFile *> Files;
  for (const BaseContext &With : llvm::make_second_range(Contexts))
    for (const ClassifiedFile &File : With.Delta.Files)
      Files.try_emplace(File.Path, &File);
  for (const ClassifiedFile *File : llvm::make_second_range(Files))
    Chosen.Files.push_back(*File);

  selectPending(Base.Results, Chosen);
  followPrerequisites(Chosen.Tests, Base);
  for (Decision &Test : Chosen.Tests)
    if (!Test.IsSelected && anyMatches(Config.AlwaysRun, Test.Test->Name))
      Test.select({Cause::AlwaysRun});
  setRunAll(Parts, Chosen);
  return Chosen;
}

} // namespace tia
