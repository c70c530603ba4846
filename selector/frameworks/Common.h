// What several frameworks do in the same way.
#ifndef TIA_SELECTOR_FRAMEWORKS_COMMON_H
#define TIA_SELECTOR_FRAMEWORKS_COMMON_H

#include "selector/frameworks/Framework.h"
#include "selector/frameworks/Xml.h"

namespace tia {

using ListReader = llvm::function_ref<std::optional<Listing>(
    const Outcome &, const std::string &File)>;

/// Runs a listing. `@FILE@` at the end of an argument stands for a temporary
/// file, which is passed to Read.
Expected<Listing> listWith(Command Run, const Strings &Arguments,
                           ListReader Read, bool DropErrorOutput = false);

/// The failed checks below Case, for people.
std::string describeFailures(const XmlElement &Case);

uint64_t microseconds(StringRef Seconds);

/// The value that Run gets for a variable. Empty if it gets none.
StringRef variableOf(const Command &Run, const char *Name);

/// The registrations of a kind that concern the framework with this name.
std::vector<const Registration *>
notesOn(StringRef Framework, RegistrationKind Kind, const Program &Subject);

/// One part for each name.
std::vector<Strings> oneByOne(const Strings &Names);

/// Finds a test's roots by its name, or by how its name begins.
class RootsByName : public RootFinder {
public:
  TestRoots find(StringRef Test) const override;

  llvm::StringMap<std::vector<NodeId>> Names;
  llvm::StringMap<std::vector<NodeId>> Prefixes;
};

} // namespace tia

#endif
