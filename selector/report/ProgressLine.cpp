#include "selector/report/ProgressLine.h"
#include "selector/report/Text.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

namespace tia {

void ProgressLine::clear() {
  if (std::exchange(HasOpenLine, false))
    Out << "\r\x1b[K";
}

void ProgressLine::show(size_t Done, size_t Total, StringRef Name) {
  using namespace std::chrono_literals;
  auto Now = std::chrono::steady_clock::now();
  bool IsTerminal = Out.is_displayed();
  if (Done < Total && Now - LastPrinted < (IsTerminal ? 50ms : 5000ms))
    return;
  LastPrinted = Now;
  clear();
  std::string Line =
      llvm::formatv("[{0}/{1}] {2}", Done, Total, printable(Name));
  HasOpenLine = IsTerminal;
  unsigned Columns = std::max(llvm::sys::Process::StandardErrColumns(), 80U);
  Out << (IsTerminal ? Line.substr(0, Columns - 1) : Line + "\n");
}

} // namespace tia
