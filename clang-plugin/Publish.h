// Puts a finished record into the object file and into the index. Neither ever
// fails the compile: a unit without a record is foreign code, and an index
// without the unit is filled in later.
#ifndef TIA_CLANG_PLUGIN_PUBLISH_H
#define TIA_CLANG_PLUGIN_PUBLISH_H

#include "indexer/record/Record.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tia {

/// Fills in the record's directories, and its key if it could be embedded.
void embedRecord(Record &Result, llvm::Module &Unit, StringRef ObjectFile);

/// Takes an embedded record. Its rows are written as the compiler ends, if the
/// object file has been written by then.
void indexRecordAtExit(Record Result, StringRef ObjectFile);

} // namespace tia

#endif
