// Runs tests in rounds, until each has a result that stands.
//
// Most runs have one round. An entry goes into another when a narrowed run did
// not settle its verdict, when one of its cases ended the process before the
// others had their turn, when watching may have changed its verdict, when its
// parts did not end cleanly, or when it failed and is to be tried again.
#ifndef TIA_SELECTOR_RUN_RUN_H
#define TIA_SELECTOR_RUN_RUN_H

#include "selector/run/Verdicts.h"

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

  /// A test that several entries run must pass in all of them.
  void add(size_t Position, CaseResult Result);
  size_t count(Verdict Outcome) const;
  bool succeeded() const;
};

enum class Scope : uint8_t { Selected, All };

struct RunPolicy {
  /// With all, an entry in which a test fails that is not selected runs once
  /// more, to tell a flaky test from a missed one.
  Scope Which = Scope::Selected;
  /// How often an entry that fails runs again.
  unsigned Retries = 0;
  /// See HiddenFailures.h.
  llvm::function_ref<bool(const Program &)> CanHideFailure;
  /// See Split.h.
  bool Splits = false;
};

/// After SIGINT or SIGTERM it ends all tests and returns, and `interruption`
/// tells so. The tests that had not ended by then did not run.
RunReport runTests(const Selection &Chosen, const RunSettings &Settings,
                   const RunPolicy &Policy, RunObserver &Observer);

/// What to remember for the next run. Past supplies the missing durations.
History historyAfter(const Selection &Chosen, const RunReport &Report,
                     const History &Past);

} // namespace tia

#endif
