#include "selector/graph/Graphs.h"
#include "selector/snapshot/FileClasses.h"
#include <numeric>

namespace tia {

StartUpView finestView(const Program &Present) {
  return Present.StartsCleanly ? StartUpView::Confined : StartUpView::Whole;
}

bool isModuleOf(const Program &Host, const Program &Other) {
  return !Other.isScript() &&
         Other.Binaries.front()->Kind == BinaryKind::SharedLibrary &&
         llvm::none_of(Host.Binaries,
                       [&](const auto &B) { return B->Path == Other.Path; });
}

Hash Graphs::fingerprint(const Binary &Code, ExportView Exports) {
  Hash Own = Fingerprints.get(&Code, [&] { return fingerprintOf(Code); });
  return Exports == ExportView::None
             ? Own
             : combine(Own, std::accumulate(Code.Exports.begin(),
                                            Code.Exports.end(), Hash{0}));
}

EscapeSet Graphs::escapesOf(const Program &Subject) {
  EscapeSet All;
  for (const auto &B : Subject.Binaries)
    All.Bits |= Escapes.get(B.get(), [&] { return possibleEscapes(*B); }).Bits;
  return All;
}

ExportView Graphs::exportsFor(const Program &Subject) {
  return escapesOf(Subject).has(Escape::Exports) ? ExportView::All
                                                 : ExportView::None;
}

SharedLayer Graphs::layer(const Binary &Code, ExportView Exports, IfBusy Busy) {
  Hash Fingerprint = fingerprint(Code, Exports);
  std::unique_lock Tables(Mutex);
  KnownLayer &Known = Layers[Fingerprint];
  Tables.unlock();
  std::unique_lock Own(Known.Mutex, std::try_to_lock);
  if (!Own && Busy == IfBusy::Skip)
    return nullptr;
  if (!Own)
    Own.lock();
  SharedLayer Result = Known.Made.lock();
  if (Result)
    return Result;
  Layer Made = Store ? Store->get({Code, Around, Exports, Fingerprint})
                     : layerOf(Code, Around, Exports);
  Made.Fingerprint = Fingerprint;
  Known.Made = Result = std::make_shared<Layer>(std::move(Made));
  Tables.lock();
  if (Code.Kind == BinaryKind::SharedLibrary)
    Libraries[Code.Path].push_back(Result);
  return Result;
}

void Graphs::prepare(const Program &Subject) {
  ExportView Exports = exportsFor(Subject);
  for (const auto &B : Subject.Binaries)
    if (!B->Units.empty())
      Store->prepare({*B, Around, Exports, fingerprint(*B, Exports)});
}

void Graphs::release(StringRef Path) {
  std::lock_guard Lock(Mutex);
  Libraries.erase(Path);
}

std::vector<SharedLayer> Graphs::layersOf(const Program &Subject) {
  ExportView Exports = exportsFor(Subject);
  // Threads that need the same libraries each make some of them.
  std::vector<SharedLayer> Binaries(Subject.Binaries.size());
  for (IfBusy Busy : {IfBusy::Skip, IfBusy::Wait})
    for (auto [B, Made] : llvm::zip(Subject.Binaries, Binaries))
      if (!Made)
        Made = layer(*B, Exports, Busy);
  return Binaries;
}

Graph Graphs::of(const Program &Subject, const Snapshot &State,
                 StartUpView View) {
  Graph Code(Shared, layersOf(Subject));
  addProgramLayers(Code, Subject, State, Around.Config, View);
  return Code;
}

std::pair<Graph, Graph> Graphs::of(const Program &Subject, const Snapshot &Now,
                                   const Program &Old, const Snapshot &Before,
                                   StartUpView View) {
  // The present one is walked, which is quicker if its layers are the lower
  // ones.
  std::vector<SharedLayer> Binaries = layersOf(Subject);
  auto Both = Graph::pairOf(Shared, Binaries, layersOf(Old));
  addProgramLayers(Both.first, Subject, Now, Around.Config, View);
  addProgramLayers(Both.second, Old, Before, Around.Config, View);
  return Both;
}

bool Graphs::haveSameCode(const Program &A, const Program &B) {
  ExportView Exports = exportsFor(B);
  return A.Framework == B.Framework &&
         llvm::equal(A.Binaries, B.Binaries, [&](const auto &X, const auto &Y) {
           return fingerprint(*X, Exports) == fingerprint(*Y, Exports);
         });
}

static std::vector<Hash> compareParts(const Layer &Before, const Layer &Now) {
  std::vector<Hash> Keys;
  llvm::DenseMap<Hash, PartId> Unmatched(Before.Parts.size());
  for (auto [Id, Own] : llvm::enumerate(Before.Parts))
    Unmatched[Own.Key] = Id;
  auto Content = [](const Layer &In, PartId Id) {
    const Part &P = In.Parts[Id];
    return std::tuple(P.Definitions, P.Detail, bool{P.IsDefined},
                      bool{P.ForeignDefines}, In.MoreCopies.lookup(Id));
  };
  for (auto [Id, Own] : llvm::enumerate(Now.Parts))
    if (auto Old = Unmatched.find(Own.Key);
        Old != Unmatched.end() &&
        Content(Before, Old->second) == Content(Now, Id))
      Unmatched.erase(Old);
    else
      Keys.push_back(Own.Key);
  llvm::append_range(Keys, llvm::make_first_range(Unmatched));
  return Keys;
}

std::vector<Hash> Graphs::differences(const Layer &Before, const Layer &Now) {
  if (&Before == &Now)
    return {};
  auto Compare = [&] { return compareParts(Before, Now); };
  return Now.Fingerprint
             ? Differences.get({Before.Fingerprint, Now.Fingerprint}, Compare)
             : Compare();
}

} // namespace tia
