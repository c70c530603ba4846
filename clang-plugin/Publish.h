// Puts a finished record into the object file and into the index.
#ifndef TIA_CLANG_PLUGIN_PUBLISH_H
#define TIA_CLANG_PLUGIN_PUBLISH_H

#include "indexer/record/Record.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tia {

/// Fills in the record's directories and key. Never fails the compile: a unit
/// without a record is foreign code, and an index without it is filled in
/// later.
void publish(Record &Result, llvm::Module &Unit, StringRef ObjectFile);

} // namespace tia

#endif
