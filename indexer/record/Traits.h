// What a symbol's name says about it. The plugin records the answers as it does
// the edges, so a change here reaches a unit when that is next compiled. If
// older records would be unsafe without it, raise CurrentHashVersion.
#ifndef TIA_INDEXER_RECORD_TRAITS_H
#define TIA_INDEXER_RECORD_TRAITS_H

#include "support/Basics.h"
#include <optional>

namespace tia {

/// The ways in which code reaches things that it does not mention.
enum class Escape : uint8_t {
  /// Opens, probes or lists files.
  Files,
  /// Starts programs.
  Programs,
  /// `dlopen`.
  Modules,
  /// `dlsym`.
  Exports,
  Last = Exports
};

/// What a call to this function of the C or C++ runtime can do.
std::optional<Escape> escapeThrough(StringRef Symbol);

enum class Trait : uint16_t {
  Mangled = 1 << 3,
  InStd = 1 << 4,
  /// In a namespace of a test framework.
  InFramework = 1 << 5,
  /// If a runtime defines it, it has no effect beyond its arguments and the
  /// heap, unless it ends the process.
  Harmless = 1 << 6,
  TestBody = 1 << 7,
  /// How GoogleTest tells fixtures apart.
  TypeId = 1 << 8,
  /// The back end or a runtime calls it, although no IR mentions it.
  CalledImplicitly = 1 << 9,
  /// Of a variable that is initialised once.
  Guard = 1 << 10,
  VariableInitializer = 1 << 11,
  Syscall = 1 << 12
};

struct Traits {
  bool has(Trait One) const { return Bits & static_cast<uint16_t>(One); }
  std::optional<Escape> escape() const;

  /// The lowest three hold an Escape, counted from 1.
  uint16_t Bits = 0;
};

Traits traitsOf(StringRef Name);

/// Judged by how a mangled name begins.
bool isOfStandardLibrary(StringRef Name);

bool startsWithAny(StringRef Text, std::initializer_list<StringRef> Starts);

} // namespace tia

#endif
