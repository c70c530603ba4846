// How a record travels inside an object file.
#ifndef TIA_INDEXER_RECORD_SECTION_H
#define TIA_INDEXER_RECORD_SECTION_H

#include "support/Basics.h"

namespace tia {

constexpr llvm::StringLiteral SectionName = ".tia";

/// File-scope assembly that puts Bytes into the section. Only assembly gives
/// a section that is neither loaded at run time nor dropped by the linker.
std::string sectionAssembly(StringRef Bytes);

/// The reverse, for LTO objects, whose assembly is still text.
std::string sectionFromAssembly(StringRef Assembly);

} // namespace tia

#endif
