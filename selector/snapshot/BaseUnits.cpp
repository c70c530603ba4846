#include "selector/snapshot/BaseUnits.h"
#include "indexer/scan/Remedies.h"
#include "indexer/scan/SeenCommands.h"
#include "llvm/Support/Path.h"

namespace tia {

namespace {

namespace path = llvm::sys::path;

class UnitPlanner : CurrentBuild, BaseFiles {
public:
  UnitPlanner(const CurrentBuild &Build, const BaseFiles &Files,
              const FileClassifier &Classes, ArrayRef<CompileStep> All)
      : CurrentBuild(Build), BaseFiles(Files), Classes(Classes),
        Seen(Reader.Records, Paths, Memos) {
    for (const CompileStep &Step : All)
      Steps.emplace(Step.Source, Step);
    if (!Rules.Tool.empty())
      return;
    for (const FileState &File : Current.Files)
      if (File.Origin == FileOrigin::Source)
        Versioned.insert(File.Path);
    for (const std::string &Path : llvm::make_first_range(Overlay))
      if (ClassifiedFile File = Classes.classify(Paths.portable(Path));
          File.is(FileClass::CompileInput) ||
          !(File.is(FileClass::Inert) || File.is(FileClass::Ignored)))
        GeneratorInput = Path;
  }

  /// Adds to Units.
  BinaryPlan plan(const Binary &Linked);

  std::map<std::string, UnitToParse> Units;

private:
  std::string unseenChange(const Binary &Linked);
  std::string unseenGenerator(const Record &Unit) const;
  void planPart(PartChange Change, BinaryPlan &Plan);
  void planRemovedObjects(const std::string &Container, bool IsLazy,
                          BinaryPlan &Plan);
  void planDeletedSources(BinaryPlan &Plan);
  bool holds(const std::string &Container, StringRef Object);
  const CompileStep *toldStepOf(const LinkPart &Part);
  const CompileStep *stepOf(const LinkPart &Part);
  bool readsChange(const Record &Unit);

