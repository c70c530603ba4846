// Entries in a shared store, which many machines read and write without locks.
//
// An entry is one frame (Frame.h) whose content starts with its key. The key
// starts with the format's version, so two releases never meet in one entry.
// After its first failure the store counts as down, and is not asked again.
#ifndef TIA_SELECTOR_RESULTS_SHAREDSTORE_H
#define TIA_SELECTOR_RESULTS_SHAREDSTORE_H

#include "selector/model/Digest.h"
#include "selector/model/Remote.h"
#include "selector/results/Transfer.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <chrono>
#include <optional>

namespace tia {

constexpr uint32_t SharedFormatVersion = 1;

/// For example "tia1-passes-" and 32 digits.
std::string storeKey(StringRef Kind, Digest Id);

struct StoreProblem {
  enum Kind : uint8_t { None, Damaged, Unwritable, Unreadable };
  Kind What = None;
  std::string Cause;
};

class SharedStore {
public:
  /// Helper is the path of the program that Transfer.h describes.
  SharedStore(Remote Address, std::string Helper)
      : Address(std::move(Address)), Helper(std::move(Helper)) {}

  /// All at once. Their bytes are the content alone. Nothing if it is down.
  std::optional<std::vector<StoreEntry>> get(const Strings &Keys);

  /// Gives the entries to write, from those that are there.
  using Amendment =
      llvm::function_ref<std::vector<StoreEntry>(ArrayRef<StoreEntry>)>;
  enum class Care : uint8_t {
    /// It reads back at once. A slower writer may yet undo the change.
    Quick,
    /// It first waits for the writers that have read the entries before.
    Patient
  };
  /// Reads, writes and reads back, until Change has nothing more to write.
  void amend(const Strings &Keys, Amendment Change, Care How);

  /// The content on which all callers with this key agree: the proposal of one
  /// of the first. Nothing if this caller cannot be sure of it.
  std::optional<std::string> agree(const std::string &Key, StringRef Proposal);

  /// Whether others see a write while they run. A folder that a CI system
  /// restores from its cache is a copy.
  bool isLive() const;
  bool canWrite() const {
    return !Address.IsReadOnly && Problem.What < StoreProblem::Unwritable;
  }
  /// Keeps the worst.
  void note(StoreProblem::Kind What, const Twine &Cause);
  /// The calls from now on may take the whole time limit again.
  void renewPatience() { Spent = {}; }

  const Remote Address;
  StoreProblem Problem;

private:
  using Seconds = std::chrono::duration<double>;

  bool carryOut(Transfer &Job);
  bool put(std::vector<StoreEntry> Entries);

  const std::string Helper;
  Seconds Spent{};
};

} // namespace tia

#endif
