#include "indexer/systems/CTest.h"
#include "indexer/systems/Meson.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include <cstdlib>

namespace tia {

namespace json = llvm::json;

ArrayRef<std::string> Entry::property(StringRef Key) const {
  auto Found = Properties.find(std::string_view(Key));
  if (Found == Properties.end())
    return {};
  return Found->second;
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

static Entry parseEntry(const json::Object &Test) {
  Entry Result{.IsCTest = true};
  Result.Name = Test.getString("name").value_or("");
  Result.Run.Words = asList(Test.get("command"));
  if (const json::Array *Properties = Test.getArray("properties"))
    for (const json::Value &Item : *Properties)
      if (const json::Object *Property = Item.getAsObject())
        Result.Properties[Property->getString("name").value_or("").str()] =
            asList(Property->get("value"));
  if (Result.has("WORKING_DIRECTORY"))
    Result.Run.Directory = Result.property("WORKING_DIRECTORY").front();
  applyEnvironment(Result);
  return Result;
}

Expected<std::vector<Entry>> readCTestEntries(const Workspace &Paths,
                                              const CTestFilter &Filter,
                                              EntryCommands Commands) {
  std::vector<Entry> Entries;
  if (!isRegularFile(Paths.BuildDirectory + "/CTestTestfile.cmake"))
    return Filter.Labels.empty() && Filter.ExcludedLabels.empty()
               ? readMesonEntries(Paths.BuildDirectory)
               : Entries;

  // Even for a listing, CTest replaces its log of the last run. So it starts
  // in another folder, with the build as a subdirectory.
  auto Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  // CTest shows no command whose program is missing, so `env` goes first.
  std::string Script = Commands == EntryCommands::Declared
                           ? "function(add_test name)\n"
                             "  _add_test(\"${name}\" /usr/bin/env ${ARGN})\n"
                             "endfunction()\n"
                           : "";
  if (Error Failed = writeAtomically((*Scratch)->Path + "/CTestTestfile.cmake",
                                     Script + "subdirs([==[" +
                                         Paths.BuildDirectory + "]==])\n"))
    return Failed;

  StringRef Program = Paths.cmakeVariable("CMAKE_CTEST_COMMAND");
  Command List{
      {isRegularFile(Program) ? Program.str() : "ctest", "--show-only=json-v1"},
      (*Scratch)->Path};
  if (!Filter.Config.empty())
    List.Words.insert(List.Words.end(), {"-C", Filter.Config});
  for (const std::string &Label : Filter.Labels)
    List.Words.insert(List.Words.end(), {"-L", Label});
  for (const std::string &Label : Filter.ExcludedLabels)
    List.Words.insert(List.Words.end(), {"-LE", Label});

  // Scripts that discover tests may print before the JSON does.
  std::string Output = outputOf(List).value_or("");
  size_t Start = ("\n" + Output).rfind("\n{\n");
  std::optional<json::Value> Answer =
      llvm::expectedToOptional(json::parse(StringRef(Output).substr(Start)));
  const json::Object *Top = Answer ? Answer->getAsObject() : nullptr;
  if (!Top || !Top->getArray("tests"))
    return failure("CTest cannot list the tests. Run `ctest -N` in " +
                   Paths.display(Paths.portable(Paths.BuildDirectory)) +
                   " to see why.");
  for (const json::Value &Item : *Top->getArray("tests"))
    if (const json::Object *Test = Item.getAsObject())
      if (Entry Parsed = parseEntry(*Test); !Parsed.has("DISABLED"))
        Entries.push_back(std::move(Parsed));
  for (Entry &Test : Entries)
    if (Commands == EntryCommands::Declared && !Test.Run.Words.empty())
      Test.Run.Words.erase(Test.Run.Words.begin());
  return Entries;
}

} // namespace tia
