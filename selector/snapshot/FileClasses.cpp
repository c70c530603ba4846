#include "selector/snapshot/FileClasses.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/Subgraph.h"
#include "selector/snapshot/FileKinds.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

namespace path = llvm::sys::path;

FileDetail whyGlobal(StringRef Path, const Settings &Config,
                     const Layout &Places) {
  auto Matches = [&](const Patterns &Globs) {
    return llvm::any_of(Globs,
                        [&](const Glob &G) { return Places.matches(G, Path); });
  };
  if (Places.isTraceMap(Path))
    return FileDetail::None;
  if (Path == SettingsFile)
    return FileDetail::Settings;
  if (Matches(Config.Global))
    return FileDetail::ListedAsGlobal;
  if (llvm::any_of(Places.Workflow,
                   [&](StringRef Job) { return pathBelow(Job, Path); }) &&
      !Matches(Config.Ignore))
    return FileDetail::RunningWorkflow;
  if (Places.IsFromRevision &&
      (Path == Places.Toolchain || setsUpBuild(Path)) &&
      !Matches(Config.Ignore))
    return FileDetail::SetsUpBuild;
  return FileDetail::None;
}

void NamedFiles::addNamesIn(StringRef Text) {
  auto Add = [&](StringRef Path) {
    StringRef Name = path::filename(Path.rtrim("/*"));
    if (!Name.trim('.').empty() && !Name.starts_with("<"))
      add(Name);
  };
  // Prose is full of words such as "docs" and "license".
  if (!Text.contains('.') && !Text.contains('/')) {
    while (Text.consume_back("*")) {
    }
    if (!Text.empty() && Text.front() != '<')
      add(Text);
    return;
  }
  Add(Text);
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Text, Words, " \t\n\"'=,;:|&()");
  for (StringRef Word : Words)
    if (Word.rtrim('.').find_first_of("./") != StringRef::npos)
      Add(Word);
}

std::vector<Glob> declaredFiles(const Snapshot &State, const Settings &Config) {
  std::vector<Glob> Globs;
  for (const Dependency &Declared : Config.Depends)
    llvm::append_range(Globs, Declared.Files);
  llvm::StringSet<> Seen;
  for (const Record *Unit : unitsOf(State))
    for (const Marker &Declared : Unit->Markers)
      if ((Declared.Kind == MarkerKind::File ||
           Declared.Kind == MarkerKind::Glob) &&
          Seen.insert(Declared.Argument).second)
        if (std::optional<Glob> Files =
                llvm::expectedToOptional(globOf(Declared)))
          Globs.push_back(std::move(*Files));
  return Globs;
}

FileClassifier::FileClassifier(const Snapshot &Base, const Snapshot &Current,
                               const Settings &Config, const Layout &Places)
    : Base(Base), Current(Current), Config(Config), Places(Places),
      Declared(declaredFiles(Current, Config)) {
  learn(Base);
  learn(Current);
  for (const Record *Unit : unitsOf(Current))
    if (!isFrameworkFile(Unit->mainFile()))
      for (StringRef Text : Unit->Literals)
        Names.addNamesIn(Text);
  for (const Program &P : Current.Programs)
    for (const Strings &Words : P.EntryWords)
      for (const std::string &Word : Words)
        Names.addNamesIn(Word);
}

void FileClassifier::learn(const Snapshot &State) {
  for (const Binary *B : binariesOf(State)) {
    CompileInputs.insert(B->Path);
    CompileInputs.insert(B->OtherInputs.begin(), B->OtherInputs.end());
    for (const auto &Unit : B->Units)
      if (Learned.insert(Unit.get()).second)
        for (const SourceFile &File : Unit->Files)
          CompileInputs.insert(File.Path);
  }
  Scripts.insert(State.BuildScripts.begin(), State.BuildScripts.end());
}

bool FileClassifier::isNamed(StringRef Path) const {
  return Names.contains(path::filename(Path));
}

bool FileClassifier::isInNamedFolder(StringRef Path) const {
  return llvm::any_of(llvm::split(path::parent_path(Path), '/'),
                      [&](StringRef Folder) { return Names.contains(Folder); });
}

