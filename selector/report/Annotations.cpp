#include "selector/report/Annotations.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

namespace json = llvm::json;

static std::string pathInRepository(const Annotation &Own,
                                    const Workspace &Paths) {
  std::string File = Paths.absolute(Own.File);
  return pathBelow(Paths.Top, File).value_or(File).str();
}

static Strings uniqueFingerprints(ArrayRef<Annotation> All) {
  Strings Found;
  Found.reserve(All.size());
  llvm::StringMap<Hash> Repeats;
  for (const Annotation &Own : All)
    Found.push_back(
        llvm::utohexstr(combine(hashOf(Own.Identity), Repeats[Own.Identity]++),
                        /*LowerCase=*/true, /*Width=*/16));
  return Found;
}

static std::string pathAsUri(StringRef Path) {
  std::string Uri;
  for (char C : Path)
    if (llvm::isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + llvm::toHex(StringRef(&C, 1));
  return Uri;
}

/// SARIF reads `[a](b)` as a link and `{0}` as a placeholder.
static json::Object sarifText(StringRef Text) {
  std::string Safe;
  for (char C : Text) {
    if (C == '[' || C == ']' || C == '\\')
      Safe += '\\';
    Safe.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return json::Object{{"text", jsonText(Safe)}};
}

static json::Object sarifResultOf(const Annotation &Own, StringRef Fingerprint,
                                  const Workspace &Paths) {
  json::Object Location{
      {"artifactLocation",
       json::Object{{"uri", pathAsUri(pathInRepository(Own, Paths))}}},
      {"region",
       json::Object{{"startLine", Own.FirstLine}, {"endLine", Own.LastLine}}}};
  return json::Object{
      {"ruleId", Own.Rule->Id},
      {"level", Own.Rule->IsWarning ? "warning" : "note"},
      {"message", sarifText(Own.Message)},
      {"locations",
       json::Array{json::Object{{"physicalLocation", std::move(Location)}}}},
      {"partialFingerprints", json::Object{{"tia/v1", Fingerprint.str()}}}};
}

std::string annotationsAsSarif(ArrayRef<Annotation> All,
                               ArrayRef<AnnotationRule> Rules, Strings Notes,
                               const Workspace &Paths) {
  // GitHub refuses a run with more.
  constexpr size_t MostResults = 25'000;
  json::Array Results, Notices, Described;
  for (auto [Own, Fingerprint] :
       llvm::zip(All.take_front(MostResults), uniqueFingerprints(All)))
    Results.push_back(sarifResultOf(Own, Fingerprint, Paths));
  if (All.size() > MostResults)
    Notes.push_back(counted(All.size() - MostResults, "more result") +
                    " left out; see --format json.");
  for (const std::string &Note : Notes)
    Notices.push_back(json::Object{{"message", sarifText(Note)}});
  for (const AnnotationRule &Rule : Rules)
    Described.push_back(
        json::Object{{"id", Rule.Id},
                     {"shortDescription", sarifText(Rule.Title)},
                     {"fullDescription", sarifText(Rule.Meaning)},
                     {"help", sarifText(Rule.Remedy)}});

  json::Object Driver{{"name", "tia"}, {"rules", std::move(Described)}};
  json::Object Invocation{{"executionSuccessful", true},
                          {"toolExecutionNotifications", std::move(Notices)}};
  json::Object Run{{"tool", json::Object{{"driver", std::move(Driver)}}},
                   {"invocations", json::Array{std::move(Invocation)}},
                   {"results", std::move(Results)}};
  return llvm::formatv(
      "{0:2}\n",
      json::Value(json::Object{
          {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", json::Array{std::move(Run)}}}));
}

std::string annotationsAsGitLab(ArrayRef<Annotation> All,
                                const Workspace &Paths) {
  json::Array Issues;
  for (auto [Own, Fingerprint] : llvm::zip(All, uniqueFingerprints(All)))
    Issues.push_back(json::Object{
        {"description", jsonText(Own.Message)},
        {"check_name", "tia/" + Own.Rule->Id.str()},
        {"fingerprint", Fingerprint},
        {"severity", Own.Rule->IsWarning ? "minor" : "info"},
        {"location",
         json::Object{{"path", jsonText(pathInRepository(Own, Paths))},
                      {"lines", json::Object{{"begin", Own.Line}}}}}});
  return llvm::formatv("{0:2}\n", json::Value(std::move(Issues)));
}

} // namespace tia
