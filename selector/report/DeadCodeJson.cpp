// The reports that programs read.
#include "selector/deadcode/Known.h"
#include "selector/report/DeadCodeFormats.h"
#include "selector/report/Text.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia::dead {
namespace {

using JsonArray = llvm::json::Array;
using JsonObject = llvm::json::Object;

/// A finding for a code review service.
struct Alert {
  const Finding &Found;
  /// From the top of the repository.
  std::string Path;
  /// Unique, and the same when lines move.
  std::string Fingerprint;
};

std::vector<Alert> alertsOf(const Report &Found, const Workspace &Paths) {
  std::vector<Alert> Alerts;
  llvm::StringMap<Hash> Repeats;
  for (const Group &Members : Found.Groups)
    for (const Finding &F : Members) {
      if (F.IsKnown || F.IsNested)
        continue;
      std::string Key = knownLine(F);
      std::string File = Paths.absolute(F.definition().File);
      Alerts.push_back({F, pathBelow(Paths.Top, File).value_or(File).str(),
                        llvm::utohexstr(combine(hashOf(Key), Repeats[Key]++),
                                        /*LowerCase=*/true, /*Width=*/16)});
    }
  return Alerts;
}

std::string asUri(StringRef Path) {
  std::string Uri;
  for (char C : Path)
    if (llvm::isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + llvm::toHex(StringRef(&C, 1));
  return Uri;
}

/// SARIF reads `[a](b)` as a link and `{0}` as a placeholder.
JsonObject sarifMessage(StringRef Text) {
  std::string Safe;
  for (char C : Text) {
    if (C == '[' || C == ']' || C == '\\')
      Safe += '\\';
    Safe.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return JsonObject{{"text", jsonText(Safe)}};
}

JsonObject sarifRule(Standing Status, StringRef Short, StringRef Full,
                     StringRef Help) {
  return JsonObject{{"id", nameOf(Status)},
                    {"shortDescription", sarifMessage(Short)},
                    {"fullDescription", sarifMessage(Full)},
                    {"help", sarifMessage(Help)}};
}

JsonObject sarifResult(const Alert &A) {
  const Passage &Place = A.Found.definition();
  JsonObject Location{{"artifactLocation", JsonObject{{"uri", asUri(A.Path)}}},
                      {"region", JsonObject{{"startLine", Place.FirstLine},
                                            {"endLine", Place.LastLine}}}};
  return JsonObject{
      {"ruleId", nameOf(A.Found.Status)},
      {"level", A.Found.Status == Standing::Dead ? "warning" : "note"},
      {"message", sarifMessage(sentenceFor(A.Found))},
      {"locations",
       JsonArray{JsonObject{{"physicalLocation", std::move(Location)}}}},
      {"partialFingerprints", JsonObject{{"tia/v1", A.Fingerprint}}}};
}

std::string indented(llvm::json::Value Document) {
  return llvm::formatv("{0:2}\n", std::move(Document));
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
  // GitHub refuses a run with more. The largest findings come first.
  constexpr size_t MostResults = 25'000;
  std::vector<Alert> Alerts = alertsOf(Found, Paths);
  JsonArray Results, Notices;
  for (const Alert &A : ArrayRef(Alerts).take_front(MostResults))
    Results.push_back(sarifResult(A));
  Strings Notes = Found.Notes;
  if (Alerts.size() > MostResults)
    Notes.push_back(counted(Alerts.size() - MostResults, "more result") +
                    " left out; see --format json.");
  for (const std::string &Note : Notes)
    Notices.push_back(JsonObject{{"message", sarifMessage(Note)}});

  JsonArray Rules{
      sarifRule(Standing::Dead, "Dead code",
                "No program, public header or test reaches this definition.",
                "Delete it together with its group, or mark it TIA_KEEP."),
      sarifRule(Standing::TestOnly, "Code that only tests use",
                "Tests reach this definition, but the product does not.",
                "Delete it with its tests, move it to them, or mark it "
                "TIA_KEEP.")};
  JsonObject Driver{{"name", "tia"}, {"rules", std::move(Rules)}};
  JsonObject Invocation{{"executionSuccessful", true},
                        {"toolExecutionNotifications", std::move(Notices)}};
  return indented(JsonObject{
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs",
       JsonArray{JsonObject{{"tool", JsonObject{{"driver", std::move(Driver)}}},
                            {"invocations", JsonArray{std::move(Invocation)}},
                            {"results", std::move(Results)}}}}});
}

std::string asGitLab(const Report &Found, const Workspace &Paths) {
  JsonArray Issues;
  for (const auto &[F, Path, Fingerprint] : alertsOf(Found, Paths))
    Issues.push_back(JsonObject{
        {"description", jsonText(sentenceFor(F))},
        {"check_name", "tia/" + nameOf(F.Status).str()},
        {"fingerprint", Fingerprint},
        {"severity", F.Status == Standing::Dead ? "minor" : "info"},
        {"location",
         JsonObject{{"path", jsonText(Path)},
                    {"lines", JsonObject{{"begin", F.definition().Line}}}}}});
  return indented(std::move(Issues));
}

} // namespace tia::dead
