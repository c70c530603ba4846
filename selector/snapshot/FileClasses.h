// Sorts changed files by what they can select. A file may be in several
// classes, and they add up.
#ifndef TIA_SELECTOR_SNAPSHOT_FILECLASSES_H
#define TIA_SELECTOR_SNAPSHOT_FILECLASSES_H

#include "selector/graph/BinaryLayer.h"
#include "selector/model/Settings.h"
#include "selector/model/Snapshot.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include <array>

namespace tia {

enum class FileClass : uint8_t {
  /// Selects all tests.
  Global,
  /// Selects by hashes.
  CompileInput,
  /// Selects the tests that declare it.
  Declared,
  /// Selects by its effect on the build, and scripts.
  BuildScript,
  /// Selects the tests that can open files.
  Data,
  /// Selects the tests that run a script or another program.
  Inert,
  Ignored
};

StringRef nameOf(FileClass Class);
/// What a change to such a file selects.
StringRef effectOf(FileClass Class);

enum class Edit : uint8_t { None, Added, Changed, Removed };
StringRef nameOf(Edit What);

struct ClassifiedFile {
  std::string Path;
  Edit What = Edit::None;
  /// Never empty.
  std::vector<FileClass> Classes;
  /// Why it is global, inert, or data against appearances. May be empty.
  std::string Detail;

  bool is(FileClass Class) const { return llvm::is_contained(Classes, Class); }
};

/// Where a snapshot's files are, beyond what it says itself.
struct Layout {
  /// The build directory as seen from the root, for example "build".
  std::string BuildPath;
  /// Portable paths of the files and folders of the running CI job.
  Strings Workflow;

  /// The baseline was not built, so it cannot show what these do: presets,
  /// package manifests, and this toolchain file.
  bool IsFromRevision = false;
  std::string Toolchain;
  /// The portable path of the trace map in use.
  std::string Traces;

  bool isTraceMap(StringRef Path) const;

  /// A glob may spell a file of the build either way.
  bool matches(const Glob &Files, StringRef Path) const;
};

/// It refers to all three.
Surroundings surroundingsOf(const Snapshot &Now, const Settings &Config,
                            const Layout &Places);

/// The last component of each path that some texts might hold. It keeps hashes,
/// since a name too many only selects more.
class NamedFiles {
public:
  void addNamesIn(StringRef Text);
  void add(StringRef Name);
  bool contains(StringRef Name) const;

private:
  /// Far more names are added than asked for, so lists are quicker than a set.
  std::array<std::vector<Hash>, 256> ByLastByte;
};

class FileClassifier {
public:
  /// Before may be Now itself.
  FileClassifier(const Snapshot &Before, const Snapshot &Now,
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

  const Snapshot &Before;
  const Snapshot &Now;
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
