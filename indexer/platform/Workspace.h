// Where the sources and the build are, and how paths are spelled.
//
// A portable path is relative to the root (`src/a.cpp`, or `../data/a.txt`
// elsewhere in the repository), starts with `<build>/`, or is absolute.
#ifndef TIA_INDEXER_PLATFORM_WORKSPACE_H
#define TIA_INDEXER_PLATFORM_WORKSPACE_H

#include "indexer/platform/Bazel.h"
#include "support/OnceEach.h"
#include "llvm/ADT/StringMap.h"

namespace tia {

constexpr llvm::StringLiteral BuildPrefix = "<build>";

class Workspace {
public:
  /// Either may be empty, and is then looked for from the current directory.
  static Expected<Workspace> find(StringRef BuildDirectory, StringRef Root);

  /// Resolves symbolic links in all but the last component. Several threads
  /// may call it at once.
  std::string canonical(StringRef Directory, StringRef Path);
  /// Takes a canonical path.
  std::string portable(StringRef Path) const;
  std::string absolute(StringRef Portable) const;
  /// For people: relative to the current directory if it lies below that.
  std::string display(StringRef Portable) const;

  /// Takes the checkout's own path out of a string literal or an option.
  std::string portableText(StringRef Text) const;
  /// Notes that the build reaches a file by Spelled, perhaps through a link.
  void learnSpelling(StringRef Spelled, StringRef Portable);

  /// Empty if there is no such entry, or no CMake.
  StringRef cmakeVariable(StringRef Name) const;

  // All three are real paths.
  std::string BuildDirectory;
  std::string Root;
  /// The top of the git repository that tracks Root, or else Root.
  std::string Top;
  bool UsesGit = false;
  std::optional<BazelLayout> Bazel;

private:
  void addSpelling(StringRef Spelled, StringRef Placeholder);

  std::string Current;
  llvm::StringMap<std::string> CMakeCache;
  /// Copies share them.
  std::shared_ptr<OnceEach<std::string, std::string>> RealDirectories =
      std::make_shared<OnceEach<std::string, std::string>>();
  /// With their placeholders, longest first.
  std::vector<std::pair<std::string, std::string>> Spellings;
};

} // namespace tia

#endif
