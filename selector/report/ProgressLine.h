// Shows progress on one line of a terminal, or now and then in a log.

#ifndef TIA_SELECTOR_REPORT_PROGRESSLINE_H
#define TIA_SELECTOR_REPORT_PROGRESSLINE_H

#include "support/Basics.h"
#include "llvm/Support/raw_ostream.h"
#include <chrono>

namespace tia {

class ProgressLine {
public:
  explicit ProgressLine(llvm::raw_ostream &Out) : Out(Out) {}
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine() { clear(); }

  void show(size_t Done, size_t Total, StringRef Name);
  /// Makes room for other output.
  void clear();

private:
  llvm::raw_ostream &Out;
  bool HasOpenLine = false;
  std::chrono::steady_clock::time_point LastPrinted;
};

} // namespace tia

#endif
