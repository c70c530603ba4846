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

Hash Graphs::fingerprint(const Binary &Code) {
  auto [Known, IsNew] = Fingerprints.try_emplace(&Code);
  if (IsNew)
    Known->second = fingerprintOf(Code);
  return Known->second;
}

std::shared_ptr<const Layer> Graphs::layer(const Binary &Code) {
  std::weak_ptr<const Layer> &Known = Layers[fingerprint(Code)];
  std::shared_ptr<const Layer> Shared = Known.lock();
  if (Shared)
    return Shared;
  Layer Made = layerOf(Code, Around);
  Made.Fingerprint = fingerprint(Code);
  Known = Shared = Keys.adopt(std::move(Made));
  if (Code.Kind == BinaryKind::SharedLibrary)
    Libraries.push_back(Shared);
  return Shared;
}

Graph Graphs::of(const Program &Subject, const Snapshot &State,
                 StartUpView View) {
  Graph Code(Keys);
  std::vector<std::shared_ptr<const Layer>> Lower;
  size_t Parts = 0;
  for (const auto &B : Subject.Binaries)
    Parts += Lower.emplace_back(layer(*B))->Parts.size();
  // With room for the program's own layers.
  Code.reserve(Parts + Parts / 8);
  for (auto &Next : Lower)
    Code.push(std::move(Next));
  addProgramLayers(Code, Keys, Subject, State, Around.Config, View);
  return Code;
}

bool Graphs::haveSameCode(const Program &A, const Program &B) {
  return A.Framework == B.Framework &&
         llvm::equal(A.Binaries, B.Binaries, [&](const auto &X, const auto &Y) {
           return fingerprint(*X) == fingerprint(*Y);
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
