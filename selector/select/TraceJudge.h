// Works out the digests that traces have in one state of a project.
#ifndef TIA_SELECTOR_SELECT_TRACEJUDGE_H
#define TIA_SELECTOR_SELECT_TRACEJUDGE_H

#include "selector/graph/Graphs.h"
#include "selector/select/TracedCode.h"
#include "selector/snapshot/FileClasses.h"

namespace tia {

class TraceJudge {
public:
  TraceJudge(const Snapshot &State, Graphs &Maker, const Layout &Places)
      : State(State), Maker(Maker), Places(Places) {}

  /// A graph with its traced view.
  struct View {
    View(Graph Made, const Settings &Config)
        : Code(std::move(Made)), Traced(Code, Config) {}
    Graph Code;
    TracedCode Traced;
  };
  /// For the tests of Subject, which is not a script.
  std::unique_ptr<View> viewOfTests(const Program &Subject);
  /// For a binary that a test uses, and for one thread at a time.
  TracedCode &helper(const Program &Used);

  /// Tests are positions in Subject, at most Spread::Width of them. Own is null
  /// for a script.
  std::vector<TraceDigest> digests(const Program &Subject, TracedCode *Own,
                                   ArrayRef<size_t> Tests,
                                   ArrayRef<const Trace *> Traces);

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
  Graphs &Maker;
  const Layout &Places;
  /// Each thread has its own graph of a test program, but they share these.
  std::mutex HelpersMutex;
  std::map<const Program *, std::unique_ptr<View>> Helpers;
  OnceEach<std::string, Hash> Listings;
};

} // namespace tia

#endif
