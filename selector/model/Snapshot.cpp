#include "selector/model/Snapshot.h"
#include "llvm/ADT/SetVector.h"

namespace tia {

const Program *Snapshot::find(StringRef Path) const {
  auto Found = llvm::partition_point(
      Programs, [&](const Program &P) { return P.Path < Path; });
  return Found != Programs.end() && Found->Path == Path ? &*Found : nullptr;
}

std::vector<const Binary *> binariesOf(const Snapshot &State) {
  llvm::SetVector<const Binary *, std::vector<const Binary *>> Binaries;
  for (const Program &P : State.Programs)
    for (const auto &B : P.Binaries)
      Binaries.insert(B.get());
  return Binaries.takeVector();
}

std::vector<const Record *> unitsOf(const Snapshot &State) {
  llvm::SetVector<const Record *, std::vector<const Record *>> Units;
  for (const Binary *B : binariesOf(State))
    for (const auto &Unit : B->Units)
      Units.insert(Unit.get());
  return Units.takeVector();
}

} // namespace tia
