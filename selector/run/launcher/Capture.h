// Takes a copy of what this process's children print.
#ifndef TIA_SELECTOR_RUN_LAUNCHER_CAPTURE_H
#define TIA_SELECTOR_RUN_LAUNCHER_CAPTURE_H

#include "support/Basics.h"
#include <chrono>
#include <thread>

namespace tia {

/// It covers standard output, and standard error if that is the same file.
class Capture {
public:
  using Clock = std::chrono::steady_clock;

  /// Until HoldUntil, it passes nothing on.
  explicit Capture(Clock::time_point HoldUntil);
  Capture(const Capture &) = delete;
  Capture &operator=(const Capture &) = delete;
  ~Capture();

  /// Call it once the child has ended. It gives the descriptors back.
  void stop();
  /// Passes on what it has held back.
  void release();

  std::string Text;
  /// False if there was more than it keeps, or it could not listen.
  bool IsComplete = true;

private:
  void pump(Clock::time_point HoldUntil);

  /// How much of Text is passed on.
  size_t Released = 0;
  int Source = -1, Target = -1, Stopped = -1;
  bool HasErrors = false;
  std::thread Pump;
};

void writeAll(int Descriptor, StringRef Text);

} // namespace tia

#endif
