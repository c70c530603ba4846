// Which environment variables a run may have asked for.
//
// No system call shows `getenv`, and an interpreter copies all variables
// anyway. But a program can only ask for a name that it has. So a variable
// counts if its name stands in a file that the run used, or a part of the name
// from which the whole is built:
//
//   getenv("APP_MODE")   getenv(("APP_" + Key).c_str())   "%s_MODE"   $APP_MODE
#ifndef TIA_SELECTOR_RESULTS_VARIABLES_H
#define TIA_SELECTOR_RESULTS_VARIABLES_H

#include "indexer/systems/Entries.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringMap.h"

namespace tia {

/// The variables of tia's own environment. Each set has a bit for each of them.
class Variables {
public:
  Variables();

  /// Those of the loader, the allocator, the sanitizers, the frameworks, the
  /// locale and the time zone, which are read where nobody sees.
  llvm::BitVector alwaysRead() const;
  /// Those that shells and interpreters know, and that differ from one terminal
  /// or container to the next. They count only where the project names them.
  llvm::BitVector ofSession() const;

  llvm::BitVector namedIn(StringRef Text) const;
  /// In the constants of an ELF file, or anywhere in a small file.
  llvm::BitVector namedInFile(StringRef Path) const;

  /// Sorted.
  Strings Names;

private:
  llvm::BitVector matching(ArrayRef<StringRef> Patterns) const;

  /// By each name and each of its parts, positions in Names.
  llvm::StringMap<std::vector<unsigned>> ByWord;
};

/// A one-way hash of the variable's value in each of these entries. Nothing if
/// it has none in any.
std::optional<Hash> hashOfVariable(const std::string &Name,
                                   ArrayRef<const Entry *> Entries,
                                   const Workspace &Paths);

} // namespace tia

#endif
