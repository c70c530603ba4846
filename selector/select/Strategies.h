// What the strategies other than Symbol add. They go by files, not by hashes.
#ifndef TIA_SELECTOR_SELECT_STRATEGIES_H
#define TIA_SELECTOR_SELECT_STRATEGIES_H

#include "selector/select/Changes.h"

namespace tia {

/// For Strategy::File: the code of each unit that read a changed file.
void addUnitsOfChangedFiles(const Changes &Delta, const ProgramGraph &Code,
                            ChangedNodes &Suspects);

/// For each changed source, the test files that are named after it.
using Namesakes = std::map<std::string, Strings>;
Namesakes findNamesakes(const Changes &Delta);

/// For the strategies without records: why the build makes the program anew.
/// The sources in Except do not count.
std::optional<Reason> changeInBuildGraph(const Changes &Delta,
                                         const ProgramPair &Pair,
                                         const Namesakes &Except);

/// For Strategy::Convention and Hybrid: selects the tests in those files. Tests
/// are all of the program's, in order.
void selectNamesakes(const Namesakes &Named, const ProgramPair &Pair,
                     llvm::MutableArrayRef<Decision> Tests);

} // namespace tia

#endif
