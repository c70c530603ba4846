#include "selector/graph/Graphs.h"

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
  auto [Known, IsNew] = Fingerprints.try_emplace(&Code);
  if (IsNew)
    Known->second = fingerprintOf(Code);
  return Exports == ExportView::None
             ? Known->second
             : combine(Known->second, Code.Exports.sum());
}

EscapeSet Graphs::escapesOf(const Program &Subject) {
  EscapeSet All;
  for (const auto &B : Subject.Binaries) {
    auto [Known, IsNew] = Escapes.try_emplace(B.get());
    if (IsNew)
      Known->second = possibleEscapes(*B);
    All.Bits |= Known->second.Bits;
  }
  return All;
}

ExportView Graphs::exportsFor(const Program &Subject) {
  return escapesOf(Subject).has(Escape::Exports) ? ExportView::All
                                                 : ExportView::None;
}

SharedLayer Graphs::layer(const Binary &Code, ExportView Exports) {
  Hash Fingerprint = fingerprint(Code, Exports);
  std::weak_ptr<const Layer> &Known = Layers[Fingerprint];
  SharedLayer Result = Known.lock();
  if (Result)
    return Result;
  Layer Made = layerOf(Code, Around, Exports);
  Made.Fingerprint = Fingerprint;
  Known = Result = Shared.adopt(std::move(Made));
  if (Code.Kind == BinaryKind::SharedLibrary)
    Libraries.push_back(Result);
  return Result;
}

Graph Graphs::of(const Program &Subject, const Snapshot &State,
                 StartUpView View) {
  ExportView Exports = exportsFor(Subject);
  Graph Code(Shared, llvm::to_vector(
                         llvm::map_range(Subject.Binaries, [&](const auto &B) {
                           return layer(*B, Exports);
                         })));
  addProgramLayers(Code, Subject, State, Around.Config, View);
  return Code;
}

bool Graphs::haveSameCode(const Program &A, const Program &B) {
  ExportView Exports = exportsFor(B);
  return A.Framework == B.Framework &&
         llvm::equal(A.Binaries, B.Binaries, [&](const auto &X, const auto &Y) {
           return fingerprint(*X, Exports) == fingerprint(*Y, Exports);
         });
}

ArrayRef<uint32_t> Graphs::differences(const Layer &Before, const Layer &Now) {
  auto [Known, IsNew] =
      Differences.try_emplace({Before.Fingerprint, Now.Fingerprint});
  std::vector<uint32_t> &Numbers = Known->second;
  if (!IsNew || &Before == &Now)
    return Numbers;
  llvm::DenseMap<uint32_t, PartId> Unmatched(Before.Numbers.size());
  for (auto [Id, Number] : llvm::enumerate(Before.Numbers))
    Unmatched[Number] = Id;
  auto Content = [](const Layer &In, PartId Id) {
    const Part &P = In.Parts[Id];
    return std::tuple(P.Definitions, P.Detail, bool{P.IsDefined},
                      bool{P.ForeignDefines}, In.MoreCopies.lookup(Id));
  };
  for (auto [Id, Number] : llvm::enumerate(Now.Numbers))
    if (auto Old = Unmatched.find(Number);
        Old != Unmatched.end() &&
        Content(Before, Old->second) == Content(Now, Id))
      Unmatched.erase(Old);
    else
      Numbers.push_back(Number);
  llvm::append_range(Numbers, llvm::make_first_range(Unmatched));
  return Numbers;
}

} // namespace tia
