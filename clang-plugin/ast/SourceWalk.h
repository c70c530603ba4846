// Collects positions, markers and uses of `__LINE__` from the AST.
#ifndef TIA_CLANG_PLUGIN_AST_SOURCEWALK_H
#define TIA_CLANG_PLUGIN_AST_SOURCEWALK_H

#include "clang-plugin/ast/FilesRead.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace tia {

/// Looks only at code that can be emitted, in the files that Files records.
SourceFacts walkSource(clang::ASTContext &Context, FilesRead &Files);

} // namespace tia

#endif
