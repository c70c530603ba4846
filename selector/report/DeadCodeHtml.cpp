// Fills DeadCodePage.html with the findings. The page builds itself from that
// data and sets only text, so no name or source line is ever read as markup.
#include "selector/report/DeadCodeFormats.h"
#include "selector/report/Text.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace tia::dead {
namespace {

constexpr llvm::StringLiteral PageTemplate =
#include "DeadCodePage.inc"
    ;

class Excerpts {
public:
  explicit Excerpts(const Workspace &Paths) : Paths(Paths) {}

  llvm::json::Array of(const Passage &Place) {
    constexpr size_t MostLines = 40, MostColumns = 240;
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
      Shown.push_back(
          jsonText(Lines[Line - 1].rtrim().take_front(MostColumns)));
    return Shown;
  }

private:
  const Workspace &Paths;
  llvm::StringMap<std::pair<std::string, llvm::SmallVector<StringRef>>> Files;
};

} // namespace

std::string asHtml(const Report &Found, const Workspace &Paths) {
  Excerpts Source(Paths);
  llvm::json::Array Findings;
  for (auto [Index, Members] : llvm::enumerate(Found.Groups))
    for (const Finding &F : Members)
      Findings.push_back(
          llvm::json::Object{{"name", jsonText(F.Name)},
                             {"kind", nameOf(F.Kind)},
                             {"status", nameOf(F.Status)},
                             {"file", jsonText(F.definition().File)},
                             {"line", F.definition().Line},
                             {"first", F.definition().FirstLine},
                             {"last", F.definition().LastLine},
                             {"lines", F.Lines},
                             {"own", F.OwnLines},
                             {"group", Index + 1},
                             {"known", F.IsKnown},
                             {"source", Source.of(F.definition())}});
  std::string Data = llvm::formatv(
      "{0}", llvm::json::Value(llvm::json::Object{
                 {"project", jsonText(llvm::sys::path::filename(Paths.Root))},
                 {"notes", jsonTexts(Found.Notes)},
                 {"findings", std::move(Findings)}}));
  // Only a `<` can end a script element.
  auto [Before, After] = PageTemplate.split("{/*findings*/}");
  return (Before + llvm::join(llvm::split(Data, '<'), "\\u003c") + After).str();
}

} // namespace tia::dead
