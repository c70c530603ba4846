// Makes a baseline from version control alone.
//
// It starts as a copy of the present. The units that a change can reach are
// then extracted again from the base's text, and put in their place. Where that
// is impossible, the binary gets a Problem, and its tests all run.
#ifndef TIA_SELECTOR_SNAPSHOT_REVISIONBASELINE_H
#define TIA_SELECTOR_SNAPSHOT_REVISIONBASELINE_H

#include "indexer/scan/BinaryReader.h"
#include "indexer/scan/Extraction.h"
#include "selector/snapshot/Baseline.h"
#include "selector/snapshot/FileClasses.h"
#include "selector/snapshot/Revision.h"

namespace tia {

/// The surveyed build.
struct PresentBuild {
  const Snapshot &Now;
  const Settings &Config;
  const Layout &Places;
  Workspace &Paths;
  BuildRules &Rules;
  BinaryReader &Reader;
  /// CTest's -C.
  std::string BuildConfig;
  ExtractionOptions Extraction;
  /// Otherwise only the files are as at the base.
  bool RewindsCode = true;
};

/// Fails only for a revision that must be mistyped.
Expected<Baseline> revisionBaseline(const BaseRequest &Request,
                                    const PresentBuild &Build);

} // namespace tia

#endif
