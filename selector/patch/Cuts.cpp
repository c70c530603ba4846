#include "selector/patch/Cuts.h"

namespace tia::dead {

std::optional<LineRange> linesOnlyOf(const SourceText &Text, uint32_t Begin,
                                     uint32_t End) {
  LineRange Lines{Text.at(Begin).Lines.First, Text.at(End - 1).Lines.Last};
  for (bool Grew = true; Grew;) {
    ArrayRef<Token> Comments = itemsOn(Text.Comments, Lines);
    Grew = !Comments.empty() && (Comments.front().Lines.First < Lines.First ||
                                 Comments.back().Lines.Last > Lines.Last);
    if (Grew)
      Lines = {std::min(Lines.First, Comments.front().Lines.First),
               std::max(Lines.Last, Comments.back().Lines.Last)};
  }
  if (itemsOn(Text.Code, Lines).size() != End - Begin)
    return std::nullopt;
  return Lines;
}

/// The compiler's lines leave out `[[nodiscard]]`, `extern "C"`, the header of
/// an outer template, and macros that expand to nothing. Gives where the
/// declaration begins, or nothing if a macro before it may be a part of it.
static std::optional<uint32_t> trueBeginning(const SourceText &Text,
                                             Macros &Defined, uint32_t Begin,
                                             uint32_t Known) {
  uint32_t Own = Begin;
  for (uint32_t I = Begin; I < Known;) {
    const Token &T = Text.at(I);
    if (T.is("template"))
      break;
    I = T.isWord() && Text.at(I + 1).is("(") ? Text.after(I + 1)
                                             : Text.after(I);
    const Expansion *Macro = Defined.find(T.Text);
    if (T.Text.starts_with("\"") ||
        llvm::any_of(
            ArrayRef<StringRef>{"[", "extern", "export", "alignas", "_Alignas",
                                "__attribute", "__attribute__", "__declspec",
                                "__extension__"},
            [&](StringRef Prefix) {
              return T.is(Prefix) || (Macro && Macro->Tokens.contains(Prefix));
            }))
      continue;
    // A blank line sets apart what needs no semicolon, such as `Q_OBJECT`.
    uint32_t Below = Text.at(I - 1).Lines.Last + 1;
    while (Below < Text.at(I).Lines.First && !Text.isBlank(Below))
      ++Below;
    Own = looksLikeMacro(T) && Below < Text.at(I).Lines.First ? I : NoIndex;
  }
  return Own <= Known ? std::optional(Own) : std::nullopt;
}

/// Whole conditionals may go with it, macros that it undefines again, and
/// pragmas for one statement. Any other directive may act on the code after it.
static bool holdsForeignDirective(const SourceText &Text, LineRange Lines) {
  auto IsPragma = [](const Directive &Next,
                     std::initializer_list<StringRef> Words) {
    return Next.Name == "pragma" && !Next.Operands.empty() &&
           Next.Operands.front().isAny(Words);
  };
  for (const Directive &Above :
       itemsOn(Text.Directives, {Lines.First - 1, Lines.First - 1}))
    if (IsPragma(Above, {"omp", "acc"}))
      return true;
  int Depth = 0;
  llvm::StringSet<> Defined;
  for (const Directive &Next : itemsOn(Text.Directives, Lines)) {
    StringRef Macro = Next.Operands.empty() ? "" : Next.Operands.front().Text;
    Depth += Next.opensConditional() - (Next.Name == "endif");
    bool IsOwn = true;
    if (Next.Name == "define")
      Defined.insert(Macro);
    else if (Next.Name == "undef")
      IsOwn = Defined.erase(Macro);
    else if (Next.startsNextBranch())
      IsOwn = Depth > 0;
    else if (Next.Name == "endif")
      IsOwn = Depth >= 0;
    else if (!Next.opensConditional())
      IsOwn = IsPragma(Next, {"omp", "acc", "unroll", "nounroll"});
    if (!IsOwn)
      return true;
  }
  return Depth != 0 || !Defined.empty();
}

/// `typedef struct {` has its name on a later line.
static uint32_t findName(const SourceText &Text, uint32_t Line,
                         StringRef Word) {
  uint32_t First = Text.firstFrom(Line);
  for (uint32_t I = First; Text.at(I).Lines.First == Line; ++I)
    if (Text.at(I).is(Word.empty() ? "operator" : Word))
      return I;
  return First;
}

Cut findCut(ProjectText &Project, const UseGraph &G, VertexId Id,
            const Extent &Place) {
  const MergedEntity &E = G.Entities[Id];
  StringRef Word = E.Word == NoVertex ? "" : G.Vertices[E.Word].Label;
  const ParsedFile &File = Project.parsed(Place.File);
  const SourceText &Text = File.Text;
  Cut Found{{Place.FirstLine, Place.LastLine},
            Word,
            statementAround(File.Statements, findName(Text, Place.Line, Word))};
  auto Refuse = [&](Obstacle Problem) {
    Found.Problem = Problem;
    return Found;
  };
  if (holdsForeignDirective(Text, Found.Lines))
    return Refuse(Obstacle::Directive);
  if (Found.Index == NoIndex)
    return Refuse(Obstacle::Macro);
  const Statement &Own = File.Statements[Found.Index];
  if (Own.Kind != StatementKind::Simple &&
      (Own.Kind != StatementKind::Class || E.Kind != EntityKind::Type))
    return Refuse(Obstacle::SharedLine);

  // Only a semicolon, and attributes before it, may follow the compiler's end.
  uint32_t Known = Text.firstFrom(Place.FirstLine);
  uint32_t Tail = Text.firstFrom(Place.LastLine + 1);
  while (Tail < Own.End &&
         (looksLikeMacro(Text.at(Tail)) || Text.at(Tail).isAny({"(", "["})))
    Tail = Text.after(Tail);
  const Token &Last = Text.at(Own.End - 1);
  std::optional<uint32_t> Begin = trueBeginning(
      Text, Project.Defined, Own.Begin, std::max(Known, Own.Begin));
  if (!Begin || !Last.isAny({";", "}"}) || Last.Lines.Last < Place.LastLine ||
      (Tail < Own.End && !Text.at(Tail).is(";")))
    return Refuse(Obstacle::Macro);
  std::optional<LineRange> Lines = linesOnlyOf(Text, *Begin, Own.End);
  if (!Lines || Known < *Begin)
    return Refuse(Obstacle::SharedLine);
  if (holdsForeignDirective(Text, *Lines))
    return Refuse(Obstacle::Directive);
  Found.Lines = *Lines;
  return Found;
}

} // namespace tia::dead
