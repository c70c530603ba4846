// The walk sees the code as it is written: no template instance, no type and no
// system header. Whatever it makes no entity of stays part of the text around
// it, and is never reported. Work lists take the place of recursion.
#include "clang-plugin/declarations/DeclarationWalk.h"
#include "clang-plugin/declarations/DeclarationFacts.h"
#include "clang-plugin/declarations/UseCollector.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace tia::dead {
namespace {

class DeclarationWalk {
public:
  DeclarationWalk(ASTContext &Context, FilesRead &Files)
      : Context(Context), Sources(Context.getSourceManager()), Files(Files),
        Outlines(Files.Files.size()), Collector(Result) {}

  Declarations run() {
    std::vector<StringRef> PastedText = surveyBuffers();
    walkScopes();
    for (const Decl *D : Written)
      walkCode(*D);
    noteInstances();
    for (uint32_t File = 0; File < Outlines.size(); ++File)
      if (!Outlines[File].IsSkipped)
        Collector.addFile(File, Files.Texts[File], Outlines[File]);
    for (StringRef Text : PastedText)
      Collector.addLooseText(Text);
    Collector.finish();
    return std::move(Result);
  }

private:
  struct Place {
    uint32_t File = 0;
    uint32_t Offset = 0;
    FileID Buffer;
  };

  /// Marks the files to skip, and gives the text that `##` has made.
  std::vector<StringRef> surveyBuffers() {
    std::vector<StringRef> Pasted;
    for (unsigned I = 1; I < Sources.local_sloc_entry_size(); ++I) {
      const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(I);
      if (!Entry.isFile())
        continue;
      const SrcMgr::FileInfo &Info = Entry.getFile();
      if (SrcMgr::isSystem(Info.getFileCharacteristic())) {
        if (auto File = Files.indexOf(
                SourceLocation::getFromRawEncoding(Entry.getOffset())))
          Outlines[*File].IsSkipped = true;
      } else if (!Info.getContentCache().OrigEntry) {
        // The others hold the predefined macros and those of `-D`.
        if (auto Text = Info.getContentCache().getBufferIfLoaded();
            Text && Text->getBufferIdentifier() == "<scratch space>")
          Pasted.push_back(Text->getBuffer());
      }
    }
    return Pasted;
  }

  /// For a macro's argument, where it is written. Nothing outside the project.
  std::optional<Place> placeOf(SourceLocation Location) {
    if (Location.isInvalid())
      return std::nullopt;
    Location = Sources.getFileLoc(Location);
    auto [Buffer, Offset] = Sources.getDecomposedLoc(Location);
    if (Buffer != LastBuffer) {
      LastBuffer = Buffer;
      LastFile = Files.indexOf(Location);
    }
    if (!LastFile || Outlines[*LastFile].IsSkipped)
      return std::nullopt;
    return Place{*LastFile, Offset, Buffer};
  }

  /// In source order, so that a class comes before its members.
  void walkScopes() {
    struct Cursor {
      DeclContext::decl_iterator Next;
      const Decl *Previous = nullptr;
    };
    std::vector<Cursor> Open = {
        {Context.getTranslationUnitDecl()->decls_begin()}};
    while (!Open.empty()) {
      if (Open.back().Next == DeclContext::decl_iterator()) {
        Open.pop_back();
        continue;
      }
      const Decl *Outer = *Open.back().Next++;
      // `extern "C" {` may be opened in one file and filled from another.
      if (Outer->isImplicit() || Outer->isInvalidDecl() ||
          (!isa<LinkageSpecDecl>(Outer) && !placeOf(Outer->getLocation())))
        continue;
      const Decl *Previous = std::exchange(Open.back().Previous, Outer);
      const Decl *D = Outer;
      if (const auto *Template = dyn_cast<RedeclarableTemplateDecl>(Outer)) {
        D = Template->getTemplatedDecl();
        Instances.push_back(Template);
      }
      if (const auto *Named = dyn_cast<NamedDecl>(D))
        declare(*Named, *Outer, Previous);
      if (entityOf(D) == NoEntity &&
          Outer->getLexicalDeclContext()->getRedeclContext()->isFileContext() &&
          !isa<NamespaceDecl, LinkageSpecDecl, UsingDirectiveDecl, UsingDecl,
               NamespaceAliasDecl, EmptyDecl>(D))
        Outlines[placeOf(Outer->getLocation())->File].HasLooseCode = true;
      const auto *Class = dyn_cast<CXXRecordDecl>(D);
      if (isa<FunctionDecl, VarDecl, FieldDecl, FriendDecl>(D))
        Written.push_back(D);
      else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, RecordDecl>(D) &&
               !(Class && (Class->isLambda() ||
                           isTemplateInstantiation(
                               Class->getTemplateSpecializationKind()))))
        Open.push_back({cast<DeclContext>(D)->decls_begin()});
    }
  }

