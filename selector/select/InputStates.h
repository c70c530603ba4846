// Works out the states that inputs have now.
#ifndef TIA_SELECTOR_SELECT_INPUTSTATES_H
#define TIA_SELECTOR_SELECT_INPUTSTATES_H

#include "indexer/platform/Cache.h"
#include "selector/results/Variables.h"
#include "selector/select/Fingerprint.h"

namespace tia {

/// It looks at each path once, so it stands for one moment.
class InputStates {
public:
  InputStates(const Snapshot &Current, GraphCache &Graphs,
              Fingerprinter &Prints, const Workspace &Paths, Cache &Memos,
              Variables &Environment)
      : Current(Current), Graphs(Graphs), Prints(Prints), Paths(Paths),
        Memos(Memos), Environment(Environment) {}

  /// The state of a path that does not exist.
  static constexpr Hash Absent = 1;

  /// For anything but a variable.
  Hash stateOf(const Input &Own);
  /// Of a folder that holds these names.
  Hash listingState(const Input &Folder, const Strings &Names) const;
  /// Whether a path counts for nothing: `ignore:` has it, or it is a cache.
  bool isIgnored(StringRef Path) const;

  /// Those that count for a run of Test that has used these files, and are set.
  std::vector<Input> variablesOf(const Inputs &Used, const Program &Owner,
                                 const TestCase &Test);

  /// Empty if all inputs are as they were. Else it starts with one that is not.
  const std::vector<Input> &changesIn(const std::shared_ptr<const Inputs> &Used,
                                      const Program &Owner,
                                      const TestCase &Test);

private:
  Hash fileState(const Input &Own);
  const llvm::BitVector &namedBy(StringRef Path);
  const llvm::BitVector &namedBy(const Program &Code);

  const Snapshot &Current;
  GraphCache &Graphs;
  Fingerprinter &Prints;
  const Workspace &Paths;
  Cache &Memos;
  Variables &Environment;
  std::map<Input, Hash> States;
  llvm::StringMap<llvm::BitVector> ByFile;
  std::map<const Program *, llvm::BitVector> ByProgram;
  std::map<std::tuple<std::shared_ptr<const Inputs>, const Program *,
                      std::vector<uint32_t>>,
           std::vector<Input>>
      Changes;
};

} // namespace tia

#endif
