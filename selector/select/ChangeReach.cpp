#include "selector/select/ChangeReach.h"
#include "selector/graph/ShortestChains.h"
#include "selector/graph/Walk.h"
#include "selector/select/Fingerprint.h"
#include "selector/select/GraphDiff.h"

namespace tia {
namespace {

/// Positions in Selection::Symbols, by file and line, and then by name.
using SymbolsByPlace =
    std::map<std::pair<StringRef, uint32_t>, llvm::StringMap<size_t>>;

/// The same positions, by node.
using SymbolsByNode = llvm::DenseMap<NodeId, size_t>;

SymbolsByNode findInGraph(const SymbolsByPlace &Changed,
                          const ProgramGraph &Code) {
  SymbolsByNode Found;
  for (NodeId Id = 0; Id < Code.size(); ++Id)
    if (const Node &N = Code[Id]; N.IsDefined && !N.IsIgnored)
      if (auto Here = Changed.find({N.file(), N.definition().Line});
          Here != Changed.end())
        if (auto Named = Here->second.find(subjectOf(N));
            Named != Here->second.end())
          Found[Id] = Named->second;
  return Found;
}

class ChangeSearch {
public:
  ChangeSearch(const ProgramGraph &Code, const SymbolsByNode &Goals,
               ChangeReach &Found)
      : Code(Code), Goals(Goals), Found(Found), Forward(Code),
        ToGoals(Code, reverseEdgesOf(Code),
                llvm::to_vector(llvm::make_first_range(Goals))),
        Previous(Code.size(), NoIndex) {}

  /// Tests are positions in the selection, and Roots their nodes.
  void addPairs(ArrayRef<size_t> Tests, ArrayRef<NodeId> Roots) {
    Forward.runFrom(Roots);
    std::vector<std::set<size_t>> Reached(Tests.size());
    for (const auto &Goal : Goals)
      Walk::forEachBit(Forward.at(Goal.first),
                       [&](size_t Bit) { Reached[Bit].insert(Goal.second); });
    for (size_t Bit = 0; Bit < Tests.size(); ++Bit)
      search(Tests[Bit], Roots[Bit], Walk::bit(Bit), Reached[Bit]);
  }

private:
  /// Breadth first, along the edges that the test has taken, until it has met
  /// all the symbols in Open.
  void search(size_t Test, NodeId Root, Walk::Mask Own,
              std::set<size_t> &Open) {
    std::vector<NodeId> Queue = {Root};
    Previous[Root] = Root;
    for (size_t Done = 0; Done < Queue.size() && !Open.empty(); ++Done) {
      NodeId Id = Queue[Done];
      if (auto Goal = Goals.find(Id);
          Goal != Goals.end() && Open.erase(Goal->second) > 0)
        Found.Pairs.push_back({Goal->second, Test, chainTo(Id)});
      for (Edge Next : Code.edges(Id))
        if (NodeId To = Next.To; Previous[To] == NoIndex &&
                                 ToGoals.existsFrom(To) &&
                                 (Forward.through(To) & Own)) {
          Previous[To] = Id;
          Queue.push_back(To);
        }
    }
    for (NodeId Id : Queue)
      Previous[Id] = NoIndex;
  }

  std::vector<size_t> chainTo(NodeId End) {
    std::vector<size_t> Chain;
    for (NodeId Id = End; Previous[Id] != Id; Id = Previous[Id]) {
      if (Code.summary(Id).Kind == NodeKind::VtableEntry)
        continue;
      auto [Known, IsNew] = StepOf.try_emplace(Id, Found.Steps.size());
      if (IsNew)
        Found.Steps.push_back(stepFor(Code[Id]));
      Chain.push_back(Known->second);
    }
    std::ranges::reverse(Chain);
    return Chain;
  }

  const ProgramGraph &Code;
  const SymbolsByNode &Goals;
  ChangeReach &Found;
  Walk Forward;
  /// It keeps each search out of the test framework.
  ShortestChains ToGoals;
  llvm::DenseMap<NodeId, size_t> StepOf;
  /// NoIndex for a node that the present search has not met.
  std::vector<NodeId> Previous;
};

} // namespace

std::optional<ChangeReach> reachOfChanges(const Selection &Chosen,
                                          const Snapshot &Current,
                                          GraphCache &Graphs,
                                          size_t MostPairs) {
  SymbolsByPlace Changed;
  for (auto [Position, Change] : llvm::enumerate(Chosen.Symbols))
    if (Change.What != Edit::Removed && !Change.File.empty())
      Changed[{Change.File, Change.Line}][Change.Name] = Position;
  std::map<StringRef, std::vector<size_t>> ByProgram;
  for (auto [Position, Test] : llvm::enumerate(Chosen.Tests))
    if (!Changed.empty() && !Test.Owner->isScript() &&
        Test.Owner->Problem.empty() &&
        (Test.IsSelected || Test.Why.selects() ||
         Test.Why.Unless == Exemption::Passed))
      ByProgram[Test.Owner->Path].push_back(Position);

  ChangeReach Found;
  for (const auto &[Path, Tests] : ByProgram) {
    const Program &Subject = *Current.find(Path);
    ProgramGraph Code = Graphs.graphOf(Subject, Current, finestView(Subject));
    SymbolsByNode Goals = findInGraph(Changed, Code);
    if (Goals.empty())
      continue;
    std::vector<NodeId> Roots;
    Roots.reserve(Tests.size());
    for (size_t Position : Tests) {
      const Decision &Test = Chosen.Tests[Position];
      Roots.push_back(Code.Tests[Test.Test - Test.Owner->Tests.data()]);
    }
    ChangeSearch Search(Code, Goals, Found);
    for (size_t Done = 0; Done < Tests.size(); Done += Walk::Width) {
      Search.addPairs(Walk::batch(Tests, Done), Walk::batch(Roots, Done));
      if (Found.Pairs.size() > MostPairs)
        return std::nullopt;
    }
  }
  return Found;
}

} // namespace tia
