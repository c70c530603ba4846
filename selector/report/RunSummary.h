// What `tia run` and `tia audit` print.
#ifndef TIA_SELECTOR_REPORT_RUNSUMMARY_H
#define TIA_SELECTOR_REPORT_RUNSUMMARY_H

#include "selector/report/Text.h"
#include "selector/run/Runner.h"
#include "llvm/Support/raw_ostream.h"
#include <chrono>

namespace tia {

/// Shows progress on one line of a terminal, or now and then in a log, and the
/// output of each test that fails.
class ProgressPrinter : public RunObserver {
public:
  ProgressPrinter(const Workspace &Paths, llvm::raw_ostream &Out)
      : Paths(Paths), Out(Out) {}
  ~ProgressPrinter() override { clearLine(); }

  void onProgress(size_t Done, size_t Total, StringRef Name) override;
  void onFailure(const Decision &Test, const CaseResult &Result) override;

private:
  void clearLine();

  const Workspace &Paths;
  llvm::raw_ostream &Out;
  bool HasOpenLine = false;
  std::chrono::steady_clock::time_point LastPrinted;
  /// When a whole program fails, its tests all fail for one cause.
  std::string LastCause;
};

std::string reportRun(const Selection &Chosen, const RunReport &Report,
                      const History &Past, const Workspace &Paths, Format Form);

/// Report is of a run of all tests.
std::string reportAudit(const Selection &Chosen, const RunReport &Report,
                        const Workspace &Paths, Format Form);

} // namespace tia

#endif
