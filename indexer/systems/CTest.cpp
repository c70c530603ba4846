#include "indexer/systems/CTest.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include <cstdlib>

namespace tia {

namespace json = llvm::json;

std::string cmakeArguments(const Strings &Words) {
  std::string Code;
  for (const std::string &Word : Words) {
    Code += " \"";
    for (char C : Word)
      Code += StringRef("\\\"$@").contains(C) ? std::string{'\\', C}
              : C == '\r'                     ? "\\r"
                                              : std::string{C};
    Code += '"';
  }
  return Code;
}

/// Names can repeat, and need not be UTF-8, so an entry's id is made here. Only
/// EVAL passes on empty arguments and those with semicolons.
static std::string testFile(const Workspace &Paths, const CTestScript &Script) {
  return Script.Prologue + R"cmake(
function(add_test)
  string(MD5 id "${ARGV0}")
  set_property(GLOBAL APPEND_STRING PROPERTY tia${id} +)
  get_property(count GLOBAL PROPERTY tia${id})
  string(LENGTH ${count} count)
  string(APPEND id -${count})
  set(before "")
  set(after "")
)cmake" + Script.ForEachTest +
         R"cmake(
  math(EXPR last "${ARGC} - 1")
  foreach(i RANGE 1 ${last})
    string(APPEND before " \"\${ARGV${i}}\"")
  endforeach()
  cmake_language(EVAL CODE "_add_test(\"\${ARGV0}\" ${before} ${after})")
endfunction()
subdirs()cmake" +
         cmakeArguments({Paths.BuildDirectory}) + ")\n" + Script.Epilogue;
}

/// The path of the first of these that the build has, or empty.
static std::string firstOf(const Workspace &Paths, ArrayRef<StringRef> Names) {
  for (StringRef Name : Names)
    if (std::string Path = joinPath(Paths.BuildDirectory, Name);
        isRegularFile(Path))
      return Path;
  return "";
}

static std::string customFile(const Workspace &Paths) {
  return firstOf(Paths, {"CTestCustom.cmake", "CTestCustom.ctest"});
}

static std::string configurationFile(const Workspace &Paths) {
  return firstOf(Paths, {"CTestConfiguration.ini", "DartConfiguration.tcl"});
}

static std::string customScript(const Workspace &Paths, bool RunsTests) {
  std::string Code = "include(" + cmakeArguments({customFile(Paths)}) + ")\n";
  // CTest would start them in tia's folder, and even for a listing.
  std::string Prefix =
      cmakeArguments({"/usr/bin/env -C \"" + Paths.BuildDirectory + "\" "});
  for (StringRef List : {"CTEST_CUSTOM_PRE_TEST", "CTEST_CUSTOM_POST_TEST"})
    Code += RunsTests
                ? ("list(TRANSFORM " + List + " PREPEND" + Prefix + ")\n").str()
                : ("unset(" + List + ")\n").str();
  return Code;
}

std::string ctestProgram(const Workspace &Paths) {
  StringRef Program = Paths.cmakeVariable("CMAKE_CTEST_COMMAND");
  return isRegularFile(Program) ? Program.str() : "ctest";
}

Expected<Command> prepareCTest(const Workspace &Paths,
                               const EntryFilter &Filter, StringRef Folder,
                               const CTestScript &Script) {
  std::map<StringRef, std::string> Files = {
      {"CTestTestfile.cmake", testFile(Paths, Script)}};
  if (!customFile(Paths).empty())
    Files["CTestCustom.cmake"] = customScript(Paths, Script.RunsTests);
  // The last line with a key counts.
  if (std::string File = configurationFile(Paths); !File.empty())
    Files["DartConfiguration.tcl"] =
        readText(File) + "\nBuildDirectory: " + Folder.str() + "\n";
  for (const auto &[Name, Content] : Files)
    if (Error Failed = writeAtomically(joinPath(Folder, Name), Content))
      return Failed;

  Command Run{{ctestProgram(Paths)}, Folder.str(), Filter.Environment};
  EntryFilter Chosen = Script.RunsTests ? EntryFilter{Filter.Config} : Filter;
  Chosen.Preset.clear();
  llvm::append_range(Run.Words, Chosen.options());
  llvm::append_range(Run.Words, Chosen.ListOptions);
  return Run;
}

