// Reads the system calls at which a watched process is waiting.
#ifndef TIA_SELECTOR_WATCH_SYSTEMCALLS_H
#define TIA_SELECTOR_WATCH_SYSTEMCALLS_H

#include "selector/watch/Observed.h"
#include "llvm/ADT/StringSet.h"
#include <linux/filter.h>
#include <linux/seccomp.h>

namespace tia {

/// The program for seccomp that stops each call of interest. It is empty on a
/// processor that tia cannot trace.
std::vector<sock_filter> systemCallFilter();

class CallReader {
public:
  explicit CallReader(Observed &Seen) : Seen(Seen) {}

  /// Notes what the call touches. Gives true if it is a binary's request for a
  /// file in which to share its probes.
  bool read(const seccomp_notif &Call);

private:
  std::optional<std::string> textAt(uint32_t Process, uint64_t Address);
  /// Notes each symbolic link on the way, and gives where Path leads.
  std::string resolve(uint32_t Process, std::string Path);
  void touch(uint32_t Process, const std::string &Path, bool Makes,
             bool IsStart);

  Observed &Seen;
  /// Spellings that need not be resolved again, until a link may have changed.
  llvm::StringSet<> Resolved;
  /// Their last call was `execve`.
  std::set<uint32_t> Starting;
  /// For each thread whose last call opened a file, the path as it was spelled.
  std::map<uint32_t, std::string> LastOpened;
};

} // namespace tia

#endif
