// Sorts changed files by what they can select.
#ifndef TIA_SELECTOR_SNAPSHOT_FILECLASSES_H
#define TIA_SELECTOR_SNAPSHOT_FILECLASSES_H

#include "indexer/scan/NamedFiles.h"
#include "selector/model/ClassifiedFile.h"
#include "selector/model/Layout.h"
#include "selector/model/Settings.h"
#include "selector/model/Snapshot.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

namespace tia {

/// FileDetail::None unless a change to the file selects all tests.
FileDetail whyGlobal(StringRef Path, const Settings &Config,
                     const Layout &Places);

/// Adds what the string literals of the project's own code may name.
void addLiteralNames(const Record &Unit, NamedFiles &Names);
/// By any literal, or by the command or environment of any test. It needs
/// Program::EntryWords.
NamedFiles namesIn(const Snapshot &State);

class FileClassifier {
public:
  /// Base may be Current itself.
  FileClassifier(const Snapshot &Base, const Snapshot &Current,
                 const Settings &Config, const Layout &Places);

  ClassifiedFile classify(StringRef Path) const;
  /// Sorted by path.
  std::vector<ClassifiedFile> changes() const;

private:
  void learn(const Snapshot &State);
  ClassifiedFile classifyByPath(StringRef Path) const;

  const Snapshot &Base;
  const Snapshot &Current;
  const Settings &Config;
  const Layout &Places;
  llvm::DenseSet<const Record *> Learned;
  llvm::StringSet<> CompileInputs;
  llvm::StringSet<> Scripts;
  /// From string literals and test commands.
  NamedFiles Names;
  std::vector<Glob> Declared;
  /// The files behind links to folders, with their real paths.
  llvm::StringMap<std::string> Links;
};

/// The globs of all markers and of `depends:`.
std::vector<Glob> declaredFiles(const Snapshot &State, const Settings &Config);

} // namespace tia

#endif
