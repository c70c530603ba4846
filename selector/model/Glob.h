// Patterns for paths and for names.
#ifndef TIA_SELECTOR_MODEL_GLOB_H
#define TIA_SELECTOR_MODEL_GLOB_H

#include "support/Basics.h"
#include "llvm/Support/GlobPattern.h"
#include <memory>

namespace tia {

class Glob {
public:
  /// `*` matches anything.
  static Expected<Glob> forNames(StringRef Text);
  /// Only `**` crosses folders. A last part without wildcards may be a folder,
  /// and then matches all below it.
  static Expected<Glob> forPaths(StringRef Text);
  /// The same for a path in which no character is special.
  static Expected<Glob> forFile(StringRef Path);

  bool matches(StringRef Subject) const;
  /// As the user wrote it.
  const std::string &text() const { return *Text; }
  /// The part of a path glob before any wildcard. May be empty.
  const std::string &fixedPart() const { return Fixed; }

private:
  static Expected<Glob> create(StringRef Text, bool IsPath, bool IsLiteral);

  /// GlobPattern points into the text that it was made from.
  std::shared_ptr<const std::string> Text;
  std::string Fixed;
  bool IsPath = false;
  bool IsFixed = false;
  /// One for each part of a path, and nothing for `**`.
  std::vector<std::optional<llvm::GlobPattern>> Parts;
};

} // namespace tia

#endif
