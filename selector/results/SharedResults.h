// The passes of a whole team. A program has three entries in the store:
//
//   passes     the latest few passes of each test, whatever the branch
//   state      those of one state of the program, so that a branch that has
//              rested still finds its own. States share a fixed number of keys,
//              which bounds the store.
//   withdrawn  the passes that are disproved. Only a failure writes it, so no
//              race between passes can undo it.
//
// One wave of requests reads them all.
#ifndef TIA_SELECTOR_RESULTS_SHAREDRESULTS_H
#define TIA_SELECTOR_RESULTS_SHAREDRESULTS_H

#include "selector/results/SharedEntries.h"
#include "selector/results/SharedStore.h"

namespace tia {

struct SharedProgram {
  std::string Path;
  /// Builds with other compilers or options have no use for each other's
  /// passes, and should not crowd them out.
  Hash Configuration = 0;
  /// Of the keys of all its tests.
  Digest State;
  size_t TestCount = 0;
};

class SharedResults {
public:
  /// Reads the entries of these programs. The other functions take no others.
  SharedResults(SharedStore Store, ArrayRef<SharedProgram> Programs);

  /// Those with this key or with a trace, unless they are withdrawn.
  std::vector<Result> find(const TestId &Test, Digest Key) const;
  /// Of its latest pass on any code. 0 if unknown.
  uint64_t microsecondsOf(const TestId &Test) const;
  /// As in Withdrawals.
  uint64_t withdrawnAt(const TestId &Test, Digest Key) const;
  /// A pass from this time on stands against all withdrawals that are known.
  uint64_t earliestTime(const TestId &Test, Digest Key) const;

  // These two wait for publish.
  void offer(const Result &Pass);
  void withdraw(const Result &Pass);
  /// Of one program, or of all.
  void publish(std::optional<StringRef> Only = std::nullopt);

  SharedStore Store;

private:
  /// The first two of the three entries.
  struct Shelf {
    std::string Key;
    size_t Versions = 0;
    PassList Passes;
  };
  struct Slot {
    std::array<Shelf, 2> Shelves;
    std::string WithdrawnKey;
    Withdrawals Withdrawn;
    /// The store does not have all of Withdrawn.
    bool HasWithdrawals = false;
    PassList Offered;
  };

  /// Adds them to those of Own. Gives whether the entry lacks any of those.
  bool readWithdrawals(Slot &Own, const StoreEntry &Entry);
  void readShelf(Shelf &Own, const StoreEntry &Entry);
  void publishWithdrawals(ArrayRef<Slot *> Slots);
  void publishPasses(ArrayRef<Slot *> Slots);

  std::map<std::string, Slot, std::less<>> ByProgram;
  InputsPool Pool;
  /// The same for those that are offered, by their address.
  std::map<std::shared_ptr<const Inputs>, std::shared_ptr<const Inputs>> Pooled;
};

} // namespace tia

#endif
