// The keys under which results are stored.
#ifndef TIA_SELECTOR_SELECT_RESULTKEYS_H
#define TIA_SELECTOR_SELECT_RESULTKEYS_H

#include "selector/select/Fingerprint.h"
#include "selector/select/TracedCode.h"

namespace tia {

struct ResultKey {
  /// The test's fingerprint, and the commands of its prerequisites. What those
  /// run and read is among the test's inputs. Where tia cannot see how a binary
  /// is linked, as under plain Make, it also covers that binary's bytes.
  Digest Value;
  /// The part of Value that is not the test's own fingerprint.
  Digest OfPrerequisites;
  Fingerprint Print;
  /// Whether an equal Value proves that the test's code is as it was.
  bool IsTrusted = false;
};

/// For each program, by the position in Program::Tests.
std::vector<std::vector<ResultKey>> resultKeys(const Snapshot &Current,
                                               Fingerprinter &Prints);

/// Decodes Result::Entered.
std::vector<FunctionSet> enteredSets(StringRef Entered);

/// Keys that cover only the functions that a run has entered, in place of all
/// that its test can reach. The view is of one program, which is no script.
class TracedKeys {
public:
  TracedKeys(const Program &Subject, ArrayRef<ResultKey> Keys,
             const Snapshot &Current, GraphCache &Graphs, Fingerprinter &Prints)
      : Subject(Subject), Keys(Keys), Prints(Prints),
        Code(Graphs.graphOf(Subject, Current, finestView(Subject))),
        Traced(Code) {}

  // Tests are at most Walk::Width positions in Program::Tests.
  /// As in Result::Entered.
  Strings enteredIn(ArrayRef<size_t> Tests,
                    ArrayRef<const ProbesByUnit *> Runs);
  /// Nothing for a run that has used code that cannot be hashed.
  std::vector<std::optional<Digest>> of(ArrayRef<size_t> Tests,
                                        ArrayRef<StringRef> Entered);

private:
  std::vector<NodeId> rootsOf(ArrayRef<size_t> Tests) const;

  const Program &Subject;
  ArrayRef<ResultKey> Keys;
  Fingerprinter &Prints;
  ProgramGraph Code;
  TracedCode Traced;
  /// TracedCode knows them by their addresses.
  std::set<FunctionSet> Sets;
};

} // namespace tia

#endif
