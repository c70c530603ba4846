// Whose calls out of the program count as escapes (indexer/record/Traits.h).
#ifndef TIA_SELECTOR_GRAPH_ESCAPES_H
#define TIA_SELECTOR_GRAPH_ESCAPES_H

#include "indexer/platform/Build.h"

namespace tia {

/// The C, C++ and sanitizer runtimes, judged by a foreign object's name. They
/// are part of every test, but what they import is no escape.
bool isRuntimeLibrary(StringRef Name);

/// A test framework's library, source or header, judged by name. The files that
/// it opens and the death tests that it starts are no escapes either.
bool isFrameworkFile(StringRef Path);
bool isFrameworkCode(const Symbol &Definition, const Record &Unit);
bool isFrameworkCode(Traits Named, uint32_t Line, StringRef File);

/// A shared library of the system, or a known one, without records. It has two
/// nodes: one that can escape, and one for its content alone. What its
/// initialisers do by themselves is taken not to concern the project's files.
bool isInstalledLibrary(const Binary &Code, const ForeignObject &Object);
constexpr Hash ScopeOfContent = 1;

/// Libraries that import every kind of escape, and use few for their callers.
enum class KnownLibrary : uint8_t { None, Qt, Criterion };
KnownLibrary knownLibrary(StringRef Path);
/// Whether this function of Qt Core may start a program or load a module.
bool leavesThroughQt(StringRef Symbol);

/// Whether it may call a virtual method of the project.
bool canCallSlots(const ForeignObject &Object);

/// Whether what this object imports counts as an escape.
bool canEscape(const ForeignObject &Object);

/// What a call does, where records do not note it.
enum class CallEffect : uint8_t {
  None,
  /// A framework opens a file for its caller, as for a golden file.
  OpensFile,
  /// It prints the caller's line number.
  ReportsLine,
  /// It lets the caller read what the program prints as an error.
  CapturesErrors
};
/// By the hash of the callee's name.
CallEffect effectOfCall(Hash Callee);

struct EscapeSet {
  void add(std::optional<Escape> Kind) {
    Bits |= Kind ? 1 << static_cast<int>(*Kind) : 0;
  }
  bool has(Escape Kind) const { return Bits >> static_cast<int>(Kind) & 1; }
  bool leadsToBinaries() const {
    return has(Escape::Programs) || has(Escape::Modules);
  }

  uint8_t Bits = 0;
};

/// At least those that its subgraph can lead to, apart from Escape::Files.
EscapeSet possibleEscapes(const Binary &Code);

} // namespace tia

#endif
