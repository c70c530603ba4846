// Two work lists take the place of RecursiveASTVisitor, so that no input can
// overflow the compiler's stack here.
#include "clang-plugin/ast/SourceWalk.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace tia {
namespace {

bool isInNamespace(const Decl &D, std::initializer_list<StringRef> Outermost) {
  StringRef Name;
  for (const DeclContext *Scope = D.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope))
      Name = Namespace->getName();
  return llvm::is_contained(Outermost, Name);
}

bool isFrameworkHeader(StringRef Path) {
  StringRef Name = Path.substr(Path.rfind('/') + 1);
  return Name.starts_with("gtest") || Name.starts_with("gmock") ||
         Name == "catch.hpp" || Name.starts_with("catch_") ||
         Name == "doctest.h" || Name == "doctest_fwd.h" ||
         Path.contains("boost/test/");
}

/// These frameworks have no namespace to tell their functions by.
bool isHeaderOfPlainFramework(StringRef Path, StringRef Function) {
  StringRef Name = Path.substr(Path.rfind('/') + 1);
  return Path.contains("CppUTest/") || Name == "qtestcase.h" ||
         Name == "cmocka.h" || Name == "unity_internals.h" ||
         Function == "tia_unity_run" ||
         (Name == "check.h" &&
          (Function == "_mark_point" || Function == "_ck_assert_failed"));
}

/// Whether Callee serves `assert` or a test framework, and takes a line number
/// to report it. `Return(__LINE__)` and `Values(__LINE__)` pass results.
bool reportsLine(const FunctionDecl &Callee) {
  if (Callee.getIdentifier() && Callee.getName() == "__assert_fail")
    return true;
  if (llvm::none_of(Callee.parameters(), [](const ParmVarDecl *Parameter) {
        StringRef Name = Parameter->getName();
        return Name.contains("line") || Name == "ln" || Name == "FuncLineNum";
      }))
    return false;
  const SourceManager &Sources = Callee.getASTContext().getSourceManager();
  StringRef Path = Sources.getFilename(
      Sources.getExpansionLoc(Callee.getCanonicalDecl()->getLocation()));
  // Some projects put their own helpers in these namespaces too.
  if (isInNamespace(Callee, {"testing", "Catch", "doctest", "boost"}))
    return isFrameworkHeader(Path);
  return isHeaderOfPlainFramework(
      Path, Callee.getIdentifier() ? Callee.getName() : "");
}

/// Text without each quoted path that ends in FileName.
std::string withoutQuotedPaths(StringRef Text, StringRef FileName) {
  std::string Kept;
  for (size_t At = 0; (At = Text.find(FileName)) != StringRef::npos;) {
    StringRef Before = Text.take_front(At);
    Text = Text.substr(At + FileName.size());
    // Each level of stringification escapes the quotes once more.
    bool IsQuoted = Before.contains('"') && Text.ltrim('\\').starts_with("\"");
    Kept +=
        IsQuoted ? Before.rsplit('"').first.str() : (Before + FileName).str();
  }
  return Kept + Text.str();
}

class SourceWalk {
public:
  SourceWalk(ASTContext &Context, FilesRead &Files)
      : Context(Context), Sources(Context.getSourceManager()), Files(Files),
        Mangler(
            ItaniumMangleContext::create(Context, Context.getDiagnostics())) {}

  SourceFacts run() {
    pushMembers(*Context.getTranslationUnitDecl());
    while (!Declarations.empty())
      visit(*Declarations.pop_back_val());
    for (const auto &[Callee, Arguments] : FrameworkCalls)
      noteAssertionLines(*Callee, Arguments);
    for (StringRef Text : OrdinaryTexts)
      Facts.AssertionTexts.erase(Text);
    return std::move(Facts);
  }

private:
  void push(const Decl *D) {
    if (D && !D->isInvalidDecl() && Seen.insert(D).second)
      Declarations.push_back(D);
  }

  void pushMembers(const DeclContext &Scope) {
    // `extern "C" {` may be opened in one file and filled from another.
    for (const Decl *D : Scope.decls())
      if (isa<LinkageSpecDecl>(D) || Files.isRecorded(D->getLocation()))
        push(D);
  }

  void pushInstances(const auto &Template) {
    for (const auto *Instance : Template.specializations())
      if (Files.isRecorded(Instance->getLocation()))
        push(Instance);
  }

