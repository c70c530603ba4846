#include "selector/run/HiddenFailures.h"
#include "selector/graph/Escapes.h"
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
  if (N.Kind == NodeKind::Foreign)
    return !isRuntimeLibrary(N.Text) && !isFrameworkFile(N.Text);
  return N.IsDefined && !N.File.empty() && !isFrameworkFile(N.File);
}

bool canHideFailure(const Program &Subject, const Graph &Code) {
  if (!Subject.Problem.empty() ||
      llvm::any_of(Subject.Binaries,
                   [](const auto &B) { return hasSanitizer(*B); }))
    return true;

  std::vector<NodeId> Roots = {Code.StartUp};
  bool MainDecides = false;
  Code.forEachNode([&](NodeId Id) {
    Node N = Code[Id];
    StringRef Name = N.Kind == NodeKind::Symbol ? N.name() : "";
    if (Name.contains("TearDownTestSuite") || Name.contains("TearDownTestCase"))
      Roots.push_back(Id);
    if (llvm::is_contained({"atexit", "__cxa_atexit", "on_exit"}, Name))
      Code.forEachUser(Id, [&](NodeId User) {
        // A lambda becomes a pointer through a call, and a compiler's own
        // __cxa_atexit always has the address at hand.
        Code.forEachEdge(User, [&](NodeId To, bool IsAddress) {
          if (IsAddress || Name != "__cxa_atexit")
            Roots.push_back(To);
        });
        if (Name != "__cxa_atexit")
          Code.forEachUser(User, [&](NodeId Caller) {
            Code.forEachEdge(Caller, [&](NodeId To, bool IsAddress) {
              if (IsAddress)
                Roots.push_back(To);
            });
          });
      });
    // int main() { int Status = RUN_ALL_TESTS(); return Status || Leaks; }
    if (Name == "main" && isProjectCode(N))
      Code.forEachEdge(Id, [&](NodeId To, bool) {
        Node Used = Code[To];
        MainDecides |=
            (isProjectCode(Used) && !Used.defines(SymbolKind::Constant)) ||
            Used.Kind == NodeKind::Escape;
        Code.forEachEdge(To, [&](NodeId Next, bool) {
          MainDecides |= !Used.IsDefined && isProjectCode(Code[Next]);
        });
      });
  });
  if (MainDecides)
    return true;

  std::vector<bool> Seen(Code.size());
  bool CanHide = false;
  for (NodeId Root : Roots)
    for (NodeId Id : Code.extend(Root, Seen))
      if (isProjectCode(Code[Id]))
        Code.forEachEdge(Id, [&](NodeId To, bool) {
          CanHide |= assertsOrExits(Code[To].name());
        });
  return CanHide;
}

} // namespace tia
