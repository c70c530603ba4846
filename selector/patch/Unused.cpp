#include "selector/patch/Unused.h"
#include "selector/patch/SureUses.h"

namespace tia::dead {
namespace {

/// Whether the compiler says nothing if what Own declares has no use.
bool mayBeUnused(const SourceText &Text, const Statement &Own,
                 const Declarators &Parts) {
  if (Parts.Names.empty() ||
      llvm::any_of(
          ArrayRef<StringRef>{"typedef", "using", "friend", "template"},
          [&](StringRef Word) { return Parts.has(Word); }))
    return true;
  for (uint32_t I = Own.Begin; I < std::min(Own.Body, Own.End); ++I)
    if (Text.at(I).Text.contains_insensitive("unused") &&
        (Text.at(I - 1).isAny({"(", "["}) || looksLikeMacro(Text.at(I))))
      return true;
  // Its destructor counts as a use. Of other types that is not known here.
  return !Parts.IsFunction && Parts.has("std") && !Parts.has("*") &&
         !Parts.has("&") &&
         llvm::any_of(ArrayRef<StringRef>{"string", "vector", "deque", "list",
                                          "map", "set", "unordered_map",
                                          "unordered_set", "unique_ptr",
                                          "shared_ptr", "function"},
                      [&](StringRef Word) { return Parts.has(Word); });
}

/// Whether it is a function or a variable outside classes that must be used.
/// IsShared says that another file declares it too.
bool needsLocalUse(const ParsedFile &File, StringRef Path, const Statement &Own,
                   bool IsShared) {
  Declarators Parts = declaratorsOf(File.Text, Own);
  if ((Own.Parent != NoIndex &&
       File.Statements[Own.Parent].Kind != StatementKind::Namespace) ||
      Own.Kind == StatementKind::Namespace || Parts.has("extern") ||
      mayBeUnused(File.Text, Own, Parts))
    return false;
  // `enum E { A };` and `struct S;` declare no variable.
  if (!Parts.Specifiers.empty() &&
      llvm::is_contained({"enum", "struct", "class", "union", "namespace"},
                         Parts.Specifiers.back()) &&
      File.Text.at(Parts.Names.front() - 1).isWord())
    return false;
  bool IsConstant = false, IsInline = Parts.has("constexpr");
  for (StringRef Word : Parts.Specifiers) {
    IsConstant = Word == "const" || (IsConstant && Word != "*");
    IsInline |= Word.contains_insensitive("inline");
  }
  IsConstant = !Parts.IsFunction && (IsConstant || Parts.has("constexpr"));
  if (!isSourceFile(Path) && (IsInline || IsConstant))
    return false;
  return Parts.has("static") || Own.IsUnnamed ||
         (IsConstant && !IsShared && !Path.ends_with(".c"));
}

/// The statements inside Outer, at any depth.
ArrayRef<Statement> statementsIn(const ParsedFile &File,
                                 const Statement &Outer) {
  return ArrayRef(File.Statements)
      .drop_front(&Outer - File.Statements.data() + 1)
      .take_while([&](const Statement &S) { return S.Begin < Outer.End; });
}

} // namespace

UnusedCheck::UnusedCheck(const UseGraph &G, ProjectText &Project,
                         const Deletion &Plan)
    : G(G), Project(Project), Plan(Plan), Users(G.Entities.size()) {
  for (auto [Id, V] : llvm::enumerate(G.Vertices))
    if (V.Kind == VertexKind::Entity || V.Kind == VertexKind::Text)
      for (VertexId Used : V.Needs)
        if (G.isEntity(Used) && Used != Id && G.Entities[Used].Parent != Id)
          Users[Used].push_back(Id);
  for (auto [Id, E] : llvm::enumerate(G.Entities)) {
    for (VertexId Up = E.Parent; Up != NoVertex; Up = G.Entities[Up].Parent)
      Members[Up].push_back(Id);
    if (E.Kind == EntityKind::Type && E.Word != NoVertex)
      ClassesByWord[G.Vertices[E.Word].Label].push_back(Id);
    if (E.Extents.front().File != E.Extents.back().File)
      Shared.insert({E.Extents.front().File, E.Extents.front().Line});
  }
}

/// Of its definition. Null if that is not the project's, or cannot be found.
const Statement *UnusedCheck::statementOf(VertexId Id) {
  const Extent &Place = G.Entities[Id].Extents.front();
  if (!Place.IsDefinition || !G.Files[Place.File].IsOwn)
    return nullptr;
  const ParsedFile &File = Project.parsed(Place.File);
  uint32_t Index = findCut(Project, G, Id, Place).Index;
  return Index == NoIndex ? nullptr : &File.Statements[Index];
}

std::vector<Spared> UnusedCheck::lastUsersOf(VertexId Id) {
  const MergedEntity &E = G.Entities[Id];
  auto Goes = [&](VertexId User) {
    return G.isEntity(User) && Plan.Goes[User];
  };
  if (Plan.Goes[Id] || E.Kind == EntityKind::Type || E.IsTemplate ||
      llvm::none_of(Users[Id], Goes))
    return {};
  const Extent &Home = E.Extents.front();
  const Statement *Own = statementOf(Id);
  StringRef Path = G.Files[Home.File].Path;
  if (!Own || !needsLocalUse(Project.parsed(Home.File), Path, *Own,
                             Shared.contains({Home.File, Home.Line})))
    return {};

  // Each unit has its own copy of what a header defines.
  auto FileOf = [&](VertexId User) {
    return G.isEntity(User) && !isSourceFile(Path)
               ? G.Entities[User].Extents.front().File
               : Home.File;
  };
  // A template may have no instance left.
  auto IsTemplate = [&](VertexId User) {
    return G.isEntity(User) && G.Entities[User].IsTemplate;
  };
  llvm::DenseSet<uint32_t> Served;
  for (VertexId User : Users[Id])
    if (!Goes(User) && !IsTemplate(User))
      Served.insert(FileOf(User));
  std::vector<Spared> Last;
  for (VertexId User : Users[Id])
    if (Goes(User) && !Served.contains(Home.File) &&
        (IsTemplate(User) || Served.insert(FileOf(User)).second))
      Last.push_back({User, {Obstacle::LeavesUnused, E.Name}});
  return Last;
}

bool UnusedCheck::goes(uint32_t File, uint32_t Index) {
  ArrayRef<Statement> All = Project.parsed(File).Statements;
  while (Index != NoIndex && !DoomedStatements.contains({File, Index}))
    Index = All[Index].Parent;
  return Index != NoIndex;
}

void UnusedCheck::addWordsOf(VertexId Id, UsersByWord &ByWord) {
  auto Add = [&](StringRef Word) {
    if (std::vector<VertexId> &List = ByWord[Word];
        List.empty() || List.back() != Id)
      List.push_back(Id);
  };
  for (const Extent &Place : G.Entities[Id].Extents)
    for (const Token &T : itemsOn(Project.parsed(Place.File).Text.Code,
                                  {Place.FirstLine, Place.LastLine})) {
      if (T.isWord())
        Add(T.Text);
      if (const Expansion *Macro = Project.Defined.find(T.Text))
        llvm::for_each(Macro->Tokens.keys(), Add);
    }
}

/// Spares the shortest of Lost that surely uses it, or else them all. Class is
/// NoVertex unless it is a field.
void UnusedCheck::keepUseOf(const Token &Name, VertexId Class,
                            ArrayRef<VertexId> Lost) {
  uint32_t Shortest = UINT32_MAX;
  ArrayRef<VertexId> Chosen = Lost;
  for (const VertexId &Id : Lost) {
    const MergedEntity &E = G.Entities[Id];
    const Statement *Own = statementOf(Id);
    if (!Own || Own->Kind != StatementKind::Simple ||
        Own->End - Own->Begin >= Shortest ||
        (Class != NoVertex && E.Parent != Class))
      continue;
    const SourceText &Text = Project.parsed(E.Extents.front().File).Text;
    SureUses Uses(Project.Defined);
    Uses.add(Text, *Own, Class == NoVertex ? 0 : Text.at(Own->Begin).Branch);
    if (Uses.covers(Name)) {
      Shortest = Own->End - Own->Begin;
      Chosen = Id;
    }
  }
  std::string Scope = Class == NoVertex ? "" : G.Entities[Class].Name + "::";
  for (VertexId Id : Chosen)
    Result.push_back({Id, {Obstacle::LeavesUnused, Scope + Name.Text.str()}});
}

void UnusedCheck::checkFile(uint32_t File, ArrayRef<VertexId> Doomed) {
  const ParsedFile &Parsed = Project.parsed(File);
  const SourceText &Text = Parsed.Text;
  UsersByWord Lost;
  for (VertexId Id : Doomed)
    addWordsOf(Id, Lost);
  SureUses Kept(Project.Defined);
  std::vector<Token> Names;
  for (auto [Index, Next] : llvm::enumerate(Parsed.Statements)) {
    if (goes(File, Index))
      continue;
    const Expansion *Macro = Project.Defined.find(Text.at(Next.Begin).Text);
    if (Macro && Macro->Tokens.contains("static") &&
        Text.at(Next.Begin + 1).is("(")) {
      // `COUNTER(hits)` may define `hits`, or `hits_total` by pasting.
      Token Name = Text.at(Next.Begin + 2);
      StringRef Argument = Name.Text;
      Names.push_back(Name);
      if (Macro->Tokens.contains("#"))
        for (StringRef Part : Macro->Tokens.keys())
          for (const std::string &Word :
               {(Argument + Part).str(), (Part + Argument).str()})
            if (auto Known = Lost.find(Word); Known != Lost.end())
              Names.emplace_back(Name).Text = Known->first();
      Statement Rest = Next;
      Rest.Begin += 3;
      Kept.add(Text, Rest);
      continue;
    }
    if (Next.Kind == StatementKind::Simple || Next.Kind == StatementKind::Macro)
      Kept.add(Text, Next);
    for (uint32_t Name : declaratorsOf(Text, Next).Names)
      if (Lost.contains(Text.at(Name).Text) && !Text.at(Name).is("operator") &&
          !Text.at(Name - 1).is("::") &&
          needsLocalUse(Parsed, G.Files[File].Path, Next,
                        Shared.contains({File, Text.at(Name).Lines.First})))
        Names.push_back(Text.at(Name));
  }
  for (const Token &Name : Names)
    if (Name.isWord() && !Kept.covers(Name))
      keepUseOf(Name, NoVertex, Lost[Name.Text]);
}

/// The entities that go and may use its private fields.
std::vector<VertexId> UnusedCheck::doomedFor(VertexId Id,
                                             ArrayRef<Statement> Inner) {
  const SourceText &Text =
      Project.parsed(G.Entities[Id].Extents.front().File).Text;
  std::vector<VertexId> Doomed = Members.lookup(Id);
  for (const Statement &Next : Inner)
    if (Text.at(Next.Begin).is("friend"))
      for (VertexId Friend : ClassesByWord.lookup(Text.at(Next.End - 2).Text))
        llvm::append_range(Doomed, Members.lookup(Friend));
  llvm::erase_if(Doomed, [&](VertexId Member) { return !Plan.Goes[Member]; });
  return Doomed;
}

void UnusedCheck::checkClass(VertexId Id, const Statement &Class) {
  uint32_t File = G.Entities[Id].Extents.front().File;
  const ParsedFile &Parsed = Project.parsed(File);
  ArrayRef<Statement> Inner = statementsIn(Parsed, Class);
  std::vector<VertexId> Doomed = doomedFor(Id, Inner);
  if (Doomed.empty())
    return;
  UsersByWord Lost;
  for (VertexId Member : Doomed)
    addWordsOf(Member, Lost);

  // In a nested class, the same word means that class's own field.
  auto IsDirect = [&](const Statement &Next) {
    return &Parsed.Statements[Next.Parent] == &Class;
  };
  SureUses Kept(Project.Defined);
  for (const Statement &Next : Inner)
    if (Next.Kind != StatementKind::Class && IsDirect(Next) &&
        !goes(File, &Next - Parsed.Statements.data()))
      Kept.add(Parsed.Text, Next, Parsed.Text.at(Class.Begin).Branch);
  llvm::SmallDenseSet<uint32_t> Sources;
  for (VertexId Member : Members.lookup(Id)) {
    const Statement *Own = Plan.Goes[Member] ? nullptr : statementOf(Member);
    uint32_t Home = G.Entities[Member].Extents.front().File;
    if (!Own || Own->Kind == StatementKind::Class ||
        G.Entities[Member].Parent != Id)
      continue;
    const SourceText &Text = Project.parsed(Home).Text;
    Kept.add(Text, *Own, Text.at(Own->Begin).Branch);
    if (isSourceFile(G.Files[Home].Path))
      Sources.insert(Home);
  }
  // Clang warns only in a unit that defines all methods. So deleting those
  // outside one file can reveal a field that never had a use.
  std::vector<VertexId> Elsewhere;
  for (VertexId Member : Doomed)
    if (uint32_t Home = G.Entities[Member].Extents.front().File;
        G.Entities[Member].Kind == EntityKind::Method &&
        G.Entities[Member].Parent == Id && Sources.size() <= 1 &&
        isSourceFile(G.Files[Home].Path) && !Sources.contains(Home) &&
        Home != File)
      Elsewhere.push_back(Member);

  for (const Statement &Next : Inner) {
    Declarators Parts = declaratorsOf(Parsed.Text, Next);
    if (!Next.IsPrivate || !IsDirect(Next) || Parts.IsFunction ||
        Parts.has("static") || Parts.has("enum") ||
        mayBeUnused(Parsed.Text, Next, Parts))
      continue;
    for (uint32_t Index : Parts.Names)
      if (const Token &Name = Parsed.Text.at(Index);
          !Kept.covers(Name) &&
          !Parsed.Text.at(Index - 1).isAny({"class", "struct", "union"}))
        keepUseOf(Name, Id,
                  Lost.contains(Name.Text) ? Lost[Name.Text] : Elsewhere);
  }
}

std::vector<Spared> UnusedCheck::lastUsersInText() {
  DoomedStatements.clear();
  llvm::MapVector<uint32_t, std::vector<VertexId>> ByFile;
  for (const auto &[Id, Cuts] : Plan.Cuts)
    for (auto [Place, Own] : llvm::zip(G.Entities[Id].Extents, Cuts))
      if (Plan.Goes[Id] && !Plan.FileGoes[Place.File]) {
        ByFile[Place.File].push_back(Id);
        DoomedStatements.insert({Place.File, Own.Index});
      }
  for (const auto &[File, Doomed] : ByFile)
    checkFile(File, Doomed);

  for (auto [Id, E] : llvm::enumerate(G.Entities)) {
    auto Own = Members.find(Id);
    bool LosesMembers =
        Own != Members.end() &&
        llvm::any_of(Own->second, [&](VertexId M) { return Plan.Goes[M]; });
    // Clang does not warn of a template's fields.
    if (E.Kind != EntityKind::Type || E.IsTemplate || Plan.Goes[Id] ||
        !(LosesMembers ||
          Project.FilesWithFriends.contains(E.Extents.front().File)))
      continue;
    if (const Statement *Class = statementOf(Id);
        Class && Class->Kind == StatementKind::Class)
      checkClass(Id, *Class);
  }
  return std::exchange(Result, {});
}

} // namespace tia::dead
