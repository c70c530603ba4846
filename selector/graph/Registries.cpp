#include "selector/graph/Registries.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/ShortestChains.h"

namespace tia {
namespace {

struct RegistryFunction {
  StringRef Library;
  StringRef Name;
};

constexpr RegistryFunction RegistryFunctions[] = {
    {"Qt", "_Z21qRegisterResourceDataiPKhS0_S0_"},
    {"Qt", "_Z23qUnregisterResourceDataiPKhS0_S0_"},
    {"protobuf", "_ZN6google8protobuf8internal20AddDescriptorsRunnerC1EPKNS1_"
                 "15DescriptorTableE"},
    {"protobuf",
     "_ZN6google8protobuf8internal14AddDescriptorsEPKNS1_15DescriptorTableE"},
    {"protobuf", "_ZN6google8protobuf8internal12ExtensionSet17RegisterExtension"
                 "EPKNS0_11MessageLiteEihbbPFPKcS7_PNS1_12ParseContextEE"},
    {"protobuf", "_ZN6google8protobuf8internal12ExtensionSet21RegisterEnumExten"
                 "sionEPKNS0_11MessageLiteEihbbPFbiE"},
    {"protobuf",
     "_ZN6google8protobuf8internal12ExtensionSet24RegisterMessageExtensionEPKNS"
     "0_11MessageLiteEihbbS5_PFPKcS7_PNS1_12ParseContextEE"}};

/// Whether whoever mentions N means the foreign object that defines it. Every
/// library has its own `_init`, and copies of the standard templates.
bool leadsIntoLibrary(const Node &N) {
  if (N.IsDefined)
    return false;
  StringRef Name = N.name();
  // Many a `main` calls these two, and neither looks anything up.
  if (startsWithAny(Name, {"_ZN6google8protobuf8internal13VerifyVersionE",
                           "_ZN6google8protobuf23ShutdownProtobufLibraryE"}))
    return false;
  if (N.Named.has(Trait::Mangled))
    return !isOfStandardLibrary(Name) &&
           !startsWithAny(Name, {"_ZTS", "_ZTI", "_ZnwmPv", "_ZdlPvS_"});
  // Each unit that includes Qt's headers mentions the tag.
  return !llvm::is_contained({"_init", "_fini", "_end", "_edata", "__bss_start",
                              "__clang_call_terminate", "qt_version_tag"},
                             Name) &&
         !Name.starts_with("DW.ref.");
}

/// Whether this edge to a foreign object may stand for a call.
bool mayCall(const Node &From, const Node &Object) {
  // Start-up only loads a shared library of the system.
  if (From.Kind == NodeKind::StartUp)
    return !Object.Text.starts_with("/") || Object.Text.ends_with(")") ||
           isRuntimeLibrary(Object.Text);
  return From.Kind != NodeKind::Symbol || leadsIntoLibrary(From);
}

/// "/lib/libprotobuf.a(message.o)" gives "/lib/libprotobuf.a".
StringRef fileOfForeign(const Node &N) {
  return N.Text.ends_with(")") ? N.Text.rsplit('(').first : N.Text;
}

void describeLibrary(const ProgramGraph &Code, const AdjacencyLists &Reversed,
                     Registry &Own) {
  llvm::DenseSet<StringRef> Files;
  for (const RegistryFunction &Known : RegistryFunctions) {
    NodeId Id = Code.find(nodeKey(NodeKind::Symbol, hashOf(Known.Name)));
    if (Id == NoIndex || Known.Library != Code[Own.Id].Text)
      continue;
    if (!Code[Id].IsDefined)
      Own.Functions.insert(Id);
    for (Edge Definer : Code.edges(Id))
      if (Code[Definer.To].Kind == NodeKind::Foreign)
        Files.insert(fileOfForeign(Code[Definer.To]));
  }
  for (NodeId Id = 0; Id < Code.size(); ++Id)
    if (Code.summary(Id).Kind == NodeKind::Foreign &&
        Files.contains(fileOfForeign(Code[Id])))
      Own.Objects.insert(Id);

  Own.IsUser.resize(Code.size());
  std::vector<NodeId> Work(Own.Objects.begin(), Own.Objects.end());
  // A module that is not of this build may use the library too.
  Work.push_back(Code.escape(Escape::Modules));
  while (!Work.empty()) {
    NodeId Id = Work.back();
    Work.pop_back();
    if (Own.IsUser[Id])
      continue;
    Own.IsUser[Id] = true;
    for (Edge From : Reversed[Id])
      if (Code.summary(Id).Kind != NodeKind::Foreign ||
          mayCall(Code[From.To], Code[Id]))
        Work.push_back(From.To);
  }
}

} // namespace

StringRef registryKeptBy(const ForeignObject &Object) {
  for (const RegistryFunction &Known : RegistryFunctions)
    if (llvm::is_contained(Object.Defines, Known.Name))
      return Known.Library;
  return "";
}

bool leadsToImports(StringRef Registry) { return Registry == "protobuf"; }

bool Registry::defines(const ProgramGraph &Code, NodeId Symbol) const {
  return !Code[Symbol].IsDefined &&
         llvm::any_of(Code.edges(Symbol),
                      [&](Edge Own) { return Objects.contains(Own.To); });
}

std::vector<Registry> registriesOf(const ProgramGraph &Code) {
  std::vector<Registry> All;
  for (const RegistryFunction &Known : RegistryFunctions)
    if (NodeId Id =
            Code.find(nodeKey(NodeKind::Registry, hashOf(Known.Library)));
        Id != NoIndex && (All.empty() || All.back().Id != Id))
      All.push_back({Id});
  if (All.empty())
    return All;
  AdjacencyLists Reversed = reverseEdgesOf(Code);
  for (Registry &Own : All)
    describeLibrary(Code, Reversed, Own);
  return All;
}

} // namespace tia
