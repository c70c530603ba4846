#include "selector/patch/Tidy.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia::dead {
namespace {

bool isDocComment(StringRef Comment) {
  return llvm::is_contained({"///", "//!", "/**", "/*!"},
                            Comment.take_front(3));
}

/// A banner, or the start or end of a region for some tool.
bool marksSection(StringRef Comment) {
  return saysAnyOf(Comment,
                   "----,====,****,////,####,~~~~,____,@{,@},{{{,}}},"
                   "@name,\\name,defgroup,addtogroup,@file,\\file,@cond,\\cond,"
                   "endcond,MARK:,clang-format o,NOLINTBEGIN,"
                   "NOLINTEND,_EXCL_START,_EXCL_STOP,IWYU pragma");
}

class Tidier {
public:
  explicit Tidier(const ParsedFile &File)
      : File(File), Text(File.Text), Count(Text.Lines.size()), Goes(Count + 2) {
  }

  std::vector<bool> run(ArrayRef<Cut> Cuts) {
    for (const Cut &Next : Cuts)
      remove(Next.Lines);
    // From the bottom, so that it is known what stays below each.
    std::vector<Cut> Sorted = Cuts.vec();
    llvm::sort(Sorted, [](const Cut &A, const Cut &B) {
      return A.Lines.First > B.Lines.First;
    });
    for (const Cut &Next : Sorted)
      if (Next.Index != NoIndex) {
        removeCommentBelow(Next.Lines.Last);
        removeCommentAbove(Next);
      }
    for (size_t Before = 0; Before != Removed;) {
      Before = Removed;
      removeEmptyConditionals();
      removeEmptySections();
    }
    for (uint32_t Line = 1; Line <= Count; ++Line)
      if (Goes[Line])
        Line = closeGap(Line);
    return std::move(Goes);
  }

private:
  void remove(LineRange Lines) {
    for (uint32_t Line = Lines.First; Line <= Lines.Last; ++Line) {
      Removed += !Goes[Line];
      Goes[Line] = true;
    }
  }

  size_t columnOf(const Token &T) const {
    return T.Text.begin() - Text.Lines[T.Lines.First - 1].begin();
  }

  /// Null unless the line belongs to one comment, which has no code beside it.
  const Token *loneComment(uint32_t Line) const {
    ArrayRef<Token> Found = itemsOn(Text.Comments, {Line, Line});
    if (Found.size() != 1)
      return nullptr;
    LineRange Lines = Found.front().Lines;
    return itemsOn(Text.Code, Lines).empty() &&
                   itemsOn(Text.Directives, Lines).empty() &&
                   itemsOn(Text.Comments, Lines).size() == 1
               ? &Found.front()
               : nullptr;
  }

  /// The last line of the comment that starts after the code on Line, and may
  /// go on in the same column below.
  uint32_t endOfTrailingComment(uint32_t Line) const {
    ArrayRef<Token> Beside = itemsOn(Text.Comments, {Line, Line});
    if (Beside.empty() || columnOf(Beside.back()) == 0)
      return Line;
    for (const Token *Below = loneComment(Line + 1);
         Below && columnOf(*Below) == columnOf(Beside.back());
         Below = loneComment(Line + 1))
      Line = Below->Lines.Last;
    return Line;
  }

  void removeCommentBelow(uint32_t Line) {
    if (!loneComment(Line))
      remove({Line, endOfTrailingComment(Line)});
  }

  /// Whether the comment above may be meant for the next declaration as well:
  ///   // Accessors.
  ///   int dead();
  ///   int live();
  bool startsRun(const Cut &Own) const {
    if (File.Statements[Own.Index].Body != NoIndex &&
        Own.Lines.First != Own.Lines.Last)
      return false;
    uint32_t Below = Own.Lines.Last;
    while (Goes[Below] && !loneComment(Below))
      ++Below;
    uint32_t First = Text.firstFrom(Below);
    if (Text.at(First).Lines.First != Below)
      return false;
    uint32_t Next = statementAround(File.Statements, First);
    return Next != NoIndex && File.Statements[Next].Begin == First &&
           File.Statements[Next].Kind != StatementKind::Label;
  }

  /// The comments that end on Line: one `/* */`, or lines of one style.
  ArrayRef<Token> paragraphAt(uint32_t Line) const {
    const Token *Last = loneComment(Line), *First = Last;
    while (First && First->Text.starts_with("//")) {
      const Token *Above = loneComment(First->Lines.First - 1);
      if (!Above || !Above->Text.starts_with("//") ||
          isDocComment(Above->Text) != isDocComment(Last->Text))
        break;
      First = Above;
    }
    return Last ? ArrayRef(First, Last + 1) : ArrayRef<Token>();
  }

