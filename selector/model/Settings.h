// The content of `.tia.yaml`.
#ifndef TIA_SELECTOR_MODEL_SETTINGS_H
#define TIA_SELECTOR_MODEL_SETTINGS_H

#include "selector/model/Glob.h"

namespace tia {

constexpr llvm::StringLiteral SettingsFile = ".tia.yaml";
constexpr size_t MaxSettingsSize = size_t{1} << 20;

struct Pattern : Glob {
  unsigned Line = 0;
};
using Patterns = std::vector<Pattern>;

bool anyMatches(const Patterns &List, StringRef Subject);

struct Dependency {
  Patterns Tests;
  Patterns Files;
};

enum class LineNumbers : uint8_t {
  /// Those given to `assert` and to test frameworks are no change.
  Assertions,
  /// None is a change.
  Ignore,
  /// All are changes.
  Strict
};

struct DeadCodeSettings {
  /// Headers that code outside the build may use, besides the installed ones.
  Patterns PublicHeaders;
  /// Names that are roots.
  Patterns Keep;
  /// Files in which nothing is reported.
  Patterns Exclude;
};

struct Settings {
  std::string Base;
  /// The address of a shared store.
  std::string Remote;
  Patterns Global;
  Patterns Ignore;
  Patterns AlwaysRun;
  std::vector<Dependency> Depends;
  Patterns CompositionRoots;
  Patterns IgnoreSymbols;
  LineNumbers Lines = LineNumbers::Assertions;
  DeadCodeSettings DeadCode;
};

/// Errors start with `File:line:`.
Expected<Settings> parseSettings(StringRef Text, StringRef File);

/// The defaults, if there is no such file.
Expected<Settings> loadSettings(StringRef Path);

} // namespace tia

#endif
