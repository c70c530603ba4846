// The ways in which code reaches things that it does not mention.
#ifndef TIA_SELECTOR_GRAPH_ESCAPES_H
#define TIA_SELECTOR_GRAPH_ESCAPES_H

#include "indexer/record/Record.h"
#include <optional>

namespace tia {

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

/// The C, C++ and sanitizer runtimes, judged by a foreign object's name. They
/// are part of every test, but what they import is no escape.
bool isRuntimeLibrary(StringRef Name);

/// A test framework's library, source or header, judged by name. The files that
/// it opens and the death tests that it starts are no escapes either.
bool isFrameworkFile(StringRef Path);
bool isFrameworkCode(const Symbol &Definition, const Record &Unit);

/// Code that the back end or a runtime calls although no IR mentions it.
bool isCalledImplicitly(StringRef Symbol);

} // namespace tia

#endif
