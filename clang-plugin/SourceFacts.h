// What the AST knows and the IR does not. The AST is gone when the IR pass
// runs, so these are plain values, found by mangled name.
#ifndef TIA_CLANG_PLUGIN_SOURCEFACTS_H
#define TIA_CLANG_PLUGIN_SOURCEFACTS_H

#include "indexer/record/Record.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace llvm {
class Function;
} // namespace llvm

namespace tia {

/// The functions that a unit defines, with their places in its record.
using Bodies = std::vector<std::pair<const llvm::Function *, SymbolIndex>>;

struct Position {
  /// An index into Record::Files.
  uint32_t File = 0;
  uint32_t Line = 0;
};

/// The facts about all definitions that share one factKey.
struct DefinitionFacts {
  std::vector<std::pair<MarkerKind, std::string>> Markers;
  /// One of the definitions lacks TIA_COMPOSITION_ROOT.
  bool HasOrdinaryBody = false;
  /// Values of `__LINE__` in the body that no other literal there shares.
  std::set<uint64_t> Lines;
};

struct SourceFacts {
  /// By exact name, and also by factKey.
  llvm::StringMap<Position> Positions;
  /// By factKey.
  llvm::StringMap<DefinitionFacts> Definitions;
  /// By the factKey of a test framework's function: the arguments that are
  /// always line numbers when it is called with them.
  llvm::StringMap<std::set<uint64_t>> AssertionLines;
  /// Assertions' own text, where a macro has put its position into it. Each
  /// leads to that text without the file's name.
  llvm::StringMap<std::string> AssertionTexts;
  /// The vtables that neither a runtime nor a test framework can call through.
  llvm::StringSet<> ClosedTables;
};

/// A mangled name without the parts that only code generation can know: the
/// numbers of unnamed types, and suffixes such as `.avx2`.
std::string factKey(StringRef Mangled);

} // namespace tia

#endif
