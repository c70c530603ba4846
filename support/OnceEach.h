#ifndef TIA_SUPPORT_ONCEEACH_H
#define TIA_SUPPORT_ONCEEACH_H

#include <map>
#include <mutex>

namespace tia {

/// Values that several threads may ask for. The first works one out, and the
/// others wait for it.
template <class Key, class Value> class OnceEach {
public:
  const Value &get(const Key &Wanted, auto WorkOut) {
    std::unique_lock Lock(Mutex);
    Slot &Own = Slots[Wanted];
    Lock.unlock();
    std::call_once(Own.IsKnown, [&] { Own.Result = WorkOut(); });
    return Own.Result;
  }

private:
  struct Slot {
    std::once_flag IsKnown;
    Value Result;
  };
  std::mutex Mutex;
  std::map<Key, Slot> Slots;
};

} // namespace tia

#endif
