#include "selector/run/ExpectedVerdict.h"
#include "indexer/systems/CTest.h"
#include "support/Files.h"
#include "support/Strings.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

constexpr StringRef PatternProperties[] = {"PASS_REGULAR_EXPRESSION",
                                           "FAIL_REGULAR_EXPRESSION",
                                           "SKIP_REGULAR_EXPRESSION"};

static std::string expectationOf(const Entry &Via) {
  return llvm::join(Via.property("EXPECTS"), " ");
}

bool canForeseeVerdict(const Entry &Via) {
  return !Via.has("TIMEOUT_AFTER_MATCH") &&
         llvm::is_contained(
             {"", "tap", "should_fail=True", "expected_fail=True"},
             expectationOf(Via));
}

bool isJudgedByOutput(const Entry &Via) {
  return expectationOf(Via) == "tap" ||
         llvm::any_of(PatternProperties,
                      [&](StringRef Key) { return Via.has(Key); });
}

/// It accepts only the plainest stream in which all tests pass.
static Verdict verdictOnTap(const Outcome &Ended) {
  size_t Passed = 0, Planned = 0, Number = 0;
  bool IsOver = false;
  for (StringRef Line : llvm::split(Ended.Output, '\n')) {
    if (Line.starts_with("not ok") || Line.ltrim().starts_with("Bail out!"))
      return Verdict::Failed;
    if (Line.consume_front("1..")) {
      if (Planned || Line.rtrim().getAsInteger(10, Planned) || !Planned)
        return Verdict::NotRun;
      IsOver = Passed > 0;
    } else if (Line.consume_front("ok")) {
      ++Passed;
      if (Line = Line.ltrim();
          IsOver || Line.contains('#') ||
          (!Line.consumeInteger(10, Number) && Number != Passed))
        return Verdict::NotRun;
    }
  }
  return Ended.succeeded() && Passed > 0 && Passed == Planned ? Verdict::Passed
                                                              : Verdict::NotRun;
}

/// Nothing unless the pattern is plain text, as GoogleTest's for a skip is.
static std::optional<std::string> plainTextOf(StringRef Pattern) {
  std::string Text;
  for (; !Pattern.empty(); Pattern = Pattern.drop_front()) {
    if (StringRef("^$.[]()|?*+\r\n").contains(Pattern[0]) ||
        (Pattern.consume_front("\\") && Pattern.empty()))
      return std::nullopt;
    Text += Pattern[0];
  }
  return Text;
}

/// CMake's patterns are a dialect of their own, so CTest itself judges a
/// replay.
static Verdict askCTest(const Entry &Via, const Outcome &Ended,
                        const Workspace &Paths) {
  auto Scratch = llvm::expectedToOptional(ScratchFolder::create());
  if (!Scratch)
    return Verdict::NotRun;
  const std::string &Folder = (*Scratch)->Path;
  Strings Properties = {"replay", "PROPERTIES"};
  for (const auto &[Key, Values] : Via.Properties) {
    if (Values.empty() || !(llvm::is_contained(PatternProperties, Key) ||
                            Key == "WILL_FAIL" || Key == "SKIP_RETURN_CODE"))
      continue;
    Strings Items;
    for (StringRef Value : Values)
      Items.push_back(replaceAll(Value, ";", "\\;"));
    Properties.insert(Properties.end(), {Key, llvm::join(Items, ";")});
  }
  std::string Script =
      "add_test(" +
      cmakeArguments(
          {"replay", "/bin/sh", "-c",
           "/bin/cat output; exit " + llvm::itostr(Ended.ExitCode)}) +
      ")\nset_tests_properties(" + cmakeArguments(Properties) + ")\n";
  if (llvm::errorToBool(appendToFile(Folder + "/output", Ended.Output)) ||
      llvm::errorToBool(appendToFile(Folder + "/CTestTestfile.cmake", Script)))
    return Verdict::NotRun;
  std::optional<Outcome> Said = llvm::expectedToOptional(runProcess(
      {{ctestProgram(Paths), "--no-tests=error"},
       Folder,
       {{"CTEST_OUTPUT_ON_FAILURE", {}}, {"CTEST_PROGRESS_OUTPUT", {}}}}));
  StringRef Text = Said ? StringRef(Said->Output) : "";
  return Text.contains("***Failed")                       ? Verdict::Failed
         : Text.contains("***Skipped")                    ? Verdict::Skipped
         : Text.contains(" Passed ") && Said->succeeded() ? Verdict::Passed
                                                          : Verdict::NotRun;
}

static Verdict verdictOfCTest(const Entry &Via, const Outcome &Ended,
                              const Workspace &Paths) {
  if (Via.has("PASS_REGULAR_EXPRESSION"))
    return askCTest(Via, Ended, Paths);
  for (StringRef Key : PatternProperties)
    for (StringRef Pattern : Via.property(Key))
      if (StringRef(Ended.Output).contains(plainTextOf(Pattern).value_or("")))
        return askCTest(Via, Ended, Paths);
  if (llvm::is_contained(Via.property("SKIP_RETURN_CODE"),
                         llvm::itostr(Ended.ExitCode)))
    return Verdict::Skipped;
  return Ended.succeeded() != Via.has("WILL_FAIL") ? Verdict::Passed
                                                   : Verdict::Failed;
}

Verdict expectedVerdict(const Entry &Via, const Outcome &Ended,
                        const Workspace &Paths) {
  if (Ended.Signal)
    return Via.has("EXPECTS") ? Verdict::NotRun : Verdict::Failed;
  if (Via.Runner == RunnerKind::CTest)
    return verdictOfCTest(Via, Ended, Paths);
  if (expectationOf(Via) == "tap")
    return verdictOnTap(Ended);
  // Automake and Meson share these two.
  constexpr int Skip = 77, HardError = 99;
  if (Ended.ExitCode == Skip)
    return Verdict::Skipped;
  return Ended.succeeded() != Via.has("EXPECTS") && Ended.ExitCode != HardError
             ? Verdict::Passed
             : Verdict::Failed;
}

} // namespace tia
