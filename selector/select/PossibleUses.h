// What selects a test although its fingerprint may be the same: a changed file,
// binary or inline copy that it may use.
#ifndef TIA_SELECTOR_SELECT_POSSIBLEUSES_H
#define TIA_SELECTOR_SELECT_POSSIBLEUSES_H

#include "selector/select/Changes.h"
#include "selector/select/GraphDiff.h"
#include "llvm/ADT/StringMap.h"

namespace tia {

/// The code that counts as changed whatever the fingerprints say.
ChangedNodes suspectCode(const Changes &Delta, const ProgramGraph &Code,
                         const GraphDiff &Diff);

/// Adds the escapes and the declarations through which a change can be used.
void addSuspectUses(Changes &Delta, const ProgramPair &Pair,
                    ChangedNodes &Suspects);
/// Whether that might add any for a program without markers. It needs no graph.
bool mayUseChanges(Changes &Delta, const Program &Subject);

/// Which of Tests lead to one of Suspects. They are positions in
/// Program::Tests.
std::vector<bool> reachSuspects(const ProgramGraph &Code,
                                ArrayRef<size_t> Tests,
                                const ChangedNodes &Suspects);

/// A changed file that the test's command or environment names, or that the
/// program hands to a runtime. A sanitizer or a framework reads such a file,
/// though the test itself reaches no call that opens one.
class GivenFiles {
public:
  GivenFiles(const Changes &Delta, const Program &Subject);
  std::optional<Reason> changedFor(const TestCase &Test) const;

private:
  const ClassifiedFile *namedBy(StringRef Word) const;

  const Program &Subject;
  /// The changes by their own names, and by those of their folders.
  llvm::StringMap<const ClassifiedFile *> ByName, ByFolder;
  const ClassifiedFile *ForAll = nullptr;
};

/// The decision about a script, which has no code that tia can see.
Reason reasonForScript(Changes &Delta, const Program &Owner,
                       const TestCase &Test);

} // namespace tia

#endif
