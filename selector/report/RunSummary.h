// What `tia run` and `tia audit` print.
#ifndef TIA_SELECTOR_REPORT_RUNSUMMARY_H
#define TIA_SELECTOR_REPORT_RUNSUMMARY_H

#include "selector/report/ProgressLine.h"
#include "selector/report/Text.h"
#include "selector/run/Run.h"

namespace tia {

/// Shows progress, and the output of each test that fails.
class ProgressPrinter : public RunObserver {
public:
  ProgressPrinter(const Workspace &Paths, llvm::raw_ostream &Out)
      : Paths(Paths), Out(Out), Progress(Out) {}

  void onProgress(size_t Done, size_t Total, StringRef Name) override {
    Progress.show(Done, Total, Name);
  }
  void onFailure(const Decision &Test, const CaseResult &Result) override;

private:
  const Workspace &Paths;
  llvm::raw_ostream &Out;
  ProgressLine Progress;
  /// When a whole program fails, its tests all fail for one cause.
  std::string LastCause;
};

/// About the tests that stay selected although they have not failed.
Strings runNotes(const Selection &Chosen, const RunReport &Report,
                 const Workspace &Paths);

/// 0 if unknown.
uint64_t lastKnownMicroseconds(const Decision &Test, const History &Past);

std::string reportRun(const Selection &Chosen, const RunReport &Report,
                      const History &Past, const Workspace &Paths, Format Form);

/// Report is of a run of all tests.
std::string reportAudit(const Selection &Chosen, const RunReport &Report,
                        const Workspace &Paths, Format Form);

} // namespace tia

#endif
