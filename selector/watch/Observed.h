// What the processes of one test were seen to do.
#ifndef TIA_SELECTOR_WATCH_OBSERVED_H
#define TIA_SELECTOR_WATCH_OBSERVED_H

#include "indexer/record/Probes.h"
#include <map>
#include <set>

namespace tia {

enum class PathState : uint8_t {
  Missing,
  Present,
  /// The test made it or only wrote to it, so its earlier content or absence
  /// did not matter.
  Output,
  Last = Output
};

/// How a path was used. The state and the time are from the first use.
struct PathUse {
  PathState State = PathState::Missing;
  /// Its content was used as data, or as a program or a library.
  bool IsRead = false, IsLoaded = false;
  /// The test wrote to it, and kept what was there.
  bool IsWritten = false;
  /// Only the dynamic loader has asked for it.
  bool IsLoaders = false;
  /// A path has led out of this folder through `..`.
  bool IsLeft = false;
  /// As in FileStatus for a regular file, and else 0.
  uint64_t Modified = 0;

  bool isInput() const { return IsRead || IsLoaded; }
};

/// How far watching may have changed what the processes did.
enum class Interference : uint8_t {
  None,
  /// So many calls waited for tia that a time limit may have run out.
  Slowed,
  /// A signal interrupted a waiting call, which may have failed with EINTR.
  Interrupted,
  /// A process was refused something, such as the rights of a set-user-ID file.
  Refused,
  Last = Refused
};

/// Paths are absolute, and only their last part can be a symbolic link.
struct Observed {
  /// More ran later.
  void add(Observed More);
  void addProbes(Hash Unit, ArrayRef<Probe> More);

  std::map<std::string, PathUse> Paths;
  /// The names in each listed folder, sorted, when it was first listed.
  std::map<std::string, Strings> Listed;
  std::set<std::string> Started;
  /// Those of Started that were started more than once.
  std::set<std::string> Restarted;
  ProbesByUnit Units;
  /// It has read what the kernel says about that.
  bool AsksAboutProcessor = false;
  /// Whether it is Output, or lies in a folder that is.
  bool isOutput(StringRef Path) const;

  /// Why there may have been more. Empty if this is all.
  std::string Gap;
};

} // namespace tia

#endif
