#include "selector/select/MachineQueries.h"
#include "selector/graph/Walk.h"

namespace tia {

static bool isProjectsOwn(const Node &N) {
  return N.Kind == NodeKind::Foreign
             ? !isRuntimeLibrary(N.Text) && !isFrameworkFile(N.Text)
             : !N.Named.has(Trait::InFramework) || N.Named.has(Trait::TestBody);
}

static std::vector<NodeId> mentionersOf(ArrayRef<StringRef> Names,
                                        const ProgramGraph &Code) {
  std::vector<NodeId> Asked, Askers;
  for (StringRef Name : Names)
    if (NodeId Id = Code.find(nodeKey(NodeKind::Symbol, hashOf(Name)));
        Id != NoIndex)
      Asked.push_back(Id);
  for (NodeId Id = 0; Id < Code.size() && !Asked.empty(); ++Id)
    if (llvm::any_of(
            Code.edges(Id),
            [&](Edge Own) { return llvm::is_contained(Asked, Own.To); }) &&
        isProjectsOwn(Code[Id]))
      Askers.push_back(Id);
  return Askers;
}

static std::vector<NodeId> processorAskers(const ProgramGraph &Code) {
  // The words of inline assembly count as mentions. The variables are those
  // behind __builtin_cpu_supports and target_clones.
  std::vector<NodeId> Askers =
      mentionersOf({"cpuid", "CPUID", "xgetbv", "mrs", ".byte", "__cpu_model",
                    "__cpu_features2", "__aarch64_cpu_features", "getauxval",
                    "__x86_get_cpu_feature_leaf"},
                   Code);
  // Code without a record may do anything.
  for (NodeId Id = 0; Id < Code.size(); ++Id)
    if (Code.summary(Id).Kind == NodeKind::Foreign && isProjectsOwn(Code[Id]))
      Askers.push_back(Id);
  return Askers;
}

std::vector<MachineQueries> machineQueries(const Program &Subject,
                                           const Snapshot &State,
                                           GraphCache &Graphs) {
  std::vector<MachineQueries> Found(Subject.Tests.size(),
                                    {Subject.isScript(), Subject.isScript()});
  if (Subject.isScript())
    return Found;
  ProgramGraph Code = Graphs.graphOf(Subject, State, finestView(Subject));
  std::pair<std::vector<NodeId>, bool MachineQueries::*> Kinds[] = {
      {mentionersOf({"getenv", "secure_getenv", "environ", "__environ",
                     "_ZN7testing8internal5posix6GetEnvEPKc"},
                    Code),
       &MachineQueries::Variables},
      {processorAskers(Code), &MachineQueries::Processor}};
  if (Kinds[0].first.empty() && Kinds[1].first.empty())
    return Found;

  Walk Reach(Code);
  for (size_t Done = 0; Done < Found.size(); Done += Walk::Width) {
    Reach.runFrom(Walk::batch(Code.Tests, Done));
    for (const auto &Kind : Kinds) {
      Walk::Mask Tests = 0;
      for (NodeId Id : Kind.first)
        Tests |= Reach.at(Id);
      Walk::forEachBit(
          Tests, [&](size_t Bit) { Found[Done + Bit].*Kind.second = true; });
    }
  }
  return Found;
}

} // namespace tia
