// Questions about one declaration.
#ifndef TIA_CLANG_PLUGIN_DECLARATIONS_DECLARATIONFACTS_H
#define TIA_CLANG_PLUGIN_DECLARATIONS_DECLARATIONFACTS_H

#include "indexer/record/Declarations.h"
#include <optional>

namespace clang {
class NamedDecl;
} // namespace clang

namespace tia::dead {

/// Nothing for what is never reported by itself, such as a field, a member
/// alias or a template specialisation.
std::optional<EntityKind> entityKindOf(const clang::NamedDecl &D);

bool isDefinition(const clang::NamedDecl &D);

/// Whether the language or a common library can use it without a word of the
/// project naming it.
bool isUsedImplicitly(const clang::NamedDecl &D);

/// ByUse, StartUp or Attribute.
Life ownLifeOf(const clang::NamedDecl &D);

/// For example "ns::Parser::parse(int) const". It holds no position.
std::string displayName(const clang::NamedDecl &D);

} // namespace tia::dead

#endif
