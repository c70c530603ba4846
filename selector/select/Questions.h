// What the graphs of a build say about some code, with no baseline.
#ifndef TIA_SELECTOR_SELECT_QUESTIONS_H
#define TIA_SELECTOR_SELECT_QUESTIONS_H

#include "selector/graph/GraphCache.h"
#include "selector/model/Selection.h"
#include "selector/select/Subjects.h"

namespace tia {

struct ReachingTest {
  /// Its position among all tests.
  size_t Position = 0;
  /// If it reaches the code only through a program that it may start, or a
  /// library that it may load, the path of that.
  std::string Through;
  /// If it is an entry that cannot be filtered, its cases that reach the code.
  Strings Cases;
};

std::vector<ReachingTest> testsReaching(const CodeSubject &Asked,
                                        const Snapshot &State,
                                        GraphCache &Graphs);

enum class Neighbour : uint8_t { Caller, Callee };

/// The first mentions the second: it calls it, uses it or takes its address.
using Mention = std::pair<SourceSymbol, SourceSymbol>;

std::set<Mention> mentionsAround(const CodeSubject &Asked, Neighbour Which,
                                 const Snapshot &State, GraphCache &Graphs);

} // namespace tia

#endif
