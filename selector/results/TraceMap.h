// What each test did when `tia trace` ran it. docs/tracing.md shows the file.
//
// Each entry carries a digest of all that its run depended on, and counts only
// while a build gives the same digest for the entry's own lists. So no edit,
// merge or collision of short ids can make an entry skip a test wrongly: it can
// only make it stale.
#ifndef TIA_SELECTOR_RESULTS_TRACEMAP_H
#define TIA_SELECTOR_RESULTS_TRACEMAP_H

#include "selector/model/Snapshot.h"
#include <set>

namespace tia {

constexpr int TraceMapVersion = 1;

/// Tells apart the functions of one source file, but for rare collisions.
using FunctionId = uint32_t;
FunctionId functionId(StringRef MangledName);

/// Tests that enter the same functions of a file share one.
struct FunctionSet {
  std::string File;
  /// Sorted.
  std::vector<FunctionId> Functions;
  auto operator<=>(const FunctionSet &) const = default;
};

/// Paths are portable, and each list is sorted.
struct Trace {
  Hash Digest = 0;
  /// It entered these, or tia could not see whether it did.
  std::vector<const FunctionSet *> Entered;
  /// Opened or looked for.
  Strings Files;
  Strings Folders;
  /// The other binaries of the build that it started, loaded or looked at.
  Strings Programs;
};

struct TraceMap {
  TraceMap() = default;
  TraceMap(TraceMap &&) = default;
  TraceMap &operator=(TraceMap &&) = default;

  /// Under which a test is filed. It holds no path outside the project.
  static TestId keyOf(const Program &Owner, const TestCase &Test);
  const Trace *find(const Program &Owner, const TestCase &Test) const;
  bool covers(const Program &Owner) const;

  std::map<TestId, Trace> Tests;
  std::set<FunctionSet> Sets;
  /// For people who read the file.
  std::map<std::string, std::map<FunctionId, std::string>> Names;
  /// Of the tia that wrote the file.
  int64_t HashVersion = CurrentHashVersion;
  /// Why this tia can use none of the file's entries, with the remedy.
  std::string Problem;
  /// The file is from a later release, and must not be overwritten.
  bool IsNewer = false;
};

/// Leaves out the sets and names that no test uses.
std::string encodeTraceMap(const TraceMap &Map);
/// Errors complete the sentence "the map cannot be used: ...".
Expected<TraceMap> decodeTraceMap(StringRef Text);
/// Empty if there is no such file. Errors name it, and give the remedy.
Expected<TraceMap> loadTraceMap(StringRef Path);

} // namespace tia

#endif
