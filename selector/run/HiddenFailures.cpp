#include "selector/run/HiddenFailures.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/ShortestChains.h"
#include "llvm/Support/Path.h"

namespace tia {

static bool hasSanitizer(const Binary &Code) {
  return llvm::any_of(Code.Linked.Options,
                      [](StringRef O) { return O.contains("-fsanitize="); }) ||
         llvm::any_of(Code.Foreign, [](const ForeignObject &Object) {
           return isRuntimeLibrary(Object.Name) &&
                  StringRef(Object.Name).rsplit('/').second.contains("san");
         });
}

static bool assertsOrExits(StringRef Name) {
  return llvm::is_contained(
             {"exit", "_exit", "_Exit", "quick_exit", "abort", "__assert_fail"},
             Name) ||
         startsWithAny(Name, {"_ZN7testing8internal12AssertHelper",
                              "_ZN5Catch16AssertionHandler",
                              "_ZN7doctest6detail13ResultBuilder",
                              "_ZN7doctest6detail14MessageBuilder",
                              "_ZN5boost10test_tools9tt_detail16report_"});
}

/// What a framework or a runtime does by itself shows in the report.
static bool isProjectCode(const Node &N) {
  if (N.Kind == NodeKind::Foreign || N.Kind == NodeKind::Registry)
    return !isRuntimeLibrary(N.Text) && !isFrameworkFile(N.Text);
  return N.IsDefined && !N.file().empty() && !isFrameworkFile(N.file());
}

/// int main() { int Status = RUN_ALL_TESTS(); return Status || Leaks; }
static bool mayChooseStatus(const ProgramGraph &Code, NodeId Main) {
  return llvm::any_of(Code.edges(Main), [&](Edge Own) {
    const Node &Used = Code[Own.To];
    return (isProjectCode(Used) && !Used.defines(SymbolKind::Constant)) ||
           Used.Kind == NodeKind::Escape ||
           (!Used.IsDefined && llvm::any_of(Code.edges(Own.To), [&](Edge Next) {
             return isProjectCode(Code[Next.To]);
           }));
  });
}

static std::vector<NodeId> possibleExitHandlers(const ProgramGraph &Code) {
  AdjacencyLists Users = reverseEdgesOf(Code);
  std::vector<NodeId> Found;
  auto AddMentions = [&](NodeId From, bool OnlyAddresses) {
    for (Edge Own : Code.edges(From))
      if (Own.IsAddress || !OnlyAddresses)
        Found.push_back(Own.To);
  };
  for (StringRef Name : {"atexit", "__cxa_atexit", "on_exit"}) {
    NodeId Id = Code.find(nodeKey(NodeKind::Symbol, hashOf(Name)));
    // A lambda becomes a pointer through a call, and a compiler's own
    // __cxa_atexit always has the address at hand.
    bool HasAddress = Name == "__cxa_atexit";
    for (Edge User : Id == NoIndex ? ArrayRef<Edge>() : Users[Id]) {
      AddMentions(User.To, HasAddress);
      if (!HasAddress)
        for (Edge Caller : Users[User.To])
          AddMentions(Caller.To, true);
    }
  }
  return Found;
}

bool canHideFailure(const Program &Subject, const ProgramGraph &Code) {
  if (!Subject.Problem.empty() ||
      llvm::any_of(Subject.Entries,
                   [](const Entry &E) { return !E.Run.Launcher.empty(); }) ||
      llvm::any_of(Subject.Binaries,
                   [](const auto &B) { return hasSanitizer(*B); }))
    return true;

  std::vector<NodeId> Roots = possibleExitHandlers(Code);
  Roots.push_back(Code.StartUp);
  for (NodeId Id = 0; Id < Code.size(); ++Id) {
    const Node &N = Code[Id];
    StringRef Name = N.Kind == NodeKind::Symbol ? N.name() : "";
    if (Name.contains("TearDownTestSuite") || Name.contains("TearDownTestCase"))
      Roots.push_back(Id);

    if (Name == "main" && isProjectCode(N) && mayChooseStatus(Code, Id))
      return true;
  }

  std::vector<bool> Seen(Code.size());
  for (NodeId Root : Roots)
    for (NodeId Id : Code.mark(Root, Seen))
      if (isProjectCode(Code[Id]) &&
          llvm::any_of(Code.edges(Id), [&](Edge Own) {
            return assertsOrExits(Code[Own.To].name());
          }))
        return true;
  return false;
}

} // namespace tia
