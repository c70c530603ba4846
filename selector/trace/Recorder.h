// Turns what a test was seen to do into an entry of the map.
#ifndef TIA_SELECTOR_TRACE_RECORDER_H
#define TIA_SELECTOR_TRACE_RECORDER_H

#include "selector/trace/TraceJudge.h"

namespace tia {

class TraceRecorder {
public:
  TraceRecorder(const Snapshot &Now, const Workspace &Paths, TraceJudge &Judge,
                TraceMap &Map)
      : Now(Now), Paths(Paths), Judge(Judge), Map(Map) {}

  /// Adds the entry. The error says why the run cannot be trusted.
  Error record(const Program &Owner, const TestCase &Test,
               const Observed &Seen);
  /// Frees the memory that Owner's tests needed.
  void release(const Program &Owner) { Views.erase(&Owner); }

private:
  void addPaths(const Program &Owner, const Observed &Seen, Trace &Entry) const;
  /// Empty if it lies outside the source and build trees.
  std::string inProject(StringRef Path) const;

  const Snapshot &Now;
  const Workspace &Paths;
  TraceJudge &Judge;
  TraceMap &Map;
  std::map<const Program *, std::unique_ptr<TraceJudge::View>> Views;
};

} // namespace tia

#endif
