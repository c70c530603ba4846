// The part of a program's graph that a trace leaves standing.
//
// Probes show only which of the project's functions were entered. So from those
// and from the test's roots, the walk goes on through everything else, as the
// static one does: variables, constants, vtables, start-up, the standard
// library and foreign code. It stops at a function of the project that was not
// entered. While all that it covers stays the same, the test takes the same
// path.
#ifndef TIA_SELECTOR_SELECT_TRACEDCODE_H
#define TIA_SELECTOR_SELECT_TRACEDCODE_H

#include "indexer/record/Probes.h"
#include "selector/graph/Walk.h"
#include "selector/results/TraceMap.h"

namespace tia {

struct TraceDigest {
  void add(const TraceDigest &More) {
    Portable = combine(Portable, More.Portable);
    Local = combine(Local, More.Local);
    IsHashable &= More.IsHashable;
  }
  bool operator==(const TraceDigest &) const = default;

  /// What a map stores.
  Hash Portable = 0;
  /// The runtimes and what lies behind them, which differ between machines,
  /// and the assertion lines that the test can read.
  Hash Local = 0;
  bool IsHashable = true;
};

/// By source file, the functions with their mangled names.
using EnteredFunctions = std::map<StringRef, std::map<FunctionId, StringRef>>;

class TracedCode {
public:
  explicit TracedCode(const ProgramGraph &Code);

  /// For at most Walk::Width traces. Afterwards, bit N of Reach is Traces[N].
  std::vector<TraceDigest> digests(ArrayRef<NodeId> Roots,
                                   ArrayRef<const Trace *> Traces,
                                   Walk::Mask ReadMessages = 0);

  /// For at most Walk::Width runs, adds what each entered, or may have.
  /// Afterwards, bit N of Reach is all that Runs[N] could depend on.
  void observe(ArrayRef<NodeId> Roots, ArrayRef<const ProbesByUnit *> Runs,
               llvm::MutableArrayRef<EnteredFunctions> Entered);

  /// Whether a probe decides about it.
  bool isProbed(NodeId Id) const { return Roles[Id] == Role::Probed; }

  const ProgramGraph &Code;
  Walk Reach;

private:
  enum class Role : uint8_t { Other, Probed, Runtime };
  /// What a node adds to a digest.
  struct Share {
    Hash Value = 0;
    bool IsKnown = false;
    bool IsHashable = true;
  };

  /// The runs that entered a function, and those in which a copy of it had no
  /// probe. The linker may have kept any copy.
  struct Sightings {
    Walk::Mask Entered = 0, Unwatched = 0;
  };

  ArrayRef<NodeId> nodesOf(const FunctionSet &Set);
  const Share &shareOf(NodeId Id);
  std::vector<Hash> sumReached(std::vector<TraceDigest> &Digests);
  std::vector<Sightings> probesByNode(ArrayRef<const ProbesByUnit *> Runs);

  std::vector<Role> Roles;
  std::vector<Share> Shares;
  llvm::StringMap<std::multimap<FunctionId, NodeId>> Functions;
  llvm::DenseMap<const FunctionSet *, std::vector<NodeId>> Sets;
  struct Site {
    SymbolIndex Index;
    NodeId Id;
  };
  /// For each unit's key, its definitions of probed functions.
  std::vector<std::pair<Hash, std::vector<Site>>> Sites;
  std::vector<NodeId> AlsoForeign;
};

} // namespace tia

#endif
