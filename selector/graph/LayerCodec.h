// A binary's layer as bytes. Its large arrays are stored as they lie in memory,
// so only the program that wrote them can read them.
#ifndef TIA_SELECTOR_GRAPH_LAYERCODEC_H
#define TIA_SELECTOR_GRAPH_LAYERCODEC_H

#include "indexer/platform/Build.h"
#include "selector/graph/Layer.h"
#include "support/Files.h"

namespace tia {

/// Content comes from layerOf.
std::string encodeLayer(const Layer &Content, Hash Key);

/// Code is a binary that gives this layer, and the result points into it.
/// Nothing if File is damaged, or was made with another key.
std::optional<Layer> decodeLayer(Buffer File, Hash Key, const Binary &Code);

} // namespace tia

#endif
