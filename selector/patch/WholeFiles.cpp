#include "selector/patch/WholeFiles.h"

namespace tia::dead {

WholeFiles::WholeFiles(const UseGraph &G, ProjectText &Project,
                       const Deletion &Plan, const FileMentions &Mentions)
    : G(G), Project(Project), Plan(Plan), Mentions(Mentions) {
  for (const Record *Unit : llvm::make_first_range(G.Units))
    for (const SourceFile &Read : Unit->Files)
      if (goes(Read.Path))
        Readers[G.FileIndices.lookup(Read.Path)].push_back(Unit);
}

bool WholeFiles::goes(StringRef Path) const {
  auto Known = G.FileIndices.find(Path);
  return Known != G.FileIndices.end() && Plan.FileGoes[Known->second];
}

/// CMake refuses a target without a source, and a variable that holds one file
/// may be no list at all.
std::optional<Hindrance> WholeFiles::whyListNeeds(uint32_t File) const {
  StringRef Path = G.Files[File].Path;
  auto Remains = [&](StringRef Other) {
    return !goes(Other) &&
           (!isSourceFile(Path) ||
            (isSourceFile(Other) && G.FileIndices.contains(Other)));
  };
  for (const FileMention &Next : Mentions.Of.lookup(Path))
    if (auto List = Mentions.Lists.find(Next.List);
        List != Mentions.Lists.end() && llvm::none_of(List->second, Remains))
      return Hindrance{Obstacle::LastSource, Next.Path, Next.Lines.First};
  return std::nullopt;
}

/// As `#include "part.inc"` may, or a header with a registration.
bool WholeFiles::definesElsewhere(const Record &Unit) const {
  std::vector<Symbol> Symbols = Unit.Symbols.decode();
  auto Stays = [&](const Symbol &S) {
    return S.Line != 0 && !goes(Unit.Files[S.File].Path);
  };
  return llvm::any_of(Symbols,
                      [&](const Symbol &S) {
                        return (S.Link == Linkage::Strong ||
                                S.Link == Linkage::Weak) &&
                               Stays(S);
                      }) ||
         llvm::any_of(Unit.Initializers, [&](const Initializer &Start) {
           return Stays(Symbols[Start.Symbol]);
         });
}

/// By `using namespace a::b;` and `namespace c = a::b;`.
const llvm::StringSet<> &WholeFiles::namespacesUsedIn(StringRef Path) {
  auto [Known, IsNew] = UsedNamespaces.try_emplace(Path);
  if (!IsNew || Path.starts_with("/"))
    return Known->second;
  const SourceText &Text = Project.parsed(Path).Text;
  for (size_t I = 0; I < Text.Code.size(); ++I)
    if (Text.at(I).is("namespace") &&
        (Text.at(I - 1).is("using") || Text.at(I + 2).is("=")))
      for (++I; I < Text.Code.size() && !Text.at(I).is(";"); ++I)
        Known->second.insert(Text.at(I).Text);
  return Known->second;
}

/// Whether it gives them more than its dead declarations.
bool WholeFiles::servesIncluders(uint32_t File) {
  const ParsedFile &Own = Project.parsed(File);
  const SourceText &Text = Own.Text;
  for (const Directive &Next : Text.Directives)
    if (!llvm::is_contained({"ifndef", "define", "endif"}, Next.Name) &&
        !(Next.Operands.size() == 1 && Next.Operands[0].is("once")))
      return true;
  llvm::StringSet<> Namespaces;
  for (const Statement &Next : Own.Statements) {
    const Token &First = Text.at(Next.Begin);
    if (Next.Kind == StatementKind::Namespace) {
      for (uint32_t I = Next.Begin; I < Next.Body; ++I)
        if (Text.at(I).isWord())
          Namespaces.insert(Text.at(I).Text);
    } else if (Next.Parent == NoIndex ||
               Own.Statements[Next.Parent].Kind == StatementKind::Namespace) {
      if (First.is("namespace") ||
          (First.is("using") && !Text.at(Next.Begin + 2).is("=")))
        return true;
    }
  }
  Namespaces.erase("namespace");
  for (StringRef Name : Namespaces.keys())
    for (const Record *Unit : Readers[File])
      for (const SourceFile &Read : Unit->Files)
        if (!goes(Unit->mainFile()) && !goes(Read.Path) &&
            namespacesUsedIn(Read.Path).contains(Name))
          return true;
  return false;
}

std::optional<Hindrance> WholeFiles::whyKeep(uint32_t File, bool Declares) {
  StringRef Path = G.Files[File].Path;
  bool IsListed = false;
  llvm::StringSet<> Includers;
  for (const FileMention &Next : Mentions.Of.lookup(Path)) {
    auto Because = [&](Obstacle Kind) {
      return Hindrance{Kind, Next.Path, Next.Lines.First};
    };
    if (goes(Next.Path))
      continue;
    if (Next.Kind == MentionKind::Other || (Next.Kind != MentionKind::Pattern &&
                                            Project.whyUntouchable(Next.Path)))
      return Because(Obstacle::Named);
    if (Next.Kind == MentionKind::Include) {
      if (Includers.empty() && (Declares || servesIncluders(File)))
        return Because(Obstacle::Included);
      Includers.insert(Next.Path);
    } else {
      IsListed = true;
    }
  }

  for (const Record *Unit : Readers[File]) {
    if (Unit->mainFile() == Path && !IsListed)
      return Hindrance{Obstacle::Unlisted};
    if (Unit->mainFile() == Path && definesElsewhere(*Unit))
      return Hindrance{Obstacle::HoldsMore};
    // By `-include`, or by a name that a macro makes.
    if (!goes(Unit->mainFile()) &&
        llvm::none_of(Unit->Files, [&](const SourceFile &Read) {
          return Includers.contains(Read.Path);
        }))
      return Hindrance{Obstacle::Included, Unit->mainFile().str()};
  }
  return std::nullopt;
}

} // namespace tia::dead