ClassifiedFile FileClassifier::classify(StringRef Path) const {
  ClassifiedFile File{Path.str()};
  auto Add = [&](FileClass Class, FileDetail Detail = FileDetail::None) {
    File.Classes.push_back(Class);
    if (Detail != FileDetail::None)
      File.Detail = Detail;
  };
  auto Matches = [&](const auto &Globs) {
    return llvm::any_of(Globs,
                        [&](const Glob &G) { return Places.matches(G, Path); });
  };

  if (Places.isTraceMap(Path)) {
    Add(FileClass::Ignored, FileDetail::TraceMap);
    return File;
  }
  if (FileDetail Why = whyGlobal(Path, Config, Places); Why != FileDetail::None)
    Add(FileClass::Global, Why);

  bool IsCompiled = CompileInputs.contains(Path);
  if (IsCompiled)
    Add(FileClass::CompileInput);
  if (Matches(Declared))
    Add(FileClass::Declared);
  if (Matches(Config.Ignore)) {
    Add(FileClass::Ignored);
    return File;
  }
  bool IsScript = Current.BuildScripts.empty() ? isBuildSystemFile(Path)
                                               : Scripts.contains(Path);
  if (IsScript)
    Add(FileClass::BuildScript);
  if (File.is(FileClass::Global) || File.is(FileClass::Declared))
    return File;

  // A template or a version file is read by CMake, but a copied data file is
  // listed among the scripts too.
  FileDetail Kind = inertKind(Path);
  bool IsExplained =
      IsCompiled ||
      (IsScript && (Kind != FileDetail::None || Path.ends_with(".in")));
  if (isNamed(Path))
    Add(FileClass::Data, FileDetail::Named);
  else if (isInTestDataFolder(Path))
    Add(FileClass::Data, FileDetail::InTestDataFolder);
  else if (IsExplained)
    return File;
  else if (Kind == FileDetail::None)
    Add(FileClass::Data);
  else if (isInTestFolder(Path))
    Add(FileClass::Data, FileDetail::InTestFolder);
  else if (isInNamedFolder(Path))
    Add(FileClass::Data, FileDetail::InNamedFolder);
  else
    Add(FileClass::Inert, Kind);
  return File;
}

/// Tests and people leave logs in a build directory. CMake's own writes show
/// by a changed script, and its copies by their content.
bool FileClassifier::countsAsChange(const ClassifiedFile &Loose, Hash Content,
                                    bool ScriptChanged) const {
  if (Loose.is(FileClass::Declared) || Loose.is(FileClass::Global) ||
      Loose.is(FileClass::CompileInput))
    return true;
  if (!Loose.is(FileClass::Data) && !Loose.is(FileClass::Inert))
    return false;
  if (ScriptChanged)
    return true;
  return Loose.What == Edit::Changed &&
         (isNamed(Loose.Path) ||
          llvm::any_of(Current.Files, [&](const FileState &F) {
            return F.Origin != FileOrigin::Loose && F.Content == Content;
          }));
}

std::vector<ClassifiedFile> FileClassifier::changes() const {
  std::vector<std::pair<ClassifiedFile, const FileState *>> Found;
  auto Add = [&](const FileState &State, Edit What) {
    Found.emplace_back(classify(State.Path), &State).first.What = What;
  };
  ArrayRef<FileState> Old = Base.Files, New = Current.Files;
  while (!Old.empty() || !New.empty()) {
    int Order = Old.empty()   ? 1
                : New.empty() ? -1
                              : Old.front().Path.compare(New.front().Path);
    if (Order < 0)
      Add(Old.front(), Edit::Removed);
    else if (Order > 0)
      Add(New.front(), Edit::Added);
    else if (Old.front().Content != New.front().Content)
      Add(New.front(), Edit::Changed);
    Old = Old.drop_front(Order <= 0);
    New = New.drop_front(Order >= 0);
  }

  bool ScriptChanged = llvm::any_of(Found, [](const auto &Item) {
    return Item.second->Origin != FileOrigin::Loose &&
           Item.first.is(FileClass::BuildScript);
  });
  std::vector<ClassifiedFile> Changes;
  for (auto &[File, State] : Found)
    if (State->Origin != FileOrigin::Loose ||
        countsAsChange(File, State->Content, ScriptChanged))
      Changes.push_back(std::move(File));
  return Changes;
}

} // namespace tia
