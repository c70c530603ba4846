// Turns a selection into the entries to start.
#ifndef TIA_SELECTOR_RUN_JOBS_H
#define TIA_SELECTOR_RUN_JOBS_H

#include "selector/run/Steps.h"
#include "selector/select/Selection.h"
#include "llvm/ADT/DenseMap.h"

namespace tia {

/// One start of an entry. Tests are given by their positions in a selection.
struct Job {
  const Program *Owner = nullptr;
  const Entry *Via = nullptr;
  /// Null if the entry is one test.
  const Framework *Cases = nullptr;
  /// Those that it is to run, and all that it has. Both are sorted.
  std::vector<size_t> Tests, AllTests;
  /// It only runs because another job needs it.
  bool IsSupport = false;
  bool IsWatched = true;
  /// Empty, or Tests dealt out to processes that run at once (Split.h).
  std::vector<std::vector<size_t>> Parts;

  bool isNarrowed() const { return Tests.size() < AllTests.size(); }
  /// Whether some of its cases get the verdicts that they get in a whole run,
  /// and tia can see which of them really ran.
  bool canBeNarrowed() const;
  /// For some of AllTests. A filter may need several processes. Prefix is as in
  /// Framework::narrowed.
  std::vector<CaseCommand> commandFor(const Selection &Chosen,
                                      ArrayRef<size_t> Some,
                                      const std::string &Prefix) const;
  /// For Tests, without files and without the launcher.
  std::vector<Command> commandsToPrint(const Selection &Chosen) const;
};

Strings namesOf(const Selection &Chosen, ArrayRef<size_t> Positions);

class JobPlanner {
public:
  explicit JobPlanner(const Selection &Chosen);

  /// A whole job for each entry, in the runner's order.
  ArrayRef<Job> entries() const { return Entries; }

  /// Whether it prepares for another entry, or tidies up after one.
  bool isNeededByOthers(const Entry &Via) const {
    return Needed.contains(Via.Name) || Via.has("FIXTURES_SETUP") ||
           Via.has("FIXTURES_CLEANUP");
  }
  /// Positions in entries.
  std::vector<size_t> named(StringRef Name) const {
    return ByName.lookup(Name);
  }

  /// The jobs for these tests, after their prerequisites and before their
  /// clean-ups. An entry that cannot be narrowed runs whole.
  std::vector<Job> plan(llvm::function_ref<bool(size_t)> IsWanted) const;
  std::vector<Job> planSelected() const;

  /// Adds what Wanted needs to it, and puts it in that order.
  std::vector<Job> complete(std::vector<Job> Wanted) const;

  /// Asks the program whether a filter selects all of the job's tests, and
  /// nothing that the entry lacks. Letter case, wildcards in names, names that
  /// change and a `main` that sets the filter can each prevent that.
  bool hasExactFilter(const Job &Narrowed) const;
  /// Makes each job whole unless it has one.
  void widenInexact(llvm::MutableArrayRef<Job> Jobs, unsigned Threads) const;

private:
  const Selection &Chosen;
  std::vector<Job> Entries;
  /// These hold positions in Entries.
  llvm::DenseMap<const Entry *, size_t> ByEntry;
  llvm::StringMap<std::vector<size_t>> ByName, ByCleanUp;
  llvm::StringSet<> Needed;
};

} // namespace tia

#endif
