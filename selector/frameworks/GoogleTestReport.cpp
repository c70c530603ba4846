#include "selector/frameworks/GoogleTestReport.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"

namespace tia {
namespace {

namespace json = llvm::json;

/// Where `char` is signed, GoogleTest writes each byte of UTF-8 as a character
/// of its own.
std::string bytesOf(StringRef Text) {
  std::wstring Wide;
  if (llvm::isASCII(Text) || !llvm::ConvertUTF8toWide(Text, Wide) ||
      llvm::any_of(Wide, [](wchar_t C) { return C > 0xff; }) ||
      std::is_unsigned_v<char>)
    return Text.str();
  return {Wide.begin(), Wide.end()};
}

CaseResult resultOf(const json::Object &Case) {
  CaseResult Result;
  double Seconds = 0;
  if (llvm::to_float(Case.getString("time").value_or("").rtrim('s'), Seconds))
    Result.Microseconds = static_cast<uint64_t>(std::max(Seconds, 0.0) * 1e6);
  // After an environment skips or fails, cases that never began read as run.
  StringRef Began = Case.getString("timestamp").value_or("");
  if (Case.get("failures"))
    Result.Outcome = Verdict::Failed;
  else if (Case.getString("status") != "RUN" || Began.starts_with("19"))
    Result.Outcome = Verdict::NotRun;
  else if (Case.getString("result") == "SKIPPED")
    Result.Outcome = Verdict::Skipped;
  else
    Result.Outcome = Verdict::Passed;
  return Result;
}

} // namespace

std::optional<CaseResults> readGoogleTestReport(StringRef Path) {
  std::string Text = readText(Path);
  if (!json::isUTF8(Text))
    Text = json::fixUTF8(Text);
  std::optional<OuterJson> Top = parseOuterJson(Text);
  if (!Top || !Top->Fields.getArray("testsuites"))
    return std::nullopt;
  struct Reported {
    std::string Suite;
    StringRef Json;
    std::string Name;
    std::optional<CaseResult> Result;
  };
  std::vector<Reported> All;
  for (StringRef Item : Top->Inner) {
    std::optional<OuterJson> Suite = parseOuterJson(Item);
    if (!Suite || !Suite->Fields.getArray("testsuite"))
      return std::nullopt;
    for (StringRef Member : Suite->Inner)
      All.push_back(
          {Suite->Fields.getString("name").value_or("").str(), Member});
  }
  constexpr size_t WorthAThread = 256;
  inParallel(All.size(), All.size() / WorthAThread, [&](size_t I) {
    std::optional<OuterJson> Case = parseOuterJson(All[I].Json);
    if (!Case)
      return;
    All[I].Result = resultOf(Case->Fields);
    // A failure outside any case is reported under an empty name.
    if (StringRef Short = Case->Fields.getString("name").value_or("");
        !Short.empty())
      All[I].Name = bytesOf((All[I].Suite + "." + Short).str());
  });
  CaseResults Cases;
  for (Reported &Own : All) {
    if (!Own.Result)
      return std::nullopt;
    if (Own.Name.empty())
      continue;
    // Two namespaces may each have a test of one name.
    if (auto [Known, IsNew] =
            Cases.try_emplace(std::move(Own.Name), *Own.Result);
        !IsNew && Own.Result->Outcome == Verdict::Failed)
      Known->second = *Own.Result;
  }
  return Cases;
}

} // namespace tia
