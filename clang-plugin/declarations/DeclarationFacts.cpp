#include "clang-plugin/declarations/DeclarationFacts.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace tia::dead {

std::optional<EntityKind> entityKindOf(const NamedDecl &D) {
  if (const auto *F = dyn_cast<FunctionDecl>(&D)) {
    // A deleted overload does its work by not being called.
    if (F->isDeleted() || isa<CXXDeductionGuideDecl>(F) ||
        F->getTemplateSpecializationKind() != TSK_Undeclared ||
        F->getDependentSpecializationInfo())
      return std::nullopt;
    return isa<CXXMethodDecl>(F) ? EntityKind::Method : EntityKind::Function;
  }
  if (const auto *V = dyn_cast<VarDecl>(&D)) {
    if (isa<VarTemplateSpecializationDecl, DecompositionDecl>(V) ||
        V->getTemplateSpecializationKind() != TSK_Undeclared)
      return std::nullopt;
    return EntityKind::Variable;
  }
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&D))
    if (isa<ClassTemplateSpecializationDecl>(Class) ||
        Class->getTemplateSpecializationKind() != TSK_Undeclared)
      return std::nullopt;
  if (isa<TagDecl, ConceptDecl>(D) ||
      (isa<TypedefNameDecl>(D) && !D.isCXXClassMember()))
    return EntityKind::Type;
  return std::nullopt;
}

bool isDefinition(const NamedDecl &D) {
  if (const auto *F = dyn_cast<FunctionDecl>(&D))
    return F->isThisDeclarationADefinition();
  // `static const int Limit = 3;` in a class needs no other definition.
  if (const auto *V = dyn_cast<VarDecl>(&D))
    return V->hasInit() ||
           V->isThisDeclarationADefinition() != VarDecl::DeclarationOnly;
  const auto *Tag = dyn_cast<TagDecl>(&D);
  return !Tag || Tag->isThisDeclarationADefinition();
}

/// Libraries test for these with SFINAE or concepts, which leaves no code
/// behind, and may silently do something else when one is missing.
static bool isProtocolName(StringRef Name) {
  static const llvm::StringSet<> Names = [] {
    llvm::StringSet<> All;
    for (StringRef Word : llvm::split(
             "begin end cbegin cend rbegin rend crbegin crend size data empty "
             "get swap iter_swap iter_move iterator const_iterator sentinel "
             "value_type type value push_back push_front insert reserve lock "
             "unlock try_lock lock_shared unlock_shared try_lock_shared "
             "allocate deallocate construct destroy max_size rebind pointer "
             "select_on_container_copy_construction is_transparent min max "
             "promise_type get_return_object initial_suspend final_suspend "
             "get_return_object_on_allocation_failure unhandled_exception "
             "return_void return_value yield_value await_transform await_ready "
             "await_suspend await_resume make_error_code make_error_condition "
             "hash_value tag_invoke format_as to_json from_json serialize "
             "intrusive_ptr_add_ref intrusive_ptr_release PrintTo "
             "AbslStringify AbslHashValue SetUpTestSuite TearDownTestSuite "
             "SetUpTestCase TearDownTestCase",
             ' '))
      All.insert(Word);
    return All;
  }();
  return Names.contains(Name);
}

bool isUsedImplicitly(const NamedDecl &D) {
  if (!D.getDeclName().isIdentifier())
    return true;
  const auto *Method = dyn_cast<CXXMethodDecl>(&D);
  // With a dependent base, only `override` and `final` show that it is virtual.
  if (Method &&
      (Method->isVirtual() || Method->hasAttr<OverrideAttr>() ||
       Method->hasAttr<FinalAttr>() ||
       (Method->isInstance() && Method->getParent()->hasAnyDependentBases())))
    return true;
  return isProtocolName(D.getName());
}

Life ownLifeOf(const NamedDecl &D) {
  for (const Attr *A : D.attrs())
    if (isa<UsedAttr, RetainAttr, UnusedAttr, ConstructorAttr, DestructorAttr,
            SectionAttr, AliasAttr, IFuncAttr, AsmLabelAttr>(A))
      return Life::Attribute;
  const auto *V = dyn_cast<VarDecl>(&D);
  if (!V || V->isTemplated() || !isDefinition(*V) || V->isConstexpr())
    return Life::ByUse;
  const ASTContext &Context = V->getASTContext();
  bool RunsCode = Context.getLangOpts().CPlusPlus &&
                  (V->getType().isDestructedType() != QualType::DK_none ||
                   (V->hasInit() && !V->hasConstantInitialization()));
  return RunsCode ? Life::StartUp : Life::ByUse;
}

std::string displayName(const NamedDecl &D) {
  llvm::SmallVector<StringRef> Scopes;
  for (const DeclContext *Scope = D.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && Named->getIdentifier() && !Scope->isInlineNamespace())
      Scopes.push_back(Named->getName());
  std::string Name;
  for (StringRef Scope : llvm::reverse(Scopes))
    Name.append(Scope).append("::");

  PrintingPolicy Policy = D.getASTContext().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  llvm::raw_string_ostream Out(Name);
  D.getDeclName().print(Out, Policy);
  const auto *F = dyn_cast<FunctionDecl>(&D);
  if (!F)
    return Name;
  llvm::ListSeparator Comma;
  Out << '(';
  for (const ParmVarDecl *Parameter : F->parameters())
    Parameter->getType().print(Out << Comma, Policy);
  if (F->isVariadic())
    Out << Comma << "...";
  Out << ')';
  if (const auto *Method = dyn_cast<CXXMethodDecl>(F)) {
    Out << (Method->isConst() ? " const" : "");
    if (Method->getRefQualifier() != RQ_None)
      Out << (Method->getRefQualifier() == RQ_LValue ? " &" : " &&");
  }
  return Name;
}

} // namespace tia::dead
