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

/// Stands for the name of a case in a DeclaredRunner.
constexpr llvm::StringLiteral CaseName = "{name}";

/// How to list and run the cases of a program with a home-made runner.
struct DeclaredRunner {
  Patterns Programs;
  /// Arguments. Those of Run hold CaseName.
  Strings List, Run;
  /// The function of a case. It holds CaseName.
  std::string Function;
  /// The exit status of a case that skips. 0 for none.
  uint32_t SkipStatus = 0;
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
  std::vector<DeclaredRunner> Runners;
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
