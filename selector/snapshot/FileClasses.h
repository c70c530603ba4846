// Sorts changed files by what they can select.
#ifndef TIA_SELECTOR_SNAPSHOT_FILECLASSES_H
#define TIA_SELECTOR_SNAPSHOT_FILECLASSES_H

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

/// The last component of each path that some texts might hold. It keeps hashes,
/// since a name too many only selects more.
class NamedFiles {
public:
  void addNamesIn(StringRef Text);
  void add(StringRef Name) { Hashes.insert(hashOf(Name) >> 1); }
  bool contains(StringRef Name) const {
    return Hashes.contains(hashOf(Name) >> 1);
  }

private:
  llvm::DenseSet<Hash> Hashes;
};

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
  bool isNamed(StringRef Path) const;
  bool isInNamedFolder(StringRef Path) const;
  bool countsAsChange(const ClassifiedFile &Loose, Hash Content,
                      bool ScriptChanged) const;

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
};

/// The globs of all markers and of `depends:`.
std::vector<Glob> declaredFiles(const Snapshot &State, const Settings &Config);

} // namespace tia

#endif