static Strings asList(const json::Value *Value) {
  if (!Value)
    return {};
  if (std::optional<bool> Flag = Value->getAsBoolean())
    return *Flag ? Strings{"ON"} : Strings{};
  auto Text = [](const json::Value &Item) {
    std::optional<StringRef> Plain = Item.getAsString();
    return Plain ? Plain->str() : llvm::formatv("{0}", Item).str();
  };
  if (!Value->getAsArray())
    return {Text(*Value)};
  Strings Items;
  llvm::transform(*Value->getAsArray(), std::back_inserter(Items), Text);
  return Items;
}

static void applyEnvironment(Entry &Test) {
  auto &Variables = Test.Run.Environment;
  for (StringRef Setting : Test.property("ENVIRONMENT"))
    Variables[Setting.split('=').first.str()] = Setting.split('=').second;
  const auto Unmodified = Variables;

  for (StringRef Change : Test.property("ENVIRONMENT_MODIFICATION")) {
    std::string Name = Change.split('=').first.str();
    auto [Operation, Value] = Change.split('=').second.split(':');
    auto ValueIn = [&](const auto &Changes) -> std::optional<std::string> {
      if (auto Set = Changes.find(Name); Set != Changes.end())
        return Set->second;
      const char *Inherited = std::getenv(Name.c_str());
      return Inherited ? std::optional<std::string>(Inherited) : std::nullopt;
    };
    std::string Old = ValueIn(Variables).value_or("");
    StringRef Separator = Old.empty()                      ? ""
                          : Operation.starts_with("path")  ? ":"
                          : Operation.starts_with("cmake") ? ";"
                                                           : "";
    if (Operation == "reset")
      Variables[Name] = ValueIn(Unmodified);
    else if (Operation == "unset")
      Variables[Name] = std::nullopt;
    else if (Operation.ends_with("_append"))
      Variables[Name] = (Old + Separator + Value).str();
    else if (Operation.ends_with("_prepend"))
      Variables[Name] = (Value + Separator + Old).str();
    else
      Variables[Name] = Value;
  }
}

namespace {

/// What holds for every entry of a listing.
struct CommonProperties {
  decltype(Entry::Properties) Properties;
  decltype(Command::Environment) Environment;
  double TimeoutSeconds = 0;
};

} // namespace

static CommonProperties commonProperties(const Workspace &Paths,
                                         const EntryFilter &Filter) {
  CommonProperties Common{{}, Filter.Environment};
  if (std::string File = customFile(Paths); !File.empty())
    Common.Properties["CTEST_CUSTOM"] = {readText(File)};

  std::string Configuration = readText(configurationFile(Paths));
  StringRef Seconds = StringRef(Configuration)
                          .rsplit("\nTimeOut:")
                          .second.split('\n')
                          .first.trim();
  constexpr double CMakesDefault = 1500;
  if (!Seconds.empty() && llvm::to_float(Seconds, Common.TimeoutSeconds) &&
      Common.TimeoutSeconds != CMakesDefault)
    Common.Properties["DEFAULT_TIMEOUT"] = {Seconds.str()};

  if (Filter.TimeoutSeconds > 0)
    Common.Properties["DEFAULT_TIMEOUT"] = {
        std::to_string(Common.TimeoutSeconds = Filter.TimeoutSeconds)};
  for (const auto &[Name, Value] : Common.Environment)
    Common.Properties["PRESET_ENVIRONMENT"].push_back(Name + "=" +
                                                      Value.value_or(""));
  return Common;
}

static Entry parseEntry(const json::Object &Test,
                        const CommonProperties &Common) {
  Entry Result{Test.getString("name").value_or("").str(),
               {asList(Test.get("command")), "", Common.Environment},
               Common.Properties,
               RunnerKind::CTest};
  if (!(Result.IsMissing = Result.Run.Words.empty())) {
    Result.Id = Result.Run.Words.back();
    Result.Run.Words.pop_back();
  }
  if (const json::Array *Properties = Test.getArray("properties"))
    for (const json::Value &Item : *Properties)
      if (const json::Object *Property = Item.getAsObject())
        Result.Properties[Property->getString("name").value_or("").str()] =
            asList(Property->get("value"));

  if (Result.has("WORKING_DIRECTORY"))
    Result.Run.Directory = Result.property("WORKING_DIRECTORY").front();
  applyEnvironment(Result);
  Result.TimeoutSeconds = Common.TimeoutSeconds;
  if (Result.has("TIMEOUT"))
    llvm::to_float(Result.property("TIMEOUT").front(), Result.TimeoutSeconds);
  Result.HasSkipStatus = Result.has("SKIP_RETURN_CODE");
  if (Result.has("WILL_FAIL") || Result.has("PASS_REGULAR_EXPRESSION"))
    Result.JudgedBy = Criterion::WholeRun;
  else if (Result.has("SKIP_REGULAR_EXPRESSION") ||
           Result.has("TIMEOUT_AFTER_MATCH"))
    Result.JudgedBy = Criterion::ExcusingOutput;
  else if (Result.has("FAIL_REGULAR_EXPRESSION"))
    Result.JudgedBy = Criterion::ForbiddenOutput;
  return Result;
}

