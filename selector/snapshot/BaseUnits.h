// Decides which units of each binary must be parsed as they were at the base.
#ifndef TIA_SELECTOR_SNAPSHOT_BASEUNITS_H
#define TIA_SELECTOR_SNAPSHOT_BASEUNITS_H

#include "selector/snapshot/BaseFiles.h"
#include "selector/snapshot/BaseRecords.h"
#include "selector/snapshot/Relink.h"

namespace tia {

struct BinaryPlan {
  const Binary *Linked = nullptr;
  std::vector<PartChange> Parts;
  /// For each part, its key in UnitPlan::Units, or empty.
  Strings Objects;
  bool HasOtherLink = false;
  /// Why its state at the base is unknown, with the remedy. Else empty.
  std::string Problem;
};

struct UnitPlan {
  std::vector<BinaryPlan> Binaries;
  /// By object file.
  std::map<std::string, UnitToParse> Units;
};

Expected<UnitPlan> planUnits(const BaseFiles &Files, const CurrentBuild &Build,
                             const FileClassifier &Classes);

} // namespace tia

#endif
