// The part of Comparison that uses a trace map.
//
// A trace clears a test only if it has its stored digest both in the baseline
// and now. Then the test ran that code and read those files at the baseline,
// and still does. It selects a test, even when stale, if a file or a program in
// its lists has changed.
#include "selector/select/Comparison.h"
#include "selector/select/Wording.h"
#include "support/Files.h"

namespace tia {

bool Comparison::usesTraces() const {
  return Options.Traces &&
         (Options.Way == Strategy::Symbol || Options.Way == Strategy::Hybrid);
}

std::optional<Cause> Comparison::tracedFileCause(const Trace &Entry) {
  auto AtOrBelow = [&](StringRef Path) {
    return changedFile([&](const ClassifiedFile &F) {
      return !F.is(FileClass::Ignored) &&
             (F.Path == Path || (F.What != Edit::Changed &&
                                 (Path == "." || pathBelow(Path, F.Path))));
    });
  };
  for (const std::string &Path : Entry.Files)
    if (auto File = Then.contentOf(Path) != Today.contentOf(Path)
                        ? AtOrBelow(Path)
                        : std::nullopt)
      return Cause{*File + ", and the test opened it or looked for it"};
  for (const std::string &Path : Entry.Folders)
    if (auto File = Then.listingOf(Path) != Today.listingOf(Path)
                        ? AtOrBelow(Path)
                        : std::nullopt)
      return Cause{*File + ", and the test listed " + Options.Display(Path)};
  return std::nullopt;
}

bool Comparison::canJudge(const Trace &Entry) {
  // A revision does not show what the build copies without saying so.
  auto IsInBuild = [](StringRef Path) {
    return pathBelow(BuildPrefix, Path).has_value();
  };
  if (Options.Places.IsFromRevision &&
      (llvm::any_of(Entry.Files, IsInBuild) ||
       llvm::any_of(Entry.Folders, IsInBuild)) &&
      changedFile([](const ClassifiedFile &F) {
        return F.is(FileClass::Data) || F.is(FileClass::Inert) ||
               F.is(FileClass::BuildScript);
      }))
    return false;
  return llvm::all_of(Entry.Programs, [&](StringRef Path) {
    const Program *Old = Before.find(Path), *Used = Now.find(Path);
    return Old && Used && !wholeProgramCause(*Old, *Used) &&
           (Used->IsUnderTest || Options.StaleHelpers().empty());
  });
}

std::optional<Cause> Comparison::tracedCodeCause(const Analysis &Of,
                                                 const TracedCode &Traced,
                                                 Spread::Mask Bit, NodeId Root,
                                                 Decision &Test) const {
  const Graph &Code = Of.Code;
  // The trace knows which files and programs these really stand for.
  auto Counts = [&](NodeId Id) {
    return (Traced.Reach.at(Id) & Bit) && Of.All.contains(Id) &&
           Id != Code.escape(Escape::Files) &&
           Id != Code.escape(Escape::Programs) &&
           Id != Code.escape(Escape::Modules);
  };
  auto First = llvm::find_if(Of.Changes, Counts);
  if (First == Of.Changes.end())
    return std::nullopt;
  if (Options.Explain(*Test.Test)) {
    std::vector<NodeId> Chain =
        Traced.Reach.chain(Root, Bit, [&](NodeId Id) { return Id == *First; });
    // It was called through a pointer that code outside the trace had stored.
    if (Chain.empty())
      Chain = {Root, *First};
    llvm::erase_if(Chain, [&](NodeId Id) {
      return Code.firstPart(Id).Kind == NodeKind::Gate;
    });
    explain(Code, Chain, Test);
    for (auto [Link, Id] : llvm::zip(Test.Chain, llvm::drop_begin(Chain)))
      Link.IsTraced = Traced.isProbed(Id);
  }
  return Of.All.at(*First);
}

void Comparison::judgeByTrace(const TracedTest &Own, const Analysis *Of,
                              const TracedCode *Code, Spread::Mask Bit) {
  Decision &Test = *Own.Test;
  std::optional<Cause> &Pending = *Own.Pending;
  bool Holds = Own.Is.Portable == Own.Entry->Digest;
  bool Applies = Holds || Own.Was.Portable == Own.Entry->Digest;
  if (Pending && Applies)
    Test.Basis = Evidence::Static;
  if (Own.Was == Own.Is && Own.Is.IsHashable) {
    if (!Holds || !Pending || Own.IsDeclared || !canJudge(*Own.Entry))
      return;
    Test.Reason =
        Pending->Text + ", but its trace shows that it does not get there";
    Test.Basis = Evidence::Trace;
    Test.IsSkippedByTrace = true;
    return Pending.reset();
  }
  if (Pending && !Applies)
    return;

  std::optional<Cause> Why =
      Of && Pending
          ? tracedCodeCause(*Of, *Code, Bit, Of->Code.Tests[Own.Position], Test)
          : std::nullopt;
  auto IsUsed = [&](const Program &P) {
    return &P != Test.Owner && llvm::is_contained(Own.Entry->Programs, P.Path);
  };
  if (auto Binary = Why ? std::nullopt : changedBinary(IsUsed)) {
    Why = {*Binary + ", and the test started or loaded it"};
    Test.Chain.clear();
  }
  if (Why) {
    Pending = Why;
    Test.Basis = Evidence::Trace;
  }
}

/// What users have declared stands, whatever a trace says.
static Spread::Mask reachingDeclarations(const TracedCode &Traced,
                                         const Walk &ToChanges) {
  Spread::Mask Tests = 0;
  for (NodeId Id : Traced.Reach.reached())
    if (Traced.Code.firstPart(Id).Kind == NodeKind::Declaration &&
        ToChanges.reaches(Id))
      Tests |= Traced.Reach.at(Id);
  return Tests;
}

void Comparison::applyTraces(const Program &Old, const Program &Subject,
                             const Analysis *Of,
                             llvm::MutableArrayRef<Decision> Tests,
                             Verdicts &Pending) {
  if (!usesTraces())
    return;
  std::map<std::pair<StringRef, bool>, size_t> Earlier;
  for (auto [Position, Test] : llvm::enumerate(Old.Tests))
    Earlier[{Test.Name, Test.IsWholeEntry}] = Position;
  std::vector<size_t> Positions, OldPositions;
  std::vector<const Trace *> Traces;
  for (auto [Position, Test] : llvm::enumerate(Tests)) {
    const Trace *Entry = Options.Traces->find(Subject, *Test.Test);
    if (Pending[Position])
      Test.Basis = Evidence::StaleTrace;
    if (!Entry || Test.IsSelected)
      continue;
    if (std::optional<Cause> File = tracedFileCause(*Entry)) {
      Pending[Position] = File;
      Test.Basis = Evidence::Trace;
      Test.Chain.clear();
    } else if (Pending[Position] || !Entry->Programs.empty()) {
      Positions.push_back(Position);
      OldPositions.push_back(
          Earlier.at({Test.Test->Name, Test.Test->IsWholeEntry}));
      Traces.push_back(Entry);
    }
  }
  std::unique_ptr<TracedCode> OldCode, Code;
  if (Of && !Traces.empty()) {
    OldCode = std::make_unique<TracedCode>(Of->OldCode, Config);
    Code = std::make_unique<TracedCode>(Of->Code, Config);
  }

  for (size_t Done = 0; Done < Traces.size(); Done += Spread::Width) {
    ArrayRef<const Trace *> Batch = Spread::batch(Traces, Done);
    std::vector<TraceDigest> Was = Then.digests(
        Old, OldCode.get(), Spread::batch(OldPositions, Done), Batch);
    std::vector<TraceDigest> Is = Today.digests(
        Subject, Code.get(), Spread::batch(Positions, Done), Batch);
    Spread::Mask Declaring = Of ? reachingDeclarations(*Code, *Of->Reach) : 0;
    for (auto [Bit, Entry] : llvm::enumerate(Batch)) {
      size_t Position = Positions[Done + Bit];
      bool IsDeclared = Of ? (Declaring & Spread::bit(Bit)) != 0
                           : !declaredFor(*Tests[Position].Test).empty();
      judgeByTrace({Position, &Tests[Position], &Pending[Position], Entry,
                    Was[Bit], Is[Bit], IsDeclared},
                   Of, Code.get(), Spread::bit(Bit));
    }
  }
}

} // namespace tia
