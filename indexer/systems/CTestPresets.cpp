#include "indexer/systems/CTestPresets.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <set>

namespace tia {

namespace {

namespace json = llvm::json;

/// Adds what Child lacks.
void inherit(json::Object &Child, const json::Object &Parent) {
  for (const auto &[Key, Value] : Parent)
    if (auto [Own, IsNew] = Child.try_emplace(Key, Value);
        !IsNew && Own->second.getAsObject() && Value.getAsObject())
      inherit(*Own->second.getAsObject(), *Value.getAsObject());
}

/// What the macros in a preset's strings stand for.
struct PresetMacros {
  std::string expand(StringRef Text) const {
    std::string Result;
    for (size_t At = 0; (At = Text.find('$')) != StringRef::npos;) {
      Result += Text.take_front(At);
      auto [Macro, Rest] = Text.substr(At + 1).split('}');
      auto [Space, Name] = Macro.split('{');
      bool IsMacro = Macro.contains('{') && Text.substr(At).contains('}') &&
                     llvm::is_contained({"", "env", "penv"}, Space);
      Result += !IsMacro        ? "$"
                : Space.empty() ? Plain.lookup(Name)
                                : variable(Name, Space == "env");
      Text = IsMacro ? Rest : Text.substr(At + 1);
    }
    return Result + Text.str();
  }

  std::string variable(StringRef Name, bool PrefersPreset) const {
    std::optional<StringRef> Own = Environment.getString(Name);
    if (Own && PrefersPreset && Open.insert(Name.str()).second) {
      std::string Value = expand(*Own);
      Open.erase(Name.str());
      return Value;
    }
    return StringRef(std::getenv(Name.str().c_str())).str();
  }

  llvm::StringMap<std::string> Plain;
  json::Object Environment;
  /// The variables that are being expanded.
  mutable std::set<std::string> Open;
};

class PresetFiles {
public:
  explicit PresetFiles(std::string Root) : Root(std::move(Root)) {}

  Error read(const std::string &File) {
    if (!statusOf(File) || !Seen.insert(realPath(File)).second)
      return Error::success();
    Expected<json::Value> Top = parseJson(readText(File));
    if (!Top || !Top->getAsObject())
      return failure(File + " cannot be read: " +
                     (Top ? "it is no object" : toString(Top.takeError())) +
                     ".");
    std::string Folder = llvm::sys::path::parent_path(File).str();
    for (StringRef Kind : {"configurePresets", "testPresets"})
      if (const json::Array *List = Top->getAsObject()->getArray(Kind))
        for (const json::Value &Item : *List)
          if (const json::Object *Preset = Item.getAsObject()) {
            std::string Name = Preset->getString("name").value_or("").str();
            (All[{Kind, Name}] = *Preset)["fileDir"] = Folder;
          }
    for (const std::string &Other : textsOf(Top->getAsObject()->get("include")))
      if (Error Failed = read(joinPath(
              Folder,
              macrosFor(json::Object{{"fileDir", Folder}}).expand(Other))))
        return Failed;
    return Error::success();
  }

  /// With all that it inherits. Empty if there is none.
  json::Object find(StringRef Kind, StringRef Name) const {
    json::Object Result;
    std::set<std::string> Visited;
    for (Strings Work = {Name.str()}; !Work.empty();) {
      auto Next = All.find({Kind, Work.back()});
      Work.pop_back();
      if (Next == All.end() || !Visited.insert(Next->first.second).second)
        continue;
      inherit(Result, Next->second);
      Strings Parents = textsOf(Next->second.get("inherits"));
      Work.insert(Work.end(), Parents.rbegin(), Parents.rend());
    }
    return Result;
  }

  PresetMacros macrosFor(const json::Object &Preset) const {
    namespace path = llvm::sys::path;
    auto Text = [&](StringRef Key) {
      return Preset.getString(Key).value_or("").str();
    };
    const json::Object *Variables = Preset.getObject("environment");
    return {{{"sourceDir", Root},
             {"sourceParentDir", path::parent_path(Root).str()},
             {"sourceDirName", path::filename(Root).str()},
             {"presetName", Text("name")},
             {"generator", Text("generator")},
             {"fileDir", Text("fileDir")},
             {"hostSystemName", "Linux"},
             {"dollar", "$"},
             {"pathListSep", ":"}},
            Variables ? *Variables : json::Object()};
  }

  static Strings textsOf(const json::Value *Value) {
    Strings Texts;
    if (Value && Value->getAsArray())
      for (const json::Value &Item : *Value->getAsArray())
        llvm::append_range(Texts, textsOf(&Item));
    else if (Value && Value->getAsString())
      Texts.push_back(Value->getAsString()->str());
    else if (Value && !Value->getAsNull() && !Value->getAsObject())
      Texts.push_back(llvm::formatv("{0}", *Value));
    return Texts;
  }

