// For programs that no runner knows. They have no properties to honour.
#include "selector/run/Runners.h"
#include <atomic>
#include <chrono>
#include <mutex>
#include <numeric>
#include <semaphore>
#include <thread>

namespace tia {

Error runDirectly(const RunnerRequest &Request, RunnerListener &Listener) {
  std::vector<size_t> Order(Request.Starts.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::ranges::sort(Order, {}, [&](size_t I) {
    return std::pair(!Request.Starts[I].HasFailed, I);
  });

  std::mutex Mutex;
  auto RunOne = [&](size_t Index) {
    const EntryStart &Start = Request.Starts[Index];
    Command Run = Start.Via->Run;
    if (!Start.JobFile.empty())
      Run.Launcher.insert(Run.Launcher.begin(),
                          {launcherPath(), "--job", Start.JobFile});
    auto Began = std::chrono::steady_clock::now();
    Expected<Outcome> Exit =
        runProcess(supervised(Run), {.OnOutput = [&](StringRef Text) {
                     std::lock_guard Lock(Mutex);
                     Listener.onOutput(Index, Text);
                   }});
    EntryEnd End{.Microseconds = static_cast<uint64_t>(
                     (std::chrono::steady_clock::now() - Began) /
                     std::chrono::microseconds(1))};
    if (Exit)
      End.Outcome = Exit->succeeded() ? Verdict::Passed : Verdict::Failed;
    End.Cause = Exit ? "it " + Exit->describe() : toString(Exit.takeError());
    if (std::lock_guard Lock(Mutex); !interruption())
      Listener.onEnd(Index, End);
  };

  // -j may be more than the number of cores, which LLVM's loops never use.
  std::atomic<size_t> Next = 0;
  std::mutex Queue;
  std::counting_semaphore<> Free(std::max(Request.Jobs, 1U));
  std::vector<std::jthread> Workers(
      std::clamp<size_t>(Request.Jobs, 1, Order.size()));
  for (std::jthread &Worker : Workers)
    Worker = std::jthread([&] {
      for (size_t Own = 0; !interruption() && (Own = Next++) < Order.size();) {
        unsigned Wanted = Request.Starts[Order[Own]].Processes;
        std::unique_lock Turn(Queue);
        for (unsigned I = 0; I < Wanted; ++I)
          Free.acquire();
        Turn.unlock();
        if (!interruption())
          RunOne(Order[Own]);
        Free.release(Wanted);
      }
    });
  return Error::success();
}

} // namespace tia
