// Works out the digests that traces have in one state of a project.
#ifndef TIA_SELECTOR_SELECT_TRACEDIGESTS_H
#define TIA_SELECTOR_SELECT_TRACEDIGESTS_H

#include "selector/graph/GraphCache.h"
#include "selector/select/TracedCode.h"

namespace tia {

class TraceDigests {
public:
  TraceDigests(const Snapshot &State, GraphCache &Graphs)
      : State(State), Graphs(Graphs) {}

  /// A graph with its traced view.
  struct View {
    explicit View(ProgramGraph Made) : Code(std::move(Made)), Traced(Code) {}
    ProgramGraph Code;
    TracedCode Traced;
  };
  /// For the tests of Subject, which is not a script.
  std::unique_ptr<View> viewOfTests(const Program &Subject);
  /// For a binary that a test uses, and for one thread at a time.
  TracedCode &helper(const Program &Used);

  /// Tests are positions in Subject, at most Walk::Width of them. Own is null
  /// for a script.
  std::vector<TraceDigest> digests(const Program &Subject, TracedCode *Own,
                                   ArrayRef<size_t> Tests,
                                   ArrayRef<const Trace *> Traces,
                                   Walk::Mask ReadMessages = 0);

  /// For each test of Subject, whether Map has an entry that holds here.
  std::vector<bool> freshTests(const Program &Subject, const TraceMap &Map);

  /// A file's content, or whether a folder exists.
  Hash contentOf(StringRef Path) const;
  /// The names in a folder.
  Hash listingOf(StringRef Folder);

private:
  bool isIgnored(StringRef Path) const;
  /// Calls Visit with the rest of each path below Folder, until it gives false.
  void forEachBelow(StringRef Folder,
                    llvm::function_ref<bool(StringRef)> Visit) const;

  const Snapshot &State;
  GraphCache &Graphs;
  /// Each thread has its own graph of a test program, but they share these.
  std::mutex HelpersMutex;
  std::map<const Program *, std::unique_ptr<View>> Helpers;
  OnceEach<std::string, Hash> Listings;
};

} // namespace tia

#endif
