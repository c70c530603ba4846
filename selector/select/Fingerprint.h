// A test's fingerprint is a hash of all that is known before it runs: the code
// that it reaches, foreign objects, compile and link options, the compiler, the
// global and declared files, the declared binaries, and its entry.
//
// It is a sum of leaves, so it depends on no order. It comes from one snapshot
// alone, and holds neither the checkout's path nor a time. The files and
// programs that a test only may use are no leaves; Escapes says that there are
// some.
#ifndef TIA_SELECTOR_SELECT_FINGERPRINT_H
#define TIA_SELECTOR_SELECT_FINGERPRINT_H

#include "selector/graph/GraphCache.h"
#include "selector/select/Leaves.h"

namespace tia {

struct Fingerprint {
  /// Whether equal values prove that the test is as it was.
  bool isTrusted() const { return IsHashable && IsComplete; }
  /// Whether two states of one program may give different results, as far as
  /// their leaves show.
  bool differsFrom(const Fingerprint &Other) const {
    return Value != Other.Value || !IsHashable || !Other.IsHashable;
  }

  Digest Value;
  /// False if it reaches code that the plugin could not hash.
  bool IsHashable = true;
  /// False if a program has a Problem, or if tia cannot see how it is linked.
  bool IsComplete = true;
  /// What it may use beyond its leaves. A script may use anything.
  EscapeSet Escapes;
};

/// The patterns that `depends:` gives the test.
std::vector<const Glob *> declaredFor(const TestCase &Test,
                                      const Settings &Config);
/// Whether `depends:` says which binaries the test uses: it names one, or it
/// has `files: []`.
bool declaresBinaries(const TestCase &Test, const Snapshot &State,
                      const Settings &Config, const Layout &Places);

/// The fingerprints in one snapshot. Several threads may use it at once.
class Fingerprinter {
public:
  /// A baseline has no entries, so those of Present say how tests are judged.
  Fingerprinter(const Snapshot &State, GraphCache &Graphs,
                const Snapshot *Present = nullptr)
      : State(State), Present(Present ? *Present : State), Graphs(Graphs) {}

  /// By the position in Program::Tests.
  std::vector<Fingerprint> ofTests(const Program &Subject);
  /// For a program that a test starts, or a module that it loads: all that
  /// start-up, `main` and the exports reach. Declared binaries do not count.
  const Fingerprint &ofProgram(const Program &Subject);

  // For a caller that has the graph. It is null for a script.
  std::vector<Fingerprint> ofTests(const Program &Subject,
                                   const ProgramGraph *Code);
  /// Like ofProgram, but from any node.
  Fingerprint ofNode(const Program &Subject, const ProgramGraph &Code,
                     NodeId Root);
  /// Tests are at most Walk::Width positions in Program::Tests, and bit N of a
  /// leaf is Tests[N].
  std::vector<Leaf> leavesOf(const Program &Subject, const ProgramGraph *Code,
                             ArrayRef<size_t> Tests);

private:
  class Collector;

  /// Key is that of the pattern's node.
  ArrayRef<Leaf> declaredFiles(Hash Key, const Glob &Pattern);
  ArrayRef<Leaf> declaredBinaries(Hash Key, const Glob &Pattern);

  const Snapshot &State, &Present;
  GraphCache &Graphs;
  std::once_flag HasGlobalFiles;
  std::vector<Leaf> GlobalFiles;
  OnceEach<Hash, std::vector<Leaf>> DeclaredFiles, DeclaredBinaries;
  OnceEach<const Program *, Fingerprint> Programs;
};

/// Those that made the records of a program, sorted.
Strings compilersOf(const Program &Subject);

} // namespace tia

#endif