  void visit(const Decl &D) {
    if (const auto *Function = dyn_cast<FunctionDecl>(&D))
      visitFunction(*Function);
    else if (const auto *Variable = dyn_cast<VarDecl>(&D))
      visitVariable(*Variable);
    else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(&D))
      pushInstances(*Template);
    else if (const auto *Template = dyn_cast<ClassTemplateDecl>(&D))
      pushInstances(*Template);
    else if (const auto *Template = dyn_cast<VarTemplateDecl>(&D))
      pushInstances(*Template);
    else if (const auto *Partial =
                 dyn_cast<ClassTemplatePartialSpecializationDecl>(&D))
      push(Partial->getSpecializedTemplate());
    else if (const auto *Friend = dyn_cast<FriendDecl>(&D))
      push(Friend->getFriendDecl());
    else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, RecordDecl>(D) &&
             !D.isTemplated())
      visitScope(D);
  }

  void visitScope(const Decl &Scope) {
    pushMembers(cast<DeclContext>(Scope));
    const auto *Class = dyn_cast<CXXRecordDecl>(&Scope);
    if (!Class || !Class->isCompleteDefinition() || !Class->isDynamicClass() ||
        Class->getNumVBases() > 0 || Class->isLocalClass())
      return;
    // libstdc++ calls a `std::streambuf`'s methods, and a `std::thread`'s body.
    auto IsOwn = [&](const CXXRecordDecl *Base) {
      return !Base->isDynamicClass() ||
             (Files.isRecorded(Base->getLocation()) &&
              !isInNamespace(*Base,
                             {"std", "testing", "Catch", "doctest", "boost"}));
    };
    if (!IsOwn(Class) || !Class->forallBases(IsOwn))
      return;
    std::string Name;
    llvm::raw_string_ostream Stream(Name);
    Mangler->mangleCXXVTable(Class, Stream);
    // Code generation numbers unnamed types in its own way.
    if (!StringRef(Name).contains("$_"))
      Facts.ClosedTables.insert(Name);
  }

  void visitFunction(const FunctionDecl &Declared) {
    const FunctionDecl *F = Declared.getDefinition();
    if (F != &Declared)
      return push(F);
    bool OnlyIfUsed = F->isInlined() && !F->hasAttr<UsedAttr>() &&
                      !isTemplateExplicitInstantiationOrSpecialization(
                          F->getTemplateSpecializationKind());
    if (F->isTemplated() || !F->doesThisDeclarationHaveABody() ||
        F->isConsteval() || isa<CXXDeductionGuideDecl>(F) ||
        (OnlyIfUsed && !F->isUsed()))
      return;

    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(F))
      for (const CXXCtorInitializer *Member : Constructor->inits())
        Statements.push_back(Member->getInit());
    Statements.push_back(F->getBody());
    DefinitionFacts Body = walkStatements();
    Body.HasOrdinaryBody = llvm::none_of(Body.Markers, [](const auto &Marker) {
      return Marker.first == MarkerKind::CompositionRoot;
    });

    for (const std::string &Name : namesOf(*F)) {
      notePosition(Name, *F);
      if (Body.Markers.empty() && Body.Lines.empty() &&
          !StringRef(Name).contains("$_"))
        continue;
      DefinitionFacts &Shared = Facts.Definitions[factKey(Name)];
      llvm::append_range(Shared.Markers, Body.Markers);
      Shared.Lines.insert(Body.Lines.begin(), Body.Lines.end());
      Shared.HasOrdinaryBody |= Body.HasOrdinaryBody;
    }
  }

  void visitVariable(const VarDecl &Variable) {
    if (Variable.isTemplated() || !Variable.hasGlobalStorage() ||
        Variable.isThisDeclarationADefinition() == VarDecl::DeclarationOnly)
      return;
    notePosition(mangle(&Variable), Variable);
    if (!Variable.isStaticLocal()) {
      Statements.push_back(Variable.getInit());
      walkStatements();
    }
  }

  DefinitionFacts walkStatements() {
    DefinitionFacts Body;
    llvm::SmallVector<uint64_t> OrdinaryNumbers;
    llvm::SmallPtrSet<const Stmt *, 16> AssertionLines;
    while (!Statements.empty()) {
      const Stmt *S = Statements.pop_back_val();
      if (!S)
        continue;
      if (const auto *Number = dyn_cast<IntegerLiteral>(S)) {
        uint64_t Value = Number->getValue().getLimitedValue();
        if (!isLine(*Number))
          OrdinaryNumbers.push_back(Value);
        else if (!AssertionLines.contains(S))
          Body.Lines.insert(Value);
      } else if (const auto *Text = dyn_cast<clang::StringLiteral>(S)) {
        noteMarker(*Text, Body);
        noteAssertionText(*Text);
      } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
        noteCall(Call->getDirectCallee(), {Call->getArgs(), Call->getNumArgs()},
                 AssertionLines);
      } else if (const auto *New = dyn_cast<CXXConstructExpr>(S)) {
        noteCall(New->getConstructor(), {New->getArgs(), New->getNumArgs()},
                 AssertionLines);
      } else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(S)) {
        if (isLine(*Default))
          if (std::optional<uint64_t> Line = valueOf(*Default))
            Body.Lines.insert(*Line);
      } else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(S)) {
        Statements.push_back(Default->getExpr());
      } else if (const auto *Local = dyn_cast<DeclStmt>(S)) {
        for (const Decl *D : Local->decls())
          push(D);
      } else if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
        pushMembers(*Lambda->getLambdaClass());
        llvm::append_range(Statements, Lambda->capture_inits());
        continue;
      }
      llvm::append_range(Statements, S->children());
    }
    for (uint64_t Value : OrdinaryNumbers)
      Body.Lines.erase(Value);
    return Body;
  }

  static void noteMarker(const clang::StringLiteral &Literal,
                         DefinitionFacts &Body) {
    StringRef Text = Literal.getBytes();
    if (!Text.consume_front("tia-marker:"))
      return;
    auto [Word, Argument] = Text.split(':');
    if (auto Kind = llvm::StringSwitch<std::optional<MarkerKind>>(Word)
                        .Case("symbol", MarkerKind::Symbol)
                        .Case("file", MarkerKind::File)
                        .Case("glob", MarkerKind::Glob)
                        .Case("root", MarkerKind::CompositionRoot)
                        .Default(std::nullopt))
      Body.Markers.emplace_back(*Kind, Argument);
  }

  /// An assertion keeps its arguments as text, for its message, after macros in
  /// them were expanded. For `CHECK(GENERATE(1, 2))`, or a lambda with
  /// assertions of its own, that text holds `__FILE__`, `__LINE__` and local
  /// names that end in `__COUNTER__`.
  void noteAssertionText(const clang::StringLiteral &Literal) {
    StringRef Text = Literal.getBytes();
    if (!Text.contains('"'))
      return;
    if (std::none_of(Literal.tokloc_begin(), Literal.tokloc_end(),
                     [&](SourceLocation Token) {
                       return isStringifiedByFramework(Token);
                     }))
      return OrdinaryTexts.push_back(Text);
    PresumedLoc Place = Sources.getPresumedLoc(Literal.getBeginLoc());
    StringRef Path = Place.isValid() ? Place.getFilename() : "";
    StringRef Name = Path.substr(Path.rfind('/') + 1);
    if (Name.empty())
      return;
    if (std::string Bare = withoutQuotedPaths(Text, Name); Bare != Text)
      Facts.AssertionTexts[Text] = std::move(Bare);
  }

  /// `#` makes its token in scratch space.
  bool isStringifiedByFramework(SourceLocation Token) const {
    while (Token.isMacroID() && Sources.isMacroArgExpansion(Token))
      Token = Sources.getImmediateSpellingLoc(Token);
    return Token.isMacroID() &&
           Sources.isWrittenInScratchSpace(Sources.getSpellingLoc(Token)) &&
           isFrameworkHeader(Sources.getFilename(Sources.getSpellingLoc(
               Sources.getImmediateExpansionRange(Token).getBegin())));
  }

  void noteCall(const FunctionDecl *Callee, ArrayRef<const Expr *> Arguments,
                llvm::SmallPtrSetImpl<const Stmt *> &AssertionLines) {
    if (!Callee)
      return;
    for (const Expr *Argument : Arguments) {
      if (!Argument->getType()->isIntegralOrEnumerationType() ||
          !Argument->isPRValue())
        continue;
      auto [Known, IsNew] = ReportsLine.try_emplace(Callee);
      if (IsNew)
        Known->second = reportsLine(*Callee);
      if (!Known->second)
        return;
      FrameworkCalls[Callee->getCanonicalDecl()].push_back(Argument);
      AssertionLines.insert(Argument->IgnoreParenCasts());
    }
  }

  void noteAssertionLines(const FunctionDecl &Callee,
                          ArrayRef<const Expr *> Arguments) {
    std::set<uint64_t> Lines, Ordinary;
    for (const Expr *Argument : Arguments)
      if (std::optional<uint64_t> Value = valueOf(*Argument))
        (isLine(*Argument) ? Lines : Ordinary).insert(*Value);
    for (uint64_t Value : Ordinary)
      Lines.erase(Value);
    for (const std::string &Name : namesOf(Callee))
      Facts.AssertionLines[factKey(Name)].insert(Lines.begin(), Lines.end());
  }

  bool isLine(const Expr &Written) const {
    const Expr *E = Written.IgnoreParenCasts();
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
      E = Default->getExpr()->IgnoreParenCasts();
    if (const auto *Builtin = dyn_cast<SourceLocExpr>(E))
      return Builtin->isIntType();
    SourceLocation Place = E->getExprLoc();
    if (!isa<IntegerLiteral>(E) || !Place.isMacroID())
      return false;
    // The number is made in scratch space, by expanding the token `__LINE__`.
    while (Sources.isMacroArgExpansion(Place))
      Place = Sources.getImmediateSpellingLoc(Place);
    if (!Place.isMacroID())
      return false;
    SourceLocation Token = Sources.getImmediateExpansionRange(Place).getBegin();
    bool Invalid = false;
    const char *Text =
        Sources.getCharacterData(Sources.getSpellingLoc(Token), &Invalid);
    return !Invalid && std::strncmp(Text, "__LINE__", 8) == 0;
  }

  std::optional<uint64_t> valueOf(const Expr &E) const {
    Expr::EvalResult Result;
    if (E.isValueDependent() || !E.EvaluateAsInt(Result, Context))
      return std::nullopt;
    return Result.Val.getInt().getLimitedValue();
  }

  void notePosition(StringRef Name, const Decl &D) {
    if (std::optional<Position> Where = Files.positionOf(D.getLocation())) {
      Facts.Positions[Name] = *Where;
      if (Name.contains("$_"))
        Facts.Positions.try_emplace(factKey(Name), *Where);
    }
  }

  std::string mangle(GlobalDecl Entity) {
    const auto *Named = cast<NamedDecl>(Entity.getDecl());
    if (!Mangler->shouldMangleDeclName(Named))
      return Named->getNameAsString();
    std::string Name;
    llvm::raw_string_ostream Stream(Name);
    Mangler->mangleName(Entity, Stream);
    return Name;
  }

  Strings namesOf(const FunctionDecl &F) {
    if (const auto *C = dyn_cast<CXXConstructorDecl>(&F))
      return {mangle({C, Ctor_Complete}), mangle({C, Ctor_Base})};
    if (const auto *D = dyn_cast<CXXDestructorDecl>(&F))
      return {mangle({D, Dtor_Complete}), mangle({D, Dtor_Base}),
              mangle({D, Dtor_Deleting})};
    return {mangle(&F)};
  }

  ASTContext &Context;
  const SourceManager &Sources;
  FilesRead &Files;
  std::unique_ptr<ItaniumMangleContext> Mangler;
  SourceFacts Facts;
  llvm::SmallVector<const Decl *> Declarations;
  llvm::SmallVector<const Stmt *> Statements;
  llvm::DenseSet<const Decl *> Seen;
  llvm::DenseMap<const FunctionDecl *, bool> ReportsLine;
  /// Equal literals become one in the IR, so these must count in full.
  std::vector<StringRef> OrdinaryTexts;
  /// The integer arguments of all calls to each function that reportsLine.
  llvm::MapVector<const FunctionDecl *, std::vector<const Expr *>>
      FrameworkCalls;
};

} // namespace

SourceFacts walkSource(ASTContext &Context, FilesRead &Files) {
  return SourceWalk(Context, Files).run();
}

} // namespace tia
