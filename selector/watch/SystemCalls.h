// Reads the system calls at which a watched process is waiting.
#ifndef TIA_SELECTOR_WATCH_SYSTEMCALLS_H
#define TIA_SELECTOR_WATCH_SYSTEMCALLS_H

#include "selector/watch/Observed.h"
#include "llvm/ADT/StringMap.h"
#include <linux/filter.h>
#include <linux/seccomp.h>

namespace tia {

/// The program for seccomp that stops each call of interest. It is empty on a
/// processor that tia cannot trace.
std::vector<sock_filter> systemCallFilter();

class CallReader {
public:
  /// IsPrivileged says that set-user-ID programs keep working.
  CallReader(Observed &Seen, bool IsPrivileged)
      : Seen(Seen), IsPrivileged(IsPrivileged) {}

  /// Notes what the call touches. Gives true if it is a binary's request for a
  /// file in which to share its probes.
  bool read(const seccomp_notif &Call);

  /// A call will be refused only because its process is watched.
  bool HasRefusal = false;

private:
  /// What a call does with a path.
  enum class Effect : uint8_t {
    Probes,
    Reads,
    Loads,
    /// It makes the file if there is none, and else reads it.
    ReadsOrMakes,
    /// It makes the file if there is none, and else fails.
    MakesNew,
    /// It makes the file if there is none, and else adds to it.
    Appends,
    /// It replaces the file's content if there is one.
    ReplacesOld,
    Replaces
  };
  static Effect effectOfOpen(uint64_t Flags);

  size_t readMemory(uint32_t Process, uint64_t Address,
                    llvm::MutableArrayRef<char> Into);
  std::optional<std::string> textAt(uint32_t Process, uint64_t Address);
  std::string absolute(uint32_t Process, int Folder, const std::string &Path);
  /// Notes each symbolic link on the way, and gives where Path leads.
  std::string resolve(uint32_t Process, std::string Path);
  /// Gives the resolved path.
  const std::string &touch(uint32_t Process, const std::string &Path,
                           Effect What, bool IsLoaders = false);
  bool isFromLoader(const seccomp_notif &Call);
  void start(uint32_t Process, const std::string &Path);
  void list(const std::string &Folder);
  void useSocket(const seccomp_notif &Call, bool Binds);

  Observed &Seen;
  const bool IsPrivileged;
  /// Where each spelling leads, until a link may have changed.
  llvm::StringMap<std::string> Resolved;
  /// Some lead through a link that the test may remove.
  bool HasLinks = false;
  /// Their last call was `execve`.
  std::set<uint32_t> Starting;
  /// By thread, where the dynamic loader lies. 0 for a static program.
  std::map<uint32_t, uint64_t> Loaders;
  /// The addresses of the test's own local sockets, and "" for any on the
  /// network.
  std::set<std::string> Bound;
};

} // namespace tia

#endif
