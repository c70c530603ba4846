// The data for pages/DeadCode.js.
#include "selector/report/DeadCodeFormats.h"
#include "selector/report/Page.h"
#include "support/Files.h"
#include "llvm/Support/ConvertUTF.h"

namespace tia::dead {
namespace {

constexpr llvm::StringLiteral DeadCodeScript =
#include "DeadCode.js.inc"
    ;

/// Cuts a long line between two characters, and marks the cut.
std::string shortenedLine(StringRef Line) {
  constexpr size_t MostCharacters = 240;
  std::string Text =
      llvm::json::isUTF8(Line) ? Line.str() : llvm::json::fixUTF8(Line);
  size_t End = 0;
  for (size_t Count = 0; Count < MostCharacters && End < Text.size(); ++Count)
    End += llvm::getNumBytesForUTF8(Text[End]);
  return End < Text.size() ? Text.substr(0, End) + "\u2026" : Text;
}

class Excerpts {
public:
  explicit Excerpts(const Workspace &Paths) : Paths(Paths) {}

  llvm::json::Array of(const Passage &Place) {
    constexpr size_t MostLines = 40;
    auto [Known, IsNew] = Files.try_emplace(Place.File);
    auto &[Text, Lines] = Known->second;
    if (IsNew) {
      Text = readText(Paths.absolute(Place.File));
      StringRef(Text).split(Lines, '\n');
    }
    llvm::json::Array Shown;
    size_t Last = std::min<size_t>(Place.LastLine, Lines.size());
    for (size_t Line = Place.FirstLine;
         Line <= Last && Shown.size() < MostLines; ++Line)
      Shown.push_back(shortenedLine(Lines[Line - 1].rtrim()));
    return Shown;
  }

private:
  const Workspace &Paths;
  llvm::StringMap<std::pair<std::string, llvm::SmallVector<StringRef>>> Files;
};

void writeForPage(llvm::json::OStream &Out, const Finding &F, size_t Group,
                  Excerpts &Source) {
  Out.attribute("name", jsonText(F.Name));
  Out.attribute("kind", nameOf(F.Kind));
  Out.attribute("status", nameOf(F.Status));
  Out.attribute("lines", F.Lines);
  Out.attribute("group", Group);
  Out.attribute("known", F.IsKnown);
  Out.attribute("wholeFile", F.IsInDeadFile);
  Out.attributeArray("passages", [&] {
    for (const Passage &Place : F.Passages)
      Out.object([&] {
        Out.attribute("file", jsonText(Place.File));
        Out.attribute("line", Place.Line);
        Out.attribute("first", Place.FirstLine);
        Out.attribute("last", Place.LastLine);
        Out.attribute("source", Source.of(Place));
      });
  });
}

} // namespace

std::string asHtml(const Report &Found, const Workspace &Paths) {
  Excerpts Source(Paths);
  return makePage(
      DeadCodeScript, Paths, Found.Notes, [&](llvm::json::OStream &Out) {
        Out.attributeArray("findings", [&] {
          for (size_t Index = 0; Index < Found.Groups.size(); ++Index)
            for (const Finding &F : Found.Groups[Index])
              Out.object([&] { writeForPage(Out, F, Index + 1, Source); });
        });
      });
}

} // namespace tia::dead
