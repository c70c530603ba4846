#include "selector/snapshot/FileClasses.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/Subgraph.h"
#include "selector/snapshot/FileKinds.h"
#include "support/Files.h"

namespace tia {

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

void addLiteralNames(const Record &Unit, NamedFiles &Names) {
  if (!isFrameworkFile(Unit.mainFile()))
    for (StringRef Text : Unit.Literals)
      Names.addNamesIn(Text);
}

NamedFiles namesIn(const Snapshot &State) {
  NamedFiles Names;
  for (const Record *Unit : unitsOf(State))
    addLiteralNames(*Unit, Names);
  for (const Program &P : State.Programs)
    for (const Strings &Words : P.EntryWords)
      for (const std::string &Word : Words)
        Names.addNamesInWord(Word);
  return Names;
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
  Names = namesIn(Current);
  for (const FileState &File : Current.Files)
    if (File.IsBehindLink)
      Links[File.Path] = File.Target;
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

ClassifiedFile FileClassifier::classify(StringRef Path) const {
  ClassifiedFile File = classifyByPath(Path);
  // A link to their folder must not undo what the user said about files.
  if (auto Link = Links.find(Path);
      Link != Links.end() && File.Classes.size() == 1 &&
      (File.is(FileClass::Data) || File.is(FileClass::Inert)))
    if (ClassifiedFile Real = classifyByPath(Link->second);
        Real.is(FileClass::Declared) || Real.is(FileClass::Ignored))
      return {File.Path, Edit::None, {FileClass::Ignored}};
  return File;
}

ClassifiedFile FileClassifier::classifyByPath(StringRef Path) const {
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
  if (Names.namesFile(Path))
    Add(FileClass::Data, FileDetail::Named);
  else if (isInTestDataFolder(Path))
    Add(FileClass::Data, FileDetail::InTestDataFolder);
  else if (IsExplained)
    return File;
  else if (Kind == FileDetail::None)
    Add(FileClass::Data);
  else if (isInTestFolder(Path))
    Add(FileClass::Data, FileDetail::InTestFolder);
  else if (Names.namesFolderOf(Path))
    Add(FileClass::Data, FileDetail::InNamedFolder);
  else
    Add(FileClass::Inert, Kind);
  return File;
}

std::vector<ClassifiedFile> FileClassifier::changes() const {
  std::vector<ClassifiedFile> Changes;
  auto Add = [&](const FileState &State, Edit What) {
    ClassifiedFile File = classify(State.Path);
    File.What = What;
    // CMake rewrites scripts of its own, and editors leave files anywhere.
    bool IsNoise =
        (File.Classes == std::vector{FileClass::BuildScript} ||
         File.Classes == std::vector{FileClass::Ignored} ||
         (inertKind(File.Path) == FileDetail::Metadata &&
          File.Detail != FileDetail::Named && !File.is(FileClass::Declared) &&
          !File.is(FileClass::Global)));
    if (State.Origin != FileOrigin::Loose || !IsNoise)
      Changes.push_back(std::move(File));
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
  return Changes;
}

} // namespace tia
