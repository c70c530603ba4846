// One LLVM module in, the symbols of a record out.
#ifndef TIA_CLANG_PLUGIN_IR_MODULERECORDER_H
#define TIA_CLANG_PLUGIN_IR_MODULERECORDER_H

#include "clang-plugin/SourceFacts.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tia {

/// Fills in all that comes from the IR. Result.Files must be there already.
/// FileNames are the values that `__FILE__` can have; IncludeDirectories are
/// where the assembler looks for files.
Bodies recordModule(const llvm::Module &Unit, const SourceFacts &Facts,
                    const Strings &FileNames, const Strings &IncludeDirectories,
                    Record &Result);

} // namespace tia

#endif
