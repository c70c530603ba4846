// The reports that people read: for a terminal, and in Markdown.
#include "selector/report/DeadCodeFormats.h"
#include "selector/report/Text.h"
#include "llvm/ADT/StringExtras.h"

namespace tia::dead {
namespace {

/// One finding, or all those of a dead file.
struct Row {
  const Finding *First = nullptr;
  size_t Definitions = 0;
  size_t Lines = 0;
};

struct Block {
  std::vector<Row> Rows;
  size_t Lines = 0;
};

std::vector<Block> blocksOf(const Report &Found) {
  std::vector<Block> Blocks;
  for (const Group &Members : Found.Groups) {
    Block Next;
    for (const Finding &F : Members) {
      if (F.IsKnown)
        continue;
      Next.Lines += F.OwnLines;
      if (!F.IsInDeadFile && !F.IsNested)
        Next.Rows.push_back({&F, 1, F.Lines});
      if (!F.IsInDeadFile)
        continue;
      if (Next.Rows.empty() ||
          Next.Rows.back().First->definition().File != F.definition().File)
        Next.Rows.push_back({&F});
      ++Next.Rows.back().Definitions;
      Next.Rows.back().Lines += F.OwnLines;
    }
    if (!Next.Rows.empty())
      Blocks.push_back(std::move(Next));
  }
  return Blocks;
}

std::string totalsOf(const Report &Found) {
  size_t Count[2] = {}, Lines[2] = {}, Known = 0;
  for (const Group &Members : Found.Groups)
    for (const Finding &F : Members) {
      bool IsTestOnly = F.Status == Standing::TestOnly;
      Known += F.IsKnown;
      Count[IsTestOnly] += !F.IsKnown;
      Lines[IsTestOnly] += F.IsKnown ? 0 : F.OwnLines;
    }
  Strings Parts;
  for (Standing Status : {Standing::Dead, Standing::TestOnly})
    if (bool IsTestOnly = Status == Standing::TestOnly; Count[IsTestOnly])
      Parts.push_back(
          counted(Count[IsTestOnly], nameOf(Status).str() + " definition") +
          " in " + counted(Lines[IsTestOnly], "line"));
  std::string Text = !Parts.empty() ? llvm::join(Parts, ", ")
                     : Known        ? "No new findings"
                                    : "No findings";
  return Text + (Known ? "; " + std::to_string(Known) + " known." : ".");
}

/// Inside <code>, GitHub and GitLab link neither `@name` nor `#1`.
std::string markdownCode(StringRef Text) {
  return "<code>" + markdownText(Text) + "</code>";
}

} // namespace

std::string sentenceFor(const Finding &F) {
  return nameOf(F.Kind).str() + " '" + F.Name + "' is " +
         nameOf(F.Status).str() + " (" + counted(F.Lines, "line") + ")";
}

std::string asHuman(const Report &Found, const Workspace &Paths) {
  std::string Text;
  auto EndParagraph = [&] {
    if (!Text.empty() && !Text.ends_with("\n\n"))
      Text += "\n";
  };
  for (const Block &Next : blocksOf(Found)) {
    if (Next.Rows.size() > 1) {
      EndParagraph();
      Text += "Together, " + counted(Next.Lines, "line") + ":\n";
    }
    for (const auto &[F, Definitions, Lines] : Next.Rows) {
      const Passage &Place = F->definition();
      Text +=
          printable(
              location(Paths, Place.File, F->IsInDeadFile ? 1 : Place.Line) +
              ": warning: " +
              (F->IsInDeadFile ? "the whole file is dead (" +
                                     counted(Definitions, "definition") + ", " +
                                     counted(Lines, "line") + ")"
                               : sentenceFor(*F))) +
          "\n";
    }
    if (Next.Rows.size() > 1)
      EndParagraph();
  }
  EndParagraph();
  return Text + totalsOf(Found) + "\n";
}

std::string asMarkdown(const Report &Found, const Workspace &) {
  // GitHub discards a step summary of more than 1 MiB.
  constexpr size_t MostBytes = 900'000;
  std::string Text = "## Dead code\n\n" + totalsOf(Found) + "\n";
  for (const std::string &Note : Found.Notes)
    Text += "\n> " + markdownCode(Note) + "\n";
  std::vector<Block> Blocks = blocksOf(Found);
  if (!Blocks.empty())
    Text += "\n| Group | Status | Kind | Name | Place | Lines |\n"
            "|--:|---|---|---|---|--:|\n";
  size_t LeftOut = 0;
  for (auto [Index, Next] : llvm::enumerate(Blocks))
    for (const auto &[F, Definitions, Lines] : Next.Rows) {
      if (Text.size() > MostBytes) {
        ++LeftOut;
        continue;
      }
      const Passage &Place = F->definition();
      Strings Cells = {std::to_string(Index + 1), nameOf(F->Status).str()};
      if (F->IsInDeadFile)
        Cells.insert(Cells.end(), {"file", counted(Definitions, "definition"),
                                   markdownCode(Place.File)});
      else
        Cells.insert(Cells.end(), {nameOf(F->Kind).str(), markdownCode(F->Name),
                                   markdownCode(Place.File + ":" +
                                                std::to_string(Place.Line))});
      Cells.push_back(std::to_string(Lines));
      Text += "| " + llvm::join(Cells, " | ") + " |\n";
    }
  if (LeftOut)
    Text += "\n" + counted(LeftOut, "more row") + "; see the HTML report.\n";
  return Text;
}

} // namespace tia::dead
