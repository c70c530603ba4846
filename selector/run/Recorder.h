// Turns what a test was seen to do into an entry of the map.
#ifndef TIA_SELECTOR_RUN_RECORDER_H
#define TIA_SELECTOR_RUN_RECORDER_H

#include "selector/select/TraceDigests.h"
#include "selector/watch/Observed.h"

namespace tia {

class TraceRecorder {
public:
  TraceRecorder(const Snapshot &Current, const Workspace &Paths,
                TraceDigests &Digester, TraceMap &Map)
      : Current(Current), Paths(Paths), Digester(Digester), Map(Map) {}

  /// The error says why the run cannot be trusted. Otherwise, the map has the
  /// entry after the next flush at the latest.
  Error record(const Program &Owner, const TestCase &Test, Observed Seen);
  void flush();
  /// Frees the memory that Owner's tests needed.
  void release(const Program &Owner);

private:
  struct Draft {
    /// In Program::Tests.
    size_t Position;
    Observed Seen;
    Trace Entry;
  };
  /// One walk serves many tests, so they wait for each other.
  struct Batch {
    /// Null for a script.
    std::unique_ptr<TraceDigests::View> View;
    std::vector<Draft> Drafts;
  };

  void flush(const Program &Owner, Batch &Waiting);
  void addOwnCode(const Program &Owner, Batch &Waiting,
                  llvm::MutableArrayRef<EnteredFunctions> Entered);
  void addHelpersCode(const Draft &Run, EnteredFunctions &Entered);
  void addFunctionSets(const EnteredFunctions &Entered, Trace &Entry);
  void addPaths(const Program &Owner, const Observed &Seen, Trace &Entry) const;
  /// Empty if it lies outside the source and build trees.
  std::string inProject(StringRef Path) const;

  const Snapshot &Current;
  const Workspace &Paths;
  TraceDigests &Digester;
  TraceMap &Map;
  std::map<const Program *, Batch> Batches;
};

} // namespace tia

#endif
