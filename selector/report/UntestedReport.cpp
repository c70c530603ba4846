#include "selector/report/UntestedReport.h"
#include "selector/report/Annotations.h"

namespace tia {

constexpr AnnotationRule UntestedRule{
    "untested", "Untested function",
    "No test reaches this function, or none was seen to enter it.",
    "Add a test that runs it."};

static std::string untestedHeadline(const UntestedReport &Found) {
  StringRef Noun = Found.IsWholeProject ? "function" : "changed function";
  return Found.Functions.empty()
             ? "Found no " + Noun.str() + " without a test."
             : counted(Found.Functions.size(), Noun) + " without a test.";
}

static std::string untestedLine(const UntestedFunction &Own,
                                const Workspace &Paths) {
  return printable(Own.Name + "  " + location(Paths, Own.File, Own.Line) +
                   (Own.IsPassedBy ? "  (reached, but never entered)" : "")) +
         "\n";
}

std::string untestedAsHuman(const UntestedReport &Found) {
  std::string Text;
  for (const UntestedFunction &Own : Found.Functions)
    Text += untestedLine(Own, Found.Paths);
  return Text + untestedHeadline(Found) + "\n";
}

std::string untestedInBrief(ArrayRef<UntestedFunction> Functions,
                            const Workspace &Paths) {
  constexpr size_t Most = 10;
  std::string Text;
  for (const UntestedFunction &Own : Functions.take_front(Most))
    Text += "NO TEST " + untestedLine(Own, Paths);
  if (Functions.size() > Most)
    Text += "NO TEST " +
            counted(Functions.size() - Most, "more changed function") + "\n";
  return Text;
}

static llvm::json::Object jsonOfUntested(const UntestedFunction &Own,
                                         const Workspace &Paths) {
  return llvm::json::Object{{"name", jsonText(Own.Name)},
                            {"file", jsonText(Paths.display(Own.File))},
                            {"line", Own.Line},
                            {"reached", Own.IsPassedBy}};
}

llvm::json::Array jsonUntested(ArrayRef<UntestedFunction> Functions,
                               const Workspace &Paths) {
  llvm::json::Array All;
  for (const UntestedFunction &Own : Functions)
    All.push_back(jsonOfUntested(Own, Paths));
  return All;
}

std::string untestedAsJson(const UntestedReport &Found) {
  return jsonDocument(llvm::json::Object{{"notes", jsonTexts(Found.Notes)}},
                      "symbols", [&](llvm::json::OStream &Out) {
                        for (const UntestedFunction &Own : Found.Functions)
                          Out.value(jsonOfUntested(Own, Found.Paths));
                      });
}

std::string untestedAsMarkdown(const UntestedReport &Found) {
  // GitHub discards a summary of more than 1 MiB.
  constexpr size_t MostBytes = 100000;
  std::string Text = "**" + untestedHeadline(Found) + "**\n";
  if (!Found.Functions.empty())
    Text += "\n| Function | Place | Tests |\n|---|---|---|\n";
  for (const UntestedFunction &Own : Found.Functions) {
    if (Text.size() > MostBytes) {
      Text += "\n(The rest is in `tia untested --format json`.)\n";
      break;
    }
    Text +=
        "| " + markdownText(Own.Name) + " | " +
        markdownText(location(Found.Paths, Own.File, Own.Line)) +
        (Own.IsPassedBy ? " | none enters it |\n" : " | none reaches it |\n");
  }
  for (const std::string &Note : Found.Notes)
    Text += "\n" + markdownText(Note) + "\n";
  return Text;
}

static std::vector<Annotation> annotateUntested(const UntestedReport &Found) {
  std::vector<Annotation> All;
  All.reserve(Found.Functions.size());
  for (const UntestedFunction &Own : Found.Functions)
    All.push_back({&UntestedRule,
                   (Own.IsPassedBy ? "No test enters " : "No test reaches ") +
                       Own.Name + ".",
                   Own.File, Own.FirstLine, Own.FirstLine, Own.LastLine,
                   "untested " + Own.File + " " + Own.Name});
  return All;
}

std::string untestedAsSarif(const UntestedReport &Found) {
  return annotationsAsSarif(annotateUntested(Found), UntestedRule, Found.Notes,
                            Found.Paths);
}

std::string untestedAsGitLab(const UntestedReport &Found) {
  return annotationsAsGitLab(annotateUntested(Found), Found.Paths);
}

} // namespace tia
