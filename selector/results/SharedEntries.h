// What a shared store holds about one program, and how writers merge it. The
// bytes are as in Fields.h.
#ifndef TIA_SELECTOR_RESULTS_SHAREDENTRIES_H
#define TIA_SELECTOR_RESULTS_SHAREDENTRIES_H

#include "selector/model/Result.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <optional>

namespace tia {

/// The passes that runs have disproved. Each voids the passes of one test and
/// key up to its time. A run that knows of it gives its own pass a later time,
/// so clocks need not agree.
struct Withdrawals {
  /// 0 if there is none.
  uint64_t timeOf(StringRef Test, Digest Key) const;
  void add(StringRef Test, Digest Key, uint64_t Time);
  /// Whether that changed anything.
  bool merge(const Withdrawals &More);
  bool voids(const Result &Pass) const {
    return Pass.Time <= std::max(AllUntil, timeOf(Pass.Test.Name, Pass.Key));
  }

  std::map<Digest, uint64_t> Times;
  /// It stands in for those that were lost, or dropped for lack of room.
  uint64_t AllUntil = 0;
};

std::string encodeWithdrawals(const Withdrawals &All);
std::optional<Withdrawals> decodeWithdrawals(StringRef Bytes);

/// Gives equal inputs one address, so that they are checked once.
class InputsPool {
public:
  /// Null if the bytes make no sense.
  std::shared_ptr<const Inputs> decode(StringRef Bytes);
  std::shared_ptr<const Inputs> intern(const Inputs &Used) {
    return decode(toBytes(Used));
  }

private:
  llvm::StringMap<std::shared_ptr<const Inputs>> Known;
};

/// By the test's name, the most recently needed first. They do not name their
/// program, and their inputs come from one pool.
using PassList = std::map<std::string, std::vector<Result>, std::less<>>;

/// Whether Old lacks any of New.
bool lacksAny(const PassList &Old, const PassList &New,
              const Withdrawals &Void);
/// New first. It keeps so many passes of each test, and drops the tests that
/// have had none for long.
PassList mergePasses(PassList Old, const PassList &New, const Withdrawals &Void,
                     size_t Versions);

/// It leaves out older versions if all would be too large.
std::string encodePassList(const PassList &Passes);
std::optional<PassList> decodePassList(StringRef Bytes, InputsPool &Pool);

} // namespace tia

#endif
