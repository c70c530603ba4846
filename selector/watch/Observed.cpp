#include "selector/watch/Observed.h"

namespace tia {

void Observed::add(Observed More) {
  for (const auto &[Path, Later] : More.Paths) {
    PathUse &Own = Paths.try_emplace(Path, Later).first->second;
    if (Later.State == PathState::Output && !Own.isInput())
      Own.State = PathState::Output;
    if (Own.State == PathState::Present) {
      Own.IsRead |= Later.IsRead;
      Own.IsLoaded |= Later.IsLoaded;
      Own.IsWritten |= Later.IsWritten;
    }
    Own.IsLoaders &= Later.IsLoaders;
    Own.IsLeft |= Later.IsLeft;
  }
  Listed.merge(More.Listed);
  Started.merge(More.Started);
  Restarted.merge(More.Restarted);
  for (const auto &[Unit, Probes] : More.Units)
    addProbes(Unit, Probes);
  AsksAboutProcessor |= More.AsksAboutProcessor;
  if (Gap.empty())
    Gap = std::move(More.Gap);
}

bool Observed::isOutput(StringRef Path) const {
  for (; Path.size() > 1; Path = Path.rsplit('/').first)
    if (auto Known = Paths.find(Path.str());
        Known != Paths.end() && Known->second.State == PathState::Output)
      return true;
  return false;
}

void Observed::addProbes(Hash Unit, ArrayRef<Probe> More) {
  std::vector<Probe> &Own = Units[Unit];
  Own.resize(std::max(Own.size(), More.size()));
  for (size_t I = 0; I < More.size(); ++I)
    Own[I] = std::max(Own[I], More[I]);
}

} // namespace tia
