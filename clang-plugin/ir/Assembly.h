// What assembly text depends on, judged without parsing it.
#ifndef TIA_CLANG_PLUGIN_IR_ASSEMBLY_H
#define TIA_CLANG_PLUGIN_IR_ASSEMBLY_H

#include "support/Basics.h"

namespace tia {

/// Every word that could be a symbol. Mnemonics are among them, harmlessly.
std::vector<StringRef> namesInAssembly(StringRef Text);

/// The files that `.incbin` and `.include` read. No depfile lists them. A path
/// is empty when it is not written out, as in an assembler macro.
std::vector<StringRef> filesInAssembly(StringRef Text);

} // namespace tia

#endif
