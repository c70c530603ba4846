// What `-fplugin-arg-tia-trace` adds to a program, and how tia reads it.
//
// Each unit has one block of whole pages in the section `tia_probes`, with a
// byte for each of its record's symbols. A function sets its byte on entry.
//
// When a binary is loaded, it tries to open ProbeRequest. Normally that fails,
// and nothing more happens. Under `tia trace` it gets an empty file, writes the
// section into it and maps it back over the section. From then on tia sees each
// byte, whatever threads, `fork`, `dlclose` or `_exit` do.
#ifndef TIA_INDEXER_RECORD_PROBES_H
#define TIA_INDEXER_RECORD_PROBES_H

#include "support/Basics.h"
#include <map>

namespace tia {

constexpr llvm::StringLiteral ProbeSection = "tia_probes";
/// It ends with the version of the layout, and can never exist.
constexpr llvm::StringLiteral ProbeRequest = "/dev/null/tia-probes-1";

enum class Probe : uint8_t { Missing, Waiting, Entered };

/// By Record::Key, the probes of each unit that was loaded.
using ProbesByUnit = std::map<Hash, std::vector<Probe>>;

/// The start of a block. The bytes of the symbols follow it.
struct ProbeHeader {
  /// As in Record::Key.
  Hash Unit = 0;
  /// Of the whole block.
  uint32_t Size = 0;
  /// Set in a binary's first block once the mapping has succeeded.
  uint32_t IsShared = 0;
};

} // namespace tia

#endif