  void removeCommentAbove(const Cut &Own) {
    uint32_t Top = Own.Lines.First;
    const Token &Code = Text.at(Text.firstFrom(Top) - 1);
    uint32_t Ceiling =
        Code.Text.empty() ? 0 : endOfTrailingComment(Code.Lines.Last);
    for (ArrayRef<Token> Comments;
         Top - 1 > Ceiling && !(Comments = paragraphAt(Top - 1)).empty();) {
      std::string Words;
      for (const Token &Comment : Comments)
        Words += Comment.Text.str() + "\n";
      bool NamesIt = llvm::is_contained(identifiersIn(Words), Own.Word);
      bool OpensFile = Comments.front().Lines.First == 1;
      if (saysAnyOf(Words, "copyright,licensed,SPDX-,public domain") ||
          (OpensFile && saysAnyOf(Words, "licen")) ||
          (!NamesIt && !isDocComment(Words) && (OpensFile || startsRun(Own))))
        return;
      // Some draw a box around the description of each function.
      bool IsBox = NamesIt && StringRef(Words).contains((Own.Word + "(").str());
      for (const Token &Comment : llvm::reverse(Comments)) {
        if (Comment.Lines.First <= Ceiling ||
            (!IsBox && marksSection(Comment.Text)))
          return;
        remove(Comment.Lines);
        Top = Comment.Lines.First;
      }
    }
  }

  /// Whether something between these lines goes, and only blank lines stay.
  bool isEmptied(uint32_t Above, uint32_t Below) const {
    bool Lost = false;
    for (uint32_t Line = Above + 1; Line < Below; ++Line) {
      if (!Goes[Line] && !Text.isBlank(Line))
        return false;
      Lost |= Goes[Line];
    }
    return Lost;
  }

  void removeEmptyConditionals() {
    const Directive *Opening = nullptr;
    for (const Directive &Next : Text.Directives) {
      if (Goes[Next.Lines.First])
        continue;
      LineRange Lines{Opening ? Opening->Lines.First : 0, Next.Lines.Last};
      if (Opening && Next.Name == "endif" &&
          isEmptied(Opening->Lines.Last, Next.Lines.First) &&
          llvm::all_of(itemsOn(Text.Comments, Lines),
                       [&](const Token &T) { return Goes[T.Lines.First]; }))
        remove(Lines);
      Opening = Next.opensConditional() ? &Next : nullptr;
    }
  }

  /// A named namespace stays, since a using-directive may need it.
  void removeEmptySections() {
    // By the statement around them, where the sections below have begun.
    llvm::DenseMap<uint32_t, uint32_t> Ends;
    for (const Statement &Next : llvm::reverse(File.Statements)) {
      if (Next.Kind == StatementKind::Label && Next.Parent != NoIndex) {
        uint32_t Closer = Text.at(File.Statements[Next.Parent].Body).Closer;
        uint32_t &End = Ends.try_emplace(Next.Parent, Closer).first->second;
        std::optional<LineRange> Label =
            linesOnlyOf(Text, Next.Begin, Next.End);
        if (Label && isEmptied(Label->Last, Text.at(End).Lines.First))
          remove(*Label);
        End = Next.Begin;
      } else if (Next.Kind == StatementKind::Namespace &&
                 Text.at(Next.Begin).is("namespace") &&
                 Next.Body == Next.Begin + 1) {
        auto Opening = linesOnlyOf(Text, Next.Begin, Next.Body + 1);
        auto Closing = linesOnlyOf(Text, Next.End - 1, Next.End);
        if (Opening && Closing && isEmptied(Opening->Last, Closing->First))
          remove({Opening->First, Closing->Last});
      }
    }
  }

  /// Leaves as many blank lines as the larger side had. At the edge of a file
  /// or a scope, the side at that edge decides. Gives the gap's last line.
  uint32_t closeGap(uint32_t First) {
    uint32_t Top = First, Last = First, Bottom = First;
    while (Top > 1 && Text.isBlank(Top - 1))
      --Top;
    for (; Bottom < Count && (Goes[Bottom + 1] || Text.isBlank(Bottom + 1));
         ++Bottom)
      Last = Goes[Bottom + 1] ? Bottom + 1 : Last;
    uint32_t Above = First - Top, Below = Bottom - Last, Between = 0;
    for (uint32_t Line = First; Line <= Last; ++Line)
      Between |= !Goes[Line];

    ArrayRef<Token> Before = itemsOn(Text.Code, {Top - 1, Top - 1});
    ArrayRef<Token> After = itemsOn(Text.Code, {Bottom + 1, Bottom + 1});
    bool Opens = !Before.empty() && Before.back().isAny({"{", ":"});
    bool Closes = !After.empty() && After.front().is("}");
    uint32_t Wanted = Top == 1 || Bottom == Count ? 0
                      : Opens && Closes           ? std::min(Above, Below)
                      : Opens                     ? Above
                      : Closes                    ? Below
                               : std::max({Above, Below, Between});
    for (uint32_t Line = Top; Line <= Bottom; ++Line)
      if (!Goes[Line] && Wanted > 0)
        --Wanted;
      else
        Goes[Line] = true;
    return Bottom;
  }

  const ParsedFile &File;
  const SourceText &Text;
  const uint32_t Count;
  /// With room for a line before the first and one after the last.
  std::vector<bool> Goes;
  size_t Removed = 0;
};

} // namespace

std::vector<bool> linesToDelete(const ParsedFile &File, ArrayRef<Cut> Cuts) {
  return Tidier(File).run(Cuts);
}

} // namespace tia::dead
