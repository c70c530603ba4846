// Parses units as they were at the base.
#ifndef TIA_SELECTOR_SNAPSHOT_BASERECORDS_H
#define TIA_SELECTOR_SNAPSHOT_BASERECORDS_H

#include "selector/snapshot/CurrentBuild.h"

namespace tia {

/// A unit that a change can reach.
struct UnitToParse {
  CompileStep BaseStep, CurrentStep;
  /// The build's record. Null if the object no longer exists.
  std::shared_ptr<const Record> Built;
  /// As in Record.
  std::string Compiler;
  /// Null unless Built is a stand-in.
  const StandIn *StoodIn = nullptr;
};

struct ParsedUnit {
  std::shared_ptr<const Record> Base;
  /// Null if the build's record can be compared with Base as it is.
  std::shared_ptr<const Record> Current;
  /// Why they cannot be used, with the remedy. Empty if they can.
  std::string Problem;
};

/// The result has the keys of Units. Overlay gives the text of the base.
std::map<std::string, ParsedUnit>
parseUnits(const std::map<std::string, UnitToParse> &Units,
           const FileOverlay &Overlay, const CurrentBuild &Build);

} // namespace tia

#endif
