// Lists the entities of a unit, for the search for dead code.
#ifndef TIA_CLANG_PLUGIN_DECLARATIONS_DECLARATIONWALK_H
#define TIA_CLANG_PLUGIN_DECLARATIONS_DECLARATIONWALK_H

#include "clang-plugin/ast/FilesRead.h"
#include "indexer/record/Declarations.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace tia::dead {

Declarations findDeclarations(clang::ASTContext &Context, FilesRead &Files);

} // namespace tia::dead

#endif