  /// As in `int A, B;` and `struct S {} A;`.
  static bool shareText(const Decl *First, const Decl *Second) {
    if (!First || !Second || Second->isImplicit())
      return false;
    if (const auto *Tag = dyn_cast<TagDecl>(First))
      return Tag->isEmbeddedInDeclarator() && Tag->isCompleteDefinition();
    return First->getBeginLoc() == Second->getBeginLoc();
  }

  uint32_t entityOf(const Decl *D) const {
    auto Known = D ? Entities.find(D->getLocation()) : Entities.end();
    return Known == Entities.end() ? NoEntity : Known->second;
  }

  /// The first of the project's types among the parameters.
  uint32_t typeServedBy(const NamedDecl &D) const {
    if (const auto *F = dyn_cast<FunctionDecl>(&D))
      for (const ParmVarDecl *Parameter : F->parameters()) {
        QualType Type = Parameter->getType().getNonReferenceType();
        if (Type->isPointerType())
          Type = Type->getPointeeType();
        if (uint32_t Found = entityOf(Type->getAsTagDecl()); Found != NoEntity)
          return Found;
      }
    return NoEntity;
  }

  /// Outer is the template if D is its pattern, else D.
  void declare(const NamedDecl &D, const Decl &Outer, const Decl *Previous) {
    std::optional<EntityKind> Kind = entityKindOf(D);
    if (!Kind || D.getLocation().isMacroID() || entityOf(&D) != NoEntity ||
        shareText(Previous, &Outer))
      return;
    // `typedef struct S {} T;` is one entity, and takes the name T.
    const NamedDecl *Named = &D;
    const Decl *Next = Outer.getNextDeclInContext();
    const auto *Tag = dyn_cast<TagDecl>(&D);
    if (shareText(&Outer, Next)) {
      Named = dyn_cast<TypedefDecl>(Next);
      if (!Tag || !Named || Named->getLocation().isMacroID() ||
          shareText(Next, Next->getNextDeclInContext()))
        return;
    } else if (Tag && Tag->isEmbeddedInDeclarator()) {
      return;
    }
    if (Named->getDeclName().isEmpty())
      return;

    Entity Added{.Kind = *Kind};
    bool IsImplicit = isUsedImplicitly(*Named);
    const auto *Class = dyn_cast<RecordDecl>(D.getDeclContext());
    uint32_t Parent = Class        ? entityOf(Class)
                      : IsImplicit ? typeServedBy(D)
                                   : NoEntity;
    if (Parent == NoEntity && (Class || IsImplicit))
      return;
    Added.Parent = Parent + 1;
    Added.Lives = IsImplicit ? Life::WithParent : Life::ByUse;
    Added.IsPrivate = D.getAccessUnsafe() == AS_private;
    Added.IsTemplate = D.isTemplated();
    uint32_t Index = addExtent(D, Named == &D ? Outer : *Named, Added);
    if (Index == NoEntity)
      return;

    addName(D, Index);
    if (Named != &D)
      addName(*Named, Index);
    if (const auto *Enum = dyn_cast<EnumDecl>(&D))
      for (const EnumConstantDecl *Enumerator : Enum->enumerators())
        addName(*Enumerator, Index);
    Entity &E = Result.Entities[Index];
    E.Lives = std::max({E.Lives, ownLifeOf(D), foreignLifeOf(D)});
    if (E.Name.empty() && isDefinition(D))
      E.Name = displayName(*Named);
  }

