// Puts reasons, notes and the classes of files into words.
#ifndef TIA_SELECTOR_REPORT_REASONS_H
#define TIA_SELECTOR_REPORT_REASONS_H

#include "indexer/platform/Workspace.h"
#include "selector/model/Selection.h"

namespace tia {

/// Completes "it is selected because" or "it is skipped because".
std::string describe(const Reason &Why, const Workspace &Paths);
/// The whole message, with the remedy, if the reason selects more tests than
/// the change itself needs. Otherwise it is empty.
std::string describeWidening(const Reason &Why, const Workspace &Paths);

/// For example "parse(int)" or "the link of build/unit_test".
std::string describeNode(NodeKind Kind, StringRef Name, const Workspace &Paths);
std::string describe(const SymbolChange &Change, const Workspace &Paths);

StringRef nameOf(CodeKind Kind);
StringRef nameOf(Edit What);
StringRef nameOf(FileClass Class);
/// What a change to such a file selects.
StringRef effectOf(FileClass Class);
StringRef describe(FileDetail Detail);

} // namespace tia

#endif
