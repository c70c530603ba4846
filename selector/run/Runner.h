// Runs selected tests the way CTest would run their entries.
#ifndef TIA_SELECTOR_RUN_RUNNER_H
#define TIA_SELECTOR_RUN_RUNNER_H

#include "selector/frameworks/Framework.h"
#include "selector/run/Jobs.h"
#include "selector/select/Selection.h"

namespace tia {

/// Called by one thread at a time.
class RunObserver {
public:
  virtual ~RunObserver() = default;
  /// One more of Total has ended, though its verdict may still be open.
  virtual void onProgress(size_t Done, size_t Total, StringRef Name) = 0;
  virtual void onFailure(const Decision &Test, const CaseResult &Result) = 0;
};

struct RunReport {
  /// By position in the selection. Nothing for a test that was left out.
  std::vector<std::optional<CaseResult>> Results;
  double Seconds = 0;

  size_t count(Verdict Outcome) const;
  bool succeeded() const {
    return count(Verdict::Failed) + count(Verdict::NotRun) == 0;
  }
};

/// Gets a test's position in the selection, and a function that runs it alone.
/// It is called from several threads.
using Isolator = llvm::function_ref<CaseResult(
    size_t, llvm::function_ref<CaseResult(Launcher)>)>;

/// Without Isolate, the tests of a job share a process.
RunReport runTests(const Selection &Chosen, ArrayRef<Job> Plan, unsigned Jobs,
                   RunObserver &Observer, Isolator Isolate = nullptr);

/// What to remember for the next run. Past supplies the missing durations.
History historyAfter(const Selection &Chosen, const RunReport &Report,
                     const History &Past);

} // namespace tia

#endif
