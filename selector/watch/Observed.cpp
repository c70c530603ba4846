#include "selector/watch/Observed.h"

namespace tia {

void Observed::add(Observed More) {
  for (const auto &[Path, State] : More.Paths)
    if (PathState &Own = Paths.try_emplace(Path, State).first->second;
        Own == PathState::Output)
      Own = State;
  Listed.merge(More.Listed);
  Started.merge(More.Started);
  Restarted.merge(More.Restarted);
  for (const auto &[Unit, Probes] : More.Units)
    addProbes(Unit, Probes);
  if (Gap.empty())
    Gap = std::move(More.Gap);
}

void Observed::addProbes(Hash Unit, ArrayRef<Probe> More) {
  std::vector<Probe> &Own = Units[Unit];
  Own.resize(std::max(Own.size(), More.size()));
  for (size_t I = 0; I < More.size(); ++I)
    Own[I] = std::max(Own[I], More[I]);
}

} // namespace tia
