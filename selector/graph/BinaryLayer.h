// Turns the code of one binary into a layer.
#ifndef TIA_SELECTOR_GRAPH_BINARYLAYER_H
#define TIA_SELECTOR_GRAPH_BINARYLAYER_H

#include "indexer/platform/Build.h"
#include "selector/graph/Layer.h"
#include "selector/model/Settings.h"
#include <functional>

namespace tia {

/// What a layer depends on besides its binary.
struct Surroundings {
  const Settings &Config;
  /// Whether a declaration matches a binary of the build.
  std::function<bool(const Glob &)> NamesBinary;
};

/// Exports matter only to a program that can look a symbol up, and a library
/// may have very many.
enum class ExportView : uint8_t { None, All };

/// The layer points into Code and into the settings.
Layer layerOf(const Binary &Code, const Surroundings &Around,
              ExportView Exports);

/// Equal for binaries that give equal layers, exports aside.
Hash fingerprintOf(const Binary &Code);
/// Equal for surroundings in which Code gives equal layers.
Hash fingerprintOf(const Surroundings &Around, const Binary &Code);

} // namespace tia

#endif