  Life foreignLifeOf(const NamedDecl &D) {
    const Decl *First = D.getCanonicalDecl();
    const auto *F = dyn_cast<FunctionDecl>(&D);
    // Runtimes look for names such as `__asan_default_options`.
    bool IsHook = F && F->getIdentifier() && !isa<CXXMethodDecl>(F) &&
                  (F->getName().starts_with("__") || F->getBuiltinID() != 0);
    return IsHook || (First != &D && !placeOf(First->getLocation()))
               ? Life::Foreign
               : Life::ByUse;
  }

  /// Gives the entity that D declares, which is Added if it is the first.
  uint32_t addExtent(const NamedDecl &D, const Decl &Outer, Entity &Added) {
    // `template <class T> template <class U> void A<T>::f()` starts before its
    // template does.
    auto Begin = placeOf(Sources.getExpansionLoc(Outer.getBeginLoc()));
    auto Own = placeOf(Sources.getExpansionLoc(D.getBeginLoc()));
    SourceLocation Last = Sources.getExpansionRange(Outer.getEndLoc()).getEnd();
    auto End = placeOf(Last);
    auto Name = placeOf(D.getLocation());
    if (!Begin || !Own || !End || !Name || Begin->Buffer != Name->Buffer ||
        Own->Buffer != Name->Buffer || End->Buffer != Name->Buffer ||
        Begin->Offset > Name->Offset || End->Offset < Name->Offset)
      return NoEntity;
    uint32_t First = std::min(Begin->Offset, Own->Offset);

    // A file may be included twice, say in two namespaces.
    auto [Known, IsNew] = ByOffset.try_emplace({Name->File, Name->Offset});
    if (!IsNew)
      return Known->second;
    Known->second =
        ByFirstDecl.try_emplace(D.getCanonicalDecl(), Result.Entities.size())
            .first->second;
    if (Known->second == Result.Entities.size())
      Result.Entities.push_back(std::move(Added));
    Outlines[Name->File].Spans.push_back(
        {First, Name->Offset, End->Offset + 1, Known->second});

    // Attributes may come between the declarator and its semicolon.
    uint32_t Closing = End->Offset;
    if (StringRef Rest = Files.Texts[Name->File].substr(Closing);
        !Rest.starts_with("}"))
      if (size_t At = Rest.find_first_of(";{}#/");
          At != StringRef::npos && Rest[At] == ';')
        Closing += At;
    auto LineAt = [&](uint32_t Offset) {
      return Sources.getLineNumber(Name->Buffer, Offset);
    };
    uint32_t FirstLine = LineAt(First);
    Result.Entities[Known->second].Extents.push_back(
        {Name->File, LineAt(Name->Offset), FirstLine, LineAt(Closing),
         isDefinition(D)});
    return Known->second;
  }

  void addName(const NamedDecl &D, uint32_t Index) {
    Entities[D.getLocation()] = Index;
    if (!D.getIdentifier())
      return;
    Entity &E = Result.Entities[Index];
    if (D.isReferenced())
      E.Referenced = Usage::Hidden;
    uint32_t Word = Collector.indexOf(D.getName());
    if (isa<EnumConstantDecl>(D) || !llvm::is_contained(E.Words, Word))
      E.Words.push_back(Word);
    mention(D.getLocation(), D, NoEntity);
  }

  void mention(SourceLocation Location, const NamedDecl &D, uint32_t Target) {
    StringRef Word = D.getIdentifier() ? D.getName() : "";
    if (Target == NoEntity && Word.empty())
      return;
    if (std::optional<Place> At = placeOf(Location))
      Outlines[At->File].Mentions.push_back({At->Offset, Target, Word});
    else if (Target != NoEntity)
      Result.Loose.Entities.push_back(Target);
  }

  /// An instance has the location of its pattern, which is how it is found.
  void use(SourceLocation Location, const ValueDecl &D) {
    auto [Known, IsNew] = Meanings.try_emplace(&D);
    if (IsNew) {
      const auto *Variable = dyn_cast<VarDecl>(&D);
      if (uint32_t Target = entityOf(&D); Target != NoEntity)
        Known->second = Target;
      else if (isa<FieldDecl, BindingDecl>(D) ||
               (Variable && Variable->hasLocalStorage()) ||
               !Files.isRecorded(D.getLocation()))
        Known->second = NoEntity;
    }
    if (Known->second)
      mention(Location, D, *Known->second);
  }

