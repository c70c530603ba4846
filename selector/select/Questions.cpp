#include "selector/select/Questions.h"
#include "selector/frameworks/Framework.h"
#include "selector/graph/Walk.h"
#include "selector/select/Fingerprint.h"
#include "support/Parallel.h"

namespace tia {

constexpr size_t QuestionThreads = 8;

static bool mayHold(const Program &Subject, const CodeSubject &Asked) {
  return llvm::any_of(Subject.Binaries, [&](const auto &B) {
    return !Asked.Undefined.empty() ||
           llvm::any_of(B->Units, [&](const auto &Unit) {
             return Asked.Definitions.contains(Unit.get());
           });
  });
}

namespace {

struct ProgramReach {
  /// Whoever starts or loads it may get there.
  bool AsWhole = false;
  /// By the position in Program::Tests.
  std::vector<bool> Reaches;
  std::vector<EscapeSet> Escapes;
  /// As in ReachingTest.
  Strings Cases;
};

/// Used is sorted.
std::vector<NodeId> usersOf(ArrayRef<NodeId> Used, const ProgramGraph &Code) {
  std::vector<NodeId> Users;
  for (NodeId Id = 0; Id < Code.size(); ++Id)
    if (Code[Id].IsDefined && llvm::any_of(Code.edges(Id), [&](Edge Own) {
          return llvm::binary_search(Used, NodeId{Own.To});
        }))
      Users.push_back(Id);
  return Users;
}

ProgramReach reachIn(const Program &Subject, const CodeSubject &Asked,
                     const Snapshot &State, GraphCache &Graphs) {
  size_t Count = Subject.Tests.size();
  ProgramReach Found{false, std::vector<bool>(Count),
                     std::vector(Count, EscapeSet{static_cast<uint8_t>(
                                            Subject.isScript() * UINT8_MAX)})};
  if (Subject.isScript() ||
      Subject.Binaries.front()->Kind == BinaryKind::Archive ||
      !(mayHold(Subject, Asked) ||
        (Count && Graphs.escapesOf(Subject).leadsToBinaries())))
    return Found;
  ProgramGraph Code = Graphs.graphOf(Subject, State, finestView(Subject));
  std::vector<NodeId> Goals = Asked.nodesIn(Code);
  // A library without records leads to all that it defines.
  if (!Asked.Undefined.empty())
    Goals = usersOf(Goals, Code);
  Walk Forward(Code);
  auto AtGoals = [&] {
    Walk::Mask Tests = 0;
    for (NodeId Id : Goals)
      Tests |= Forward.at(Id);
    return Tests;
  };
  for (size_t Done = 0; Done < Count; Done += Walk::Width) {
    Forward.runFrom(Walk::batch(Code.Tests, Done));
    Walk::forEachBit(AtGoals(),
                     [&](size_t Bit) { Found.Reaches[Done + Bit] = true; });
    for (Escape Kind : {Escape::Programs, Escape::Modules})
      Walk::forEachBit(Forward.at(Code.escape(Kind)), [&](size_t Bit) {
        Found.Escapes[Done + Bit].add(Kind);
      });
  }
  Forward.runFrom(Code.WholeProgram);
  Found.AsWhole = AtGoals() != 0;
  return Found;
}

/// Asks as if Subject could run its cases apart.
Strings reachingCasesWithin(const Program &Subject, const CodeSubject &Asked,
                            const Snapshot &State, GraphCache &Graphs) {
  if (!Subject.Cases || Subject.Cases->whyRunsWhole().empty())
    return {};
  Program Apart = Subject;
  Apart.Tests.clear();
  for (const std::string &Name : Subject.Cases->casesWithin())
    Apart.Tests.push_back({Name});
  Strings Found;
  ProgramReach Reach = reachIn(Apart, Asked, State, Graphs);
  for (size_t I = 0; I < Apart.Tests.size(); ++I)
    if (Reach.Reaches[I])
      Found.push_back(Apart.Tests[I].Name);
  return Found;
}

} // namespace

std::vector<ReachingTest> testsReaching(const CodeSubject &Asked,
                                        const Snapshot &State,
                                        GraphCache &Graphs) {
  std::vector<ProgramReach> All(State.Programs.size());
  inParallel(All.size(), QuestionThreads, [&](size_t I) {
    All[I] = reachIn(State.Programs[I], Asked, State, Graphs);
    if (llvm::is_contained(All[I].Reaches, true))
      All[I].Cases =
          reachingCasesWithin(State.Programs[I], Asked, State, Graphs);
  });
  std::vector<const Program *> Holders;
  for (bool IsUnderTest : {false, true})
    for (auto [P, Own] : llvm::zip(State.Programs, All))
      if (Own.AsWhole && P.IsUnderTest == IsUnderTest)
        Holders.push_back(&P);

  std::vector<ReachingTest> Found;
  size_t Position = 0;
  for (auto [P, Own] : llvm::zip(State.Programs, All))
    for (size_t I = 0; I < P.Tests.size(); ++I, ++Position) {
      const TestCase &Test = P.Tests[I];
      EscapeSet Escapes = Own.Escapes[I];
      std::vector<const Glob *> Declared = declaredFor(Test, Graphs.Config);
      bool IsNarrowed =
          declaresBinaries(Test, State, Graphs.Config, Graphs.Places);
      auto Used = llvm::find_if(Holders, [&](const Program *Other) {
        return llvm::any_of(Declared,
                            [&](const Glob *Files) {
                              return Graphs.Places.matches(*Files, Other->Path);
                            }) ||
               (!IsNarrowed && Escapes.has(Other->Binaries.front()->Kind ==
                                                   BinaryKind::Executable
                                               ? Escape::Programs
                                               : Escape::Modules));
      });
      if (Own.Reaches[I] || Used != Holders.end())
        Found.push_back(
            {Position, Own.Reaches[I] ? "" : (*Used)->Path, Own.Cases});
    }
  return Found;
}

/// What the compiler calls by itself, as for exceptions, tells a reader
/// nothing.
static bool isWorthNaming(const Node &N) {
  return N.Kind == NodeKind::Symbol &&
         (!N.file().empty() ||
          !startsWithAny(N.name(), {"__cxa_", "__gxx_", "__clang_", "_Unwind_",
                                    "__dso_handle", "llvm.", "."}));
}

static void addMentions(const ProgramGraph &Code, const CodeSubject &Asked,
                        Neighbour Which, std::set<Mention> &Found) {
  std::vector<NodeId> Goals = Asked.nodesIn(Code);
  auto Add = [&](NodeId From, NodeId To) {
    bool AsksFrom = Which == Neighbour::Callee;
    if (llvm::binary_search(Goals, AsksFrom ? From : To) &&
        isWorthNaming(Code[AsksFrom ? To : From]))
      Found.emplace(sourceSymbolOf(Code[From]), sourceSymbolOf(Code[To]));
  };
  for (NodeId From = 0; From < Code.size(); ++From)
    for (Edge Own : Code.edges(From))
      if (Code.summary(Own.To).Kind != NodeKind::VtableEntry)
        Add(From, Own.To);
      else
        for (Edge Method : Code.edges(Own.To))
          Add(From, Method.To);
}

std::set<Mention> mentionsAround(const CodeSubject &Asked, Neighbour Which,
                                 const Snapshot &State, GraphCache &Graphs) {
  std::vector<std::set<Mention>> Parts(State.Programs.size());
  inParallel(Parts.size(), QuestionThreads, [&](size_t I) {
    if (const Program &P = State.Programs[I]; mayHold(P, Asked))
      addMentions(Graphs.graphOf(P, State, StartUpView::Whole), Asked, Which,
                  Parts[I]);
  });
  std::set<Mention> All;
  for (std::set<Mention> &Part : Parts)
    All.merge(Part);
  // A library only mentions what the program beside it defines.
  std::set<std::string> Placed;
  for (const auto &[From, To] : All)
    if (To.Line)
      Placed.insert(To.Name);
  std::erase_if(All, [&](const Mention &Own) {
    return !Own.second.Line && Placed.contains(Own.second.Name);
  });
  return All;
}

} // namespace tia