  const FileClassifier &Classes;
  const SeenCommands Seen;
  /// What the build tells, by source file.
  std::multimap<std::string, CompileStep> Steps;
  /// Only for a build without rules: the portable paths of the sources, and a
  /// changed file that a generator may read.
  llvm::StringSet<> Versioned;
  std::string GeneratorInput;
  llvm::StringMap<bool> FileMatters;
  llvm::StringMap<Strings> ArchiveInputs;
};

BinaryPlan UnitPlanner::plan(const Binary &Linked) {
  BinaryPlan Plan{.Linked = &Linked, .Problem = unseenChange(Linked)};
  if (!Plan.Problem.empty() || Linked.Units.empty())
    return Plan;
  std::string Path = Paths.absolute(Linked.Path);
  std::map<std::string, bool> Containers = {{Path, false}};
  for (const LinkPart &Part : Reader.partsOf(Reader.read(Path, Linked.Kind))) {
    planPart({Part, Part.Unit, Part.Unit}, Plan);
    Containers.try_emplace(Part.Container, Part.IsLazy);
  }
  if (!Configured)
    planDeletedSources(Plan);
  else
    for (const auto &[Container, IsLazy] : Containers)
      planRemovedObjects(Container, IsLazy, Plan);
  return Plan;
}

/// Code without a record cannot be made again as it was.
std::string UnitPlanner::unseenChange(const Binary &Linked) {
  Strings Inputs = Linked.OtherInputs;
  if (Linked.Units.empty() || !Linked.Unexplained.empty())
    Inputs.push_back(Linked.Path);
  auto Stray = llvm::find_if(
      llvm::make_first_range(Overlay), [&](const std::string &Path) {
        return isSourceFile(Path) || path::extension(Path).starts_with(".h");
      });
  for (const std::string &Input : Inputs) {
    std::string Path = Paths.absolute(Input), Cause;
    bool IsOpaque = (Products.Opaque.contains(Path) &&
                     (isCompiledFile(Path) || Input == Linked.Path));
    if (auto Found = Products.Changed.find(Path);
        Found != Products.Changed.end())
      Cause = Found->second + " changed, and goes";
    else if (IsOpaque && Stray != llvm::make_first_range(Overlay).end())
      Cause = show(*Stray) + " changed, and may go";
    if (!Cause.empty())
      return Cause + " into " + Paths.display(Linked.Path) +
             " without a record, so its state at the base is unknown. Use "
             "--snapshot.";
  }
  return "";
}

/// Nothing says what a hand-written Makefile generates a file from.
std::string UnitPlanner::unseenGenerator(const Record &Unit) const {
  if (GeneratorInput.empty())
    return "";
  for (const SourceFile &File : Unit.Files)
    if (!File.Path.starts_with('/') && !Versioned.contains(File.Path) &&
        !Overlay.contains(Paths.absolute(File.Path)))
      return show(GeneratorInput) + " changed, and " +
             Paths.display(File.Path) +
             ", which is not under version control, may be generated from it. "
             "Use --snapshot.";
  return "";
}

/// A header that comes or goes can change what `#include` finds, and what
/// `__has_include` answers.
bool UnitPlanner::readsChange(const Record &Unit) {
  return llvm::any_of(Unit.Files, [&](const SourceFile &File) {
    auto [Known, IsNew] = FileMatters.try_emplace(File.Path);
    if (!IsNew)
      return Known->second;
    std::string Path = Paths.absolute(File.Path), Text;
    Known->second = Overlay.contains(Path) || Overlay.contains(realPath(Path));
    for (const auto &[Other, Old] : Overlay) {
      if (Known->second || (Old && isThere(Other)))
        continue;
      std::string Name = path::filename(Other).str();
      if (Text.empty())
        Text = readText(Path);
      Known->second = StringRef(Text).contains(Name + "\"") ||
                      StringRef(Text).contains(Name + ">") ||
                      (Old && (path::filename(Path) == Name ||
                               isRegularFile("/usr/include/" + Name)));
    }
    return Known->second;
  });
}

/// Container is the object itself, or an archive or binary that is made from
/// it.
bool UnitPlanner::holds(const std::string &Container, StringRef Object) {
  auto [Inputs, IsNew] = ArchiveInputs.try_emplace(Container);
  if (IsNew && !Container.ends_with(".o"))
    Inputs->second = Rules.inputsOf({Container}).lookup(Container);
  return Object == Container || llvm::is_contained(Inputs->second, Object);
}

/// One source may be compiled in several ways.
const CompileStep *UnitPlanner::toldStepOf(const LinkPart &Part) {
  auto Ways = llvm::make_second_range(llvm::make_range(
      Steps.equal_range(Paths.absolute(Part.Unit->mainFile()))));
  if (llvm::hasSingleElement(Ways))
    return &*Ways.begin();
  const CompileStep *Found = nullptr;
  for (const CompileStep &Step : Ways)
    if (holds(Part.Container, Step.Object)) {
      if (Found)
        return nullptr;
      Found = &Step;
    }
  return Found;
}

/// What the plugin saw comes first, since a compile database may be old.
const CompileStep *UnitPlanner::stepOf(const LinkPart &Part) {
  if (Part.StoodIn)
    return &Part.StoodIn->Step;
  const CompileStep *Told = toldStepOf(Part);
  const CompileStep *Real = Seen.find(*Part.Unit, Part.Container);
  if (!Real && Told)
    Real = Seen.find(*Part.Unit, Told->Object);
  // Two objects that are compiled alike today may have differed at the base.
  if (Real && (!Configured || holds(Part.Container, Real->Object)))
    return Real;
  // A dry run does not show the variables that were given to `make`.
  return Rules.Tool == "Automake" && Rules.HasAllSteps ? nullptr : Told;
}

void UnitPlanner::planPart(PartChange Change, BinaryPlan &Plan) {
  std::string &Object = Plan.Objects.emplace_back();
  PartChange &Kept = Plan.Parts.emplace_back(std::move(Change));
  if (!Kept.Part.Unit || !Plan.Problem.empty())
    return;
  const Record &Unit = *Kept.Part.Unit;
  std::string Source = Paths.absolute(Unit.mainFile());
  Plan.Problem = unseenGenerator(Unit);
  for (const SourceFile &File : Unit.Files)
    if (auto Made = Products.Changed.find(Paths.absolute(File.Path));
        Made != Products.Changed.end() && !Overlay.contains(Made->first))
      Plan.Problem = Made->second + " changed, and " + show(Made->first) +
                     " is generated from it by a step that tia cannot repeat "
                     "for the base. Use --snapshot.";
  if (auto Old = Overlay.find(Source); Old != Overlay.end() && !Old->second) {
    Kept.Base = nullptr;
    return;
  }

  bool IsAffected = readsChange(Unit);
  const CompileStep *Step = stepOf(Kept.Part);
  if (!Step) {
    if (IsAffected || (Configured && Steps.contains(Source)) ||
        (Configured && Steps.empty()))
      Plan.Problem = "tia does not know how " + show(Source) +
                     " is compiled, as after a hit in a compiler cache. " +
                     howToGetCompileCommands(Paths) + ", or use --snapshot.";
    return;
  }
  // These are read from the disk, and so is a sanitizer's list.
  Strings OptionFiles = optionFilesOf(Step->Words, Step->Directory);
  for (StringRef Word : Step->Words)
    if (Word.contains("list="))
      OptionFiles.push_back(
          Paths.canonical(Step->Directory, Word.split('=').second));
  for (const std::string &File : OptionFiles)
    for (const std::string &Changed : llvm::make_first_range(Overlay))
      // The driver searches for a file that is named without a folder.
      if (Changed == File ||
          (path::filename(Changed) == path::filename(File) && !isThere(File)))
        Plan.Problem = show(Changed) +
                       " changed, and holds compile options. Use --snapshot.";

  UnitToParse Job{*Step, *Step, Kept.Part.Unit, Unit.Compiler,
                  Kept.Part.StoodIn};
  if (Configured) {
    auto Is = Configured->Current.Compiles.find(Step->Object),
         Was = Configured->Base.Compiles.find(Step->Object);
    if (Is == Configured->Current.Compiles.end()) {
      Plan.Problem =
          "a fresh configuration does not compile " + show(Source) +
          " as this build does. Configure from scratch, or use --snapshot.";
    } else if (Was == Configured->Base.Compiles.end()) {
      Kept.Base = nullptr;
      return;
    } else if (Is->second.Words != Was->second.Words) {
      Job.BaseStep = Was->second;
      Job.CurrentStep = Is->second;
      IsAffected = true;
    }
    // It may have been compiled at the base too, but for another binary.
    auto Holder = Configured->Base.Commands.find(
        StringRef(Kept.Part.Container).ends_with(".o")
            ? Paths.absolute(Plan.Linked->Path)
            : Kept.Part.Container);
    if (Holder != Configured->Base.Commands.end() &&
        llvm::none_of(Holder->second, [&](StringRef Word) {
          return Word.ends_with(".o") &&
                 joinPath(Paths.BuildDirectory, Word) == Step->Object;
        })) {
      Kept.Base = nullptr;
      return;
    }
  }
  if (IsAffected && Plan.Problem.empty())
    Units.try_emplace(Object = Step->Object, std::move(Job));
}

void UnitPlanner::planRemovedObjects(const std::string &Container, bool IsLazy,
                                     BinaryPlan &Plan) {
  auto Is = Configured->Current.Commands.find(Container),
       Was = Configured->Base.Commands.find(Container);
  if (Is == Configured->Current.Commands.end() ||
      Was == Configured->Base.Commands.end())
    return;
  // What both commands have besides the units that came or went.
  auto Rest = [&](const Strings &Words, const Strings &Others,
                  const Configuration &Own) {
    std::set<StringRef> Shared(Others.begin(), Others.end());
    Strings Kept;
    llvm::copy_if(Words, std::back_inserter(Kept), [&](StringRef Word) {
      auto Step = Own.Compiles.find(joinPath(Paths.BuildDirectory, Word));
      if (Step != Own.Compiles.end())
        return Shared.contains(Word) || isAssemblyFile(Step->second.Source) ||
               (!usesPlugin(Step->second) && Reader.Parsed.all().empty());
      return canChangeLink(Word) || isCompiledFile(Word) ||
             Word.starts_with("-l") || Word.starts_with("-L");
    });
    return Kept;
  };
  Plan.HasOtherLink |= Rest(Is->second, Was->second, Configured->Current) !=
                       Rest(Was->second, Is->second, Configured->Base);

  std::set<StringRef> Remaining(Is->second.begin(), Is->second.end());
  for (const std::string &Word : Was->second)
    if (auto Step = Configured->Base.Compiles.find(
            joinPath(Paths.BuildDirectory, Word));
        Step != Configured->Base.Compiles.end() && !Remaining.contains(Word)) {
      Plan.Parts.push_back({{.Container = Container, .IsLazy = IsLazy}});
      Plan.Objects.push_back("gone:" + Step->first);
      Units.try_emplace(
          Plan.Objects.back(),
          UnitToParse{.BaseStep = Step->second,
                      .Compiler = Plan.Linked->Units.front()->Compiler});
    }
}

/// Without the base's build rules, any binary may have held a deleted source.
/// It is read with the options of the nearest one that remains.
void UnitPlanner::planDeletedSources(BinaryPlan &Plan) {
  for (const auto &[Path, Old] : Overlay) {
    if (!Old || !isSourceFile(Path) || isThere(Path) ||
        Classes.classify(Paths.portable(Path)).is(FileClass::Ignored))
      continue;
    auto Closeness = [&, &Gone = Path](const CompileStep *Step) {
      return std::pair(path::extension(Step->Source) == path::extension(Gone),
                       std::ranges::mismatch(Step->Source, Gone).in1 -
                           Step->Source.begin());
    };
    std::vector<const CompileStep *> Known = Seen.all();
    Known.reserve(Known.size() + Steps.size());
    for (const CompileStep &Step : llvm::make_second_range(Steps))
      Known.push_back(&Step);
    auto Nearest = std::ranges::max_element(Known, {}, Closeness);
    if (Nearest == Known.end()) {
      Plan.Problem = show(Path) + " was deleted, and tia does not know how it "
                                  "was compiled. Use --snapshot.";
      return;
    }
    CompileStep Step = **Nearest;
    for (std::string &Word : Step.Words)
      if (Paths.canonical(Step.Directory, Word) == Step.Source)
        Word = Path;
    Step.Source = Path;
    Plan.Parts.emplace_back();
    Plan.Objects.push_back(Path);
    Units.try_emplace(
        Path, UnitToParse{.BaseStep = Step,
                          .Compiler = Plan.Linked->Units.front()->Compiler});
  }
}

} // namespace

Expected<UnitPlan> planUnits(const BaseFiles &Files, const CurrentBuild &Build,
                             const FileClassifier &Classes) {
  Expected<std::vector<CompileStep>> All =
      readCompileSteps(Build.Rules, Build.Paths);
  if (!All)
    return All.takeError();
  UnitPlanner Planner(Build, Files, Classes, *All);
  UnitPlan Plan;
  for (const Binary *Linked : binariesOf(Build.Current))
    Plan.Binaries.push_back(Planner.plan(*Linked));
  Plan.Units = std::move(Planner.Units);
  return Plan;
}

} // namespace tia
