// Keeps layers in a folder from one command to the next. An edit leaves most
// binaries as they were, and reading a layer is several times quicker than
// making it. It is a cache: whatever goes wrong, the layer is made again.
#ifndef TIA_SELECTOR_GRAPH_LAYERSTORE_H
#define TIA_SELECTOR_GRAPH_LAYERSTORE_H

#include "selector/graph/BinaryLayer.h"
#include "selector/model/Snapshot.h"
#include "llvm/ADT/StringSet.h"
#include <mutex>

namespace tia {

/// Several threads may use it at once.
class LayerStore {
public:
  /// Release differs between any two builds of tia.
  LayerStore(std::string Folder, Hash Release, const Snapshot &Now);

  struct Request {
    const Binary &Code;
    const Surroundings &Around;
    ExportView Exports;
    /// Of Code, with its exports if they count.
    Hash Fingerprint;
  };
  /// Gives what layerOf would.
  Layer get(const Request &Wanted);
  /// Makes the layer only if the folder lacks it.
  void prepare(const Request &Wanted);

  /// Removes the layers of binaries that are gone. For a binary with a new
  /// layer, it also removes those that nobody has asked for.
  void prune();

private:
  Hash keyOf(const Request &Wanted) const;
  /// Counts as asking for it. Also gives whether it is the first to ask.
  std::pair<std::string, bool> claim(const Binary &Code, Hash Key);
  Layer make(const Request &Wanted, Hash Key, StringRef File);

  const std::string Folder;
  const Hash Release;
  /// A file's name is a binary's prefix and a key. These are the prefixes of
  /// the binaries that are worth keeping.
  llvm::StringSet<> Kept;
  std::mutex Mutex;
  /// Prefixes, and whole names.
  llvm::StringSet<> Renewed, Asked;
};

} // namespace tia

#endif