  const std::string Root;

private:
  std::set<std::string> Seen;
  std::map<std::pair<StringRef, std::string>, json::Object> All;
};

void addPresetOptions(const json::Object &Test, const PresetMacros &Macros,
                      EntryFilter &Filter) {
  auto All = [&](StringRef Path) {
    const json::Object *In = &Test;
    for (; In && Path.contains('.'); Path = Path.split('.').second)
      In = In->getObject(Path.split('.').first);
    Strings Texts = PresetFiles::textsOf(In ? In->get(Path) : nullptr);
    for (std::string &Text : Texts)
      Text = Macros.expand(Text);
    return Texts;
  };
  auto One = [&](StringRef Path) { return llvm::join(All(Path), ","); };
  auto Add = [&](Strings &Words, const char *Option, StringRef Path) {
    for (const std::string &Value : All(Path))
      if (Value == "true")
        Words.emplace_back(Option);
      else if (Value != "false" && !Value.empty())
        Words.insert(Words.end(), {Option, Value});
  };

  for (auto [Own, Path] :
       {std::pair(&Filter.Config, "configuration"),
        std::pair(&Filter.Names, "filter.include.name"),
        std::pair(&Filter.ExcludedNames, "filter.exclude.name")})
    if (Own->empty())
      *Own = One(Path);
  llvm::append_range(Filter.Labels, All("filter.include.label"));
  llvm::append_range(Filter.ExcludedLabels, All("filter.exclude.label"));

  Strings &List = Filter.ListOptions, &Run = Filter.RunOptions;
  Add(List, "-FA", "filter.exclude.fixtures.any");
  Add(List, "-FS", "filter.exclude.fixtures.setup");
  Add(List, "-FC", "filter.exclude.fixtures.cleanup");
  Add(List, "-I", "filter.include.index");
  std::string Numbers;
  for (StringRef Part : {"start", "end", "stride", "specificTests"})
    Numbers += One(("filter.include.index." + Part).str()) + ",";
  if (Numbers != ",,,,")
    List.insert(List.end(), {"-I", Numbers});
  if (One("filter.include.useUnion") == "true")
    List.insert(List.end(), {"-U", "ON"});

  Add(Run, "--overwrite", "overwriteConfigurationFile");
  Add(Run, "--stop-on-failure", "execution.stopOnFailure");
  Add(Run, "-j", "execution.jobs");
  Add(Run, "--resource-spec-file", "execution.resourceSpecFile");
  Add(Run, "--test-load", "execution.testLoad");
  Add(Run, "--schedule-random", "execution.scheduleRandom");
  Add(Run, "--timeout", "execution.timeout");
  llvm::to_float(One("execution.timeout"), Filter.TimeoutSeconds);
  if (std::string Mode = One("execution.repeat.mode"); !Mode.empty())
    Run.insert(Run.end(),
               {"--repeat", Mode + ":" + One("execution.repeat.count")});
}

} // namespace

Error applyTestPreset(StringRef Root, EntryFilter &Filter,
                      std::string &BuildDirectory) {
  if (Filter.Preset.empty())
    return Error::success();
  PresetFiles Files(realPath(Root.empty() ? "." : Root));
  for (StringRef Name : {"/CMakePresets.json", "/CMakeUserPresets.json"})
    if (Error Failed = Files.read(Files.Root + Name.str()))
      return Failed;
  json::Object Test = Files.find("testPresets", Filter.Preset);
  json::Object Configure = Files.find(
      "configurePresets", Test.getString("configurePreset").value_or(""));
  if (Configure.empty())
    return failure("there is no test preset " + Filter.Preset + " in " +
                   Files.Root + ". See `ctest --list-presets`.");

  if (BuildDirectory.empty())
    BuildDirectory = joinPath(
        Files.Root, Files.macrosFor(Configure).expand(
                        Configure.getString("binaryDir").value_or("")));
  for (StringRef Key : {"generator", "environment"})
    if (const json::Value *Value = Configure.get(Key);
        Value && (Key == "generator" ||
                  Test.getBoolean("inheritConfigureEnvironment") != false))
      inherit(Test, json::Object{{Key, *Value}});
  PresetMacros Macros = Files.macrosFor(Test);
  for (const auto &[Name, Value] : Macros.Environment)
    if (Value.getAsString())
      Filter.Environment[Name.str()] = Macros.variable(Name, true);
  addPresetOptions(Test, Macros, Filter);
  return Error::success();
}

} // namespace tia