static void resolveFixtures(std::vector<Entry> &Entries) {
  llvm::StringMap<Strings> SetUps, CleanUps;
  llvm::StringMap<llvm::StringSet<>> Users;
  for (const Entry &Test : Entries) {
    for (const std::string &Name : Test.property("FIXTURES_SETUP"))
      SetUps[Name].push_back(Test.Name);
    for (const std::string &Name : Test.property("FIXTURES_CLEANUP"))
      CleanUps[Name].push_back(Test.Name);
    for (const std::string &Name : Test.property("FIXTURES_REQUIRED"))
      Users[Name].insert(Test.Name);
  }
  for (Entry &Test : Entries) {
    Test.Prerequisites = Test.property("DEPENDS");
    for (const std::string &Name : Test.property("FIXTURES_CLEANUP")) {
      // CTest adds these only to order them.
      llvm::erase_if(Test.Prerequisites, [&](StringRef Other) {
        return Users[Name].contains(Other);
      });
      llvm::append_range(Test.Prerequisites, SetUps[Name]);
    }
    for (const std::string &Name : Test.property("FIXTURES_REQUIRED")) {
      llvm::append_range(Test.Prerequisites, SetUps[Name]);
      llvm::append_range(Test.CleanUps, CleanUps[Name]);
    }
  }
}

Expected<std::vector<Entry>> readCTestEntries(const Workspace &Paths,
                                              const EntryFilter &Filter,
                                              EntryCommands Commands) {
  auto Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  CTestScript Script{.ForEachTest = "set(after ${id})\n"};
  // CTest shows no command whose program is missing.
  if (Commands == EntryCommands::Declared)
    Script.ForEachTest += "set(before /usr/bin/env)\n";
  Expected<Command> List =
      prepareCTest(Paths, Filter, (*Scratch)->Path, Script);
  if (!List)
    return List.takeError();
  List->Words.emplace_back("--show-only=json-v1");

  // Scripts that discover tests may print before the JSON does.
  std::string Output = outputOf(*List).value_or("");
  std::optional<OuterJson> Answer =
      parseOuterJson(StringRef(Output).substr(("\n" + Output).rfind("\n{\n")));
  if (!Answer || !Answer->Fields.getArray("tests"))
    return failure("CTest cannot list the tests. Run `ctest -N` in " +
                   Paths.display(Paths.portable(Paths.BuildDirectory)) +
                   " to see why.");

  CommonProperties Common = commonProperties(Paths, Filter);
  std::vector<Entry> Entries;
  for (StringRef Text : Answer->Inner)
    if (auto Test = llvm::expectedToOptional(json::parse(Text));
        Test && Test->getAsObject()->get("name"))
      Entries.push_back(parseEntry(*Test->getAsObject(), Common));

  if (Commands == EntryCommands::Declared) {
    for (Entry &Test : Entries)
      if (!Test.Run.Words.empty())
        Test.Run.Words.erase(Test.Run.Words.begin());
  } else if (llvm::any_of(Entries, std::mem_fn(&Entry::IsMissing))) {
    auto Declared = readCTestEntries(Paths, Filter, EntryCommands::Declared);
    if (!Declared)
      return Declared.takeError();
    llvm::erase_if(Entries, [](const Entry &E) { return E.has("DISABLED"); });
    for (auto [Test, Written] : llvm::zip(Entries, *Declared))
      if (Test.IsMissing) {
        Test.Run.Words = Written.Run.Words;
        Test.Id = Written.Id;
        Test.TakesLauncher = false;
      }
  }
  llvm::erase_if(Entries, [](const Entry &E) { return E.has("DISABLED"); });
  resolveFixtures(Entries);
  return Entries;
}

} // namespace tia
