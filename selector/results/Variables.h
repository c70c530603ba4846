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

#include "indexer/platform/Build.h"
#include "indexer/systems/Entries.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringMap.h"

namespace tia {

using Environment = std::map<std::string, std::string>;
/// Each setting is NAME=VALUE. The first of a name counts, as for `getenv`.
Environment environmentOf(const Strings &Settings);
Environment ownEnvironment();

/// The variables that entries inherit. Each set has a bit for each of them.
class Variables {
public:
  explicit Variables(Environment Values) { assign(std::move(Values)); }
  /// What is known about files and programs lasts while the names do.
  void assign(Environment New);

  /// Those of the loader, the allocator, the sanitizers, the frameworks, the
  /// locale and the time zone, which are read where nobody sees.
  llvm::BitVector alwaysRead() const;
  /// Those that shells and interpreters know, and that differ from one terminal
  /// or container to the next. They count only where the project names them.
  llvm::BitVector ofSession() const;

  llvm::BitVector namedIn(StringRef Text) const;
  /// In the constants of an ELF file, or anywhere in a small file.
  const llvm::BitVector &namedInFile(const std::string &Path);
  /// An optimiser turns short strings into instructions, so a file may lack
  /// them.
  const llvm::BitVector &namedInLiterals(const Binary &Code);

  /// A one-way hash of the variable's value in each of these entries. Nothing
  /// if it has none in any.
  std::optional<Hash> hashOf(const std::string &Name,
                             ArrayRef<const Entry *> Entries,
                             const Workspace &Paths) const;

  /// Sorted.
  Strings Names;

private:
  llvm::BitVector matching(ArrayRef<StringRef> Patterns) const;
  llvm::BitVector scanFile(StringRef Path) const;

  Environment Values;
  /// By the path and the stamp.
  std::map<std::pair<std::string, Hash>, llvm::BitVector> ByFile;
  std::map<const Binary *, llvm::BitVector> ByBinary;
  /// By each name and each of its parts, positions in Names.
  llvm::StringMap<std::vector<unsigned>> ByWord;
};

} // namespace tia

#endif