  void walkCode(const Decl &Declared) {
    const Decl *D = &Declared;
    if (const auto *Friend = dyn_cast<FriendDecl>(D))
      D = Friend->getFriendDecl();
    // Loading every body of a precompiled header would undo its gain.
    if (!D || (D->isFromASTFile() && !D->isUsed()))
      return;
    if (const auto *F = dyn_cast<FunctionDecl>(D)) {
      for (const ParmVarDecl *Parameter : F->parameters())
        mention(Parameter->getLocation(), *Parameter, NoEntity);
      if (F->doesThisDeclarationHaveABody())
        pushBody(*F);
    } else if (const auto *Field = dyn_cast<FieldDecl>(D)) {
      mention(Field->getLocation(), *Field, NoEntity);
    } else if (const auto *Variable = dyn_cast<VarDecl>(D)) {
      Statements.push_back(Variable->getInit());
    }
    while (!Statements.empty())
      if (const Stmt *S = Statements.pop_back_val())
        visit(*S);
  }

  void pushBody(const FunctionDecl &F) {
    Statements.push_back(F.getBody());
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
      for (const CXXCtorInitializer *Init : Constructor->inits()) {
        if (!Init->isWritten())
          continue;
        Statements.push_back(Init->getInit());
        if (const FieldDecl *Field = Init->getMember())
          mention(Init->getMemberLocation(), *Field, NoEntity);
      }
  }

  void visit(const Stmt &S) {
    if (const auto *Reference = dyn_cast<DeclRefExpr>(&S))
      return use(Reference->getLocation(), *Reference->getDecl());
    if (const auto *Member = dyn_cast<MemberExpr>(&S))
      use(Member->getMemberLoc(), *Member->getMemberDecl());
    else if (const auto *Local = dyn_cast<DeclStmt>(&S))
      for (const Decl *D : Local->decls())
        if (const auto *V = dyn_cast<VarDecl>(D); V && V->hasLocalStorage())
          mention(V->getLocation(), *V, NoEntity);
    for (const Stmt *Child : S.children())
      Statements.push_back(Child);
  }

  /// The compiler marks the instance as referenced, and not its pattern.
  void noteInstances() {
    llvm::DenseSet<const Decl *> Seen;
    while (!Instances.empty()) {
      const Decl *D = Instances.pop_back_val();
      if (isa<RedeclarableTemplateDecl>(D) &&
          !Seen.insert(D->getCanonicalDecl()).second)
        continue;
      if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D))
        llvm::append_range(Instances, Template->specializations());
      else if (const auto *Template = dyn_cast<ClassTemplateDecl>(D))
        llvm::append_range(Instances, Template->specializations());
      else if (const auto *Template = dyn_cast<VarTemplateDecl>(D))
        llvm::append_range(Instances, Template->specializations());
      else if (const auto *Class = dyn_cast<CXXRecordDecl>(D))
        llvm::append_range(Instances, Class->noload_decls());
      if (!D->isImplicit() && D->isThisDeclarationReferenced())
        if (uint32_t Pattern = entityOf(D); Pattern != NoEntity)
          Result.Entities[Pattern].Referenced = Usage::Hidden;
    }
  }

  ASTContext &Context;
  const SourceManager &Sources;
  FilesRead &Files;
  Declarations Result;
  std::vector<FileOutline> Outlines;
  UseCollector Collector;
  FileID LastBuffer;
  std::optional<uint32_t> LastFile;

  /// By the location of each name that declares one.
  llvm::DenseMap<SourceLocation, uint32_t> Entities;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> ByOffset;
  llvm::DenseMap<const Decl *, uint32_t> ByFirstDecl;
  /// Nothing where it may be another unit's entity, so its name must count.
  llvm::DenseMap<const Decl *, std::optional<uint32_t>> Meanings;
  std::vector<const Decl *> Written;
  llvm::SmallVector<const Decl *> Instances;
  llvm::SmallVector<const Stmt *> Statements;
};

} // namespace

Declarations findDeclarations(ASTContext &Context, FilesRead &Files) {
  return DeclarationWalk(Context, Files).run();
}

} // namespace tia::dead
