// The reports that programs read.
#include "selector/deadcode/Known.h"
#include "selector/report/Annotations.h"
#include "selector/report/DeadCodeFormats.h"
#include "selector/report/Text.h"

namespace tia::dead {
namespace {

using JsonArray = llvm::json::Array;
using JsonObject = llvm::json::Object;

/// By Standing.
constexpr AnnotationRule DeadCodeRules[] = {
    {"dead", "Dead code",
     "No program, public header or test reaches this definition.",
     "Delete it together with its group, or mark it TIA_KEEP."},
    {"test-only", "Code that only tests use",
     "Tests reach this definition, but the product does not.",
     "Delete it with its tests, move it to them, or mark it TIA_KEEP.", false}};

/// The largest come first.
std::vector<Annotation> annotateFindings(const Report &Found) {
  std::vector<Annotation> All;
  for (const Group &Members : Found.Groups)
    for (const Finding &F : Members)
      if (const Passage &At = F.definition(); !F.IsKnown && !F.IsNested)
        All.push_back({&DeadCodeRules[static_cast<int>(F.Status)],
                       sentenceFor(F), At.File, At.Line, At.FirstLine,
                       At.LastLine, knownLine(F)});
  return All;
}

} // namespace

std::string asJson(const Report &Found, const Workspace &) {
  JsonArray Findings, Groups;
  std::set<std::string> DeadFiles;
  for (const Group &Members : Found.Groups) {
    uint64_t Lines = 0;
    for (const Finding &F : Members) {
      JsonArray Ranges;
      for (const Passage &Place : F.Passages)
        Ranges.push_back(JsonObject{{"file", jsonText(Place.File)},
                                    {"first_line", Place.FirstLine},
                                    {"last_line", Place.LastLine}});
      Findings.push_back(JsonObject{{"name", jsonText(F.Name)},
                                    {"kind", nameOf(F.Kind)},
                                    {"status", nameOf(F.Status)},
                                    {"file", jsonText(F.definition().File)},
                                    {"line", F.definition().Line},
                                    {"lines", F.Lines},
                                    {"ranges", std::move(Ranges)},
                                    {"group", Groups.size()},
                                    {"known", F.IsKnown}});
      Lines += F.OwnLines;
      if (F.IsInDeadFile)
        DeadFiles.insert(F.definition().File);
    }
    Groups.push_back(JsonObject{{"status", nameOf(Members.front().Status)},
                                {"lines", Lines}});
  }
  return jsonDocument(JsonObject{
      {"findings", std::move(Findings)},
      {"groups", std::move(Groups)},
      {"dead_files", jsonTexts({DeadFiles.begin(), DeadFiles.end()})},
      {"notes", jsonTexts(Found.Notes)}});
}

std::string asSarif(const Report &Found, const Workspace &Paths) {
  return annotationsAsSarif(annotateFindings(Found), DeadCodeRules, Found.Notes,
                            Paths);
}

std::string asGitLab(const Report &Found, const Workspace &Paths) {
  return annotationsAsGitLab(annotateFindings(Found), Paths);
}

} // namespace tia::dead
