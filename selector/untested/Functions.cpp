#include "selector/untested/Functions.h"
#include "indexer/record/Declarations.h"
#include "selector/deadcode/FileRoles.h"
#include "selector/graph/SymbolNames.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

std::optional<std::pair<uint32_t, uint32_t>>
firstEditWithin(const LineRanges &Edited, uint32_t First, uint32_t Last) {
  auto Hunk = llvm::partition_point(
      Edited, [&](const auto &Own) { return Own.second < First; });
  if (Hunk == Edited.end() || Hunk->first > Last)
    return std::nullopt;
  return std::pair(
      std::clamp(Hunk->first, First, Last),
      std::clamp(std::max(Hunk->first, Hunk->second), First, Last));
}

/// What the base had, as far as it differs from the present.
class FormerCode {
public:
  FormerCode(const Baseline &Base, const Snapshot &Built) : Base(Base) {
    std::vector<const Record *> Before = unitsOf(Base.States.front()),
                                Now = unitsOf(Base.Present ? *Base.Present
                                                           : Built);
    std::set<Hash> Old, New;
    for (const Record *Unit : Now)
      New.insert(contentOf(*Unit));
    for (const Record *Unit : Before) {
      Old.insert(contentOf(*Unit));
      for (const SourceFile &File : Unit->Files)
        Contents[File.Path].insert(File.Content);
      if (!New.contains(contentOf(*Unit)))
        for (Outline Shape = Unit->Symbols.outline();
             const SymbolOutline &S : Shape.Symbols)
          if (S.Link != Linkage::Undefined)
            Bodies[S.Name].insert(S.Body);
    }
    llvm::copy_if(Now, std::back_inserter(ChangedUnits), [&](const Record *U) {
      return !Old.contains(contentOf(*U));
    });
  }

  Edit changeOf(const SymbolOutline &S, const SourceFile &In) const {
    auto Known = Bodies.find(S.Name);
    if (Known == Bodies.end())
      return isEdited(In) ? Edit::Added : Edit::None;
    return Known->second.contains(S.Body) ? Edit::None : Edit::Changed;
  }

  /// For code that has no earlier hash. A snapshot knows only which files are
  /// new.
  bool wasEdited(StringRef Path, uint32_t First, uint32_t Last) {
    if (!Base.EditedLines)
      return !Contents.contains(Path) &&
             !std::ranges::binary_search(Base.States.front().Files, Path.str(),
                                         {}, &FileState::Path);
    auto [Known, IsNew] = Edits.try_emplace(Path);
    if (IsNew)
      Known->second = Base.EditedLines(Path);
    return firstEditWithin(Known->second, First, Last).has_value();
  }

  bool isEdited(const SourceFile &File) const {
    auto Known = Contents.find(File.Path);
    return Known == Contents.end() || !Known->second.contains(File.Content);
  }

  std::vector<const Record *> ChangedUnits;

private:
  static Hash contentOf(const Record &Unit) {
    Hash Sum = Unit.Symbols.identity();
    for (const SourceFile &File : Unit.Files)
      Sum = combine(Sum, File.Content);
    return Sum;
  }

  const Baseline &Base;
  llvm::StringMap<std::set<Hash>> Contents;
  llvm::StringMap<LineRanges> Edits;
  /// By name.
  std::map<Hash, std::set<Hash>> Bodies;
};

class FunctionFinder {
public:
  FunctionFinder(const Snapshot &Current, const Workspace &Paths,
                 const OriginalFiles &Originals,
                 llvm::function_ref<bool(StringRef)> Covers, FormerCode *Former)
      : Paths(Paths), Originals(Originals), Owners(Paths.Root), Covers(Covers),
        Former(Former) {
    llvm::DenseSet<const Record *> Seen;
    for (const Program &P : Current.Programs)
      if (!P.IsUnderTest && !P.isScript())
        for (const auto &Unit : P.Binaries.front()->Units)
          if (Seen.insert(Unit.get()).second)
            for (const SourceFile &File : Unit->Files)
              OutsideTests.insert(Originals.pathOf(File));
  }

  void addSymbols(const Record &Unit) {
    for (Outline Shape = Unit.Symbols.outline();
         auto [Index, S] : llvm::enumerate(Shape.Symbols)) {
      if (S.Kind != SymbolKind::Function || S.Link == Linkage::Undefined ||
          !S.Line || !isReported(Originals.pathOf(Unit.Files[S.File])))
        continue;
      FunctionPlace Place{Originals.pathOf(Unit.Files[S.File]), S.Line};
      Compiled.insert(Place);
      Edit What =
          Former ? Former->changeOf(S, Unit.Files[S.File]) : Edit::Changed;
      if (What == Edit::None ||
          StringRef(Unit.Symbols[Index].Name).starts_with("__cxx_global_"))
        continue;
      if (What == Edit::Changed || (S.File == 0 && S.Link != Linkage::Inline))
        Changed.insert(Place);
      std::string Name = readableName(Unit.Symbols[Index].Name);
      UntestedFunction &Own =
          Found
              .try_emplace(Place, UntestedFunction{Place.first, S.Line, Name,
                                                   S.Line, S.Line})
              .first->second;
      // The shortest name stands for a thunk's, and for other instances.
      if (std::pair(Name.size(), Name) < std::pair(Own.Name.size(), Own.Name))
        Own.Name = Name;
    }
  }

  void addDeclarations(const Record &Unit) {
    for (auto Known = llvm::expectedToOptional(dead::decodeDeclarations(Unit))
                          .value_or(dead::Declarations());
         const dead::Entity &Own : Known.Entities) {
      // The record does not show who uses an operator.
      if (Own.Referenced != dead::Usage::None || Own.Words.empty())
        for (const dead::Extent &At : Own.Extents)
          Referenced.emplace(Originals.pathOf(Unit.Files[At.File]), At.Line);
      for (const dead::Extent &At : Own.Extents) {
        const SourceFile &File = Unit.Files[At.File];
        const std::string &Path = Originals.pathOf(File);
        if (!At.IsDefinition || !isReported(Path))
          continue;
        if (Own.Kind == dead::EntityKind::Type)
          Types.emplace(Path, At.Line);
        else if (Own.Kind != dead::EntityKind::Variable)
          Written.try_emplace({Path, At.Line},
                              WrittenFunction{Own.Name, &File, At});
      }
    }
  }

  FunctionsByPlace finish() && {
    // The members that the compiler writes have the place of their class.
    for (const FunctionPlace &Place : Types)
      if (!Written.contains(Place))
        Found.erase(Place);
    for (const auto &[Place, Own] : Written)
      if (auto Known = Found.find(Place); Known != Found.end())
        Known->second.LastLine = Own.At.LastLine;
      else if (isNeverCompiled(Place, Own))
        Found[Place] = {Place.first, Place.second, Own.Name, Place.second,
                        Own.At.LastLine};
    // A unit also gains symbols by using old templates and inline functions.
    std::erase_if(Found, [&](const auto &Item) {
      const UntestedFunction &Own = Item.second;
      return Former && !Changed.contains(Item.first) &&
             !Former->wasEdited(Own.File, Own.Line, Own.LastLine);
    });
    return std::move(Found);
  }

private:
  struct WrittenFunction {
    std::string Name;
    const SourceFile *File;
    dead::Extent At;
  };

  /// A library may have `speed_test.c`, and its name alone must not hide it.
  bool isTestCode(StringRef Path) const {
    if (!OutsideTests.contains(Path))
      return dead::looksLikeTest(Path);
    return llvm::any_of(llvm::split(Path, '/'), [](StringRef Folder) {
      return llvm::is_contained({"test", "tests", "testing", "unittests"},
                                StringRef(Folder.lower()));
    });
  }

  bool isReported(StringRef Path) {
    auto [Known, IsNew] = Reported.try_emplace(Path);
    if (IsNew)
      Known->second = Owners.isOwn(Path) && !isTestCode(Path) && Covers(Path);
    return Known->second;
  }

  /// An inline function or a template that no unit needs has no symbol. Nor has
  /// one that tests evaluate while they compile, or one that is `= default`.
  bool isNeverCompiled(const FunctionPlace &Place, const WrittenFunction &Own) {
    auto Next = Compiled.lower_bound({Place.first, Own.At.FirstLine});
    if ((Next != Compiled.end() &&
         *Next <= FunctionPlace{Place.first, Own.At.LastLine}) ||
        (Former && !Former->isEdited(*Own.File)))
      return false;
    if (Text.first != Place.first) {
      Text = {Place.first, readText(Paths.absolute(Place.first))};
      Lines.clear();
      StringRef(Text.second).split(Lines, '\n');
    }
    if (Own.At.FirstLine == 0 || Own.At.LastLine > Lines.size())
      return false;
    const char *Start = Lines[Own.At.FirstLine - 1].begin();
    StringRef Source(Start, Lines[Own.At.LastLine - 1].end() - Start);
    StringRef Head = Source.split('{').first;
    return Head != Source && !(Referenced.contains(Place) &&
                               (Head.contains_insensitive("constexpr") ||
                                Head.contains_insensitive("consteval")));
  }

  const Workspace &Paths;
  const OriginalFiles &Originals;
  dead::Ownership Owners;
  llvm::function_ref<bool(StringRef)> Covers;
  /// Null to take all functions.
  FormerCode *Former;
  llvm::StringMap<bool> Reported;
  /// The files of the binaries that are not test programs.
  llvm::DenseSet<StringRef> OutsideTests;
  std::set<FunctionPlace> Compiled, Changed, Types, Referenced;
  std::map<FunctionPlace, WrittenFunction> Written;
  /// The last file that was read, with its path.
  std::pair<std::string, std::string> Text;
  llvm::SmallVector<StringRef, 0> Lines;
  FunctionsByPlace Found;
};

} // namespace

OriginalFiles::OriginalFiles(const Snapshot &Current) {
  for (const Record *Unit : unitsOf(Current))
    for (const SourceFile &File : Unit->Files)
      if (!File.Path.starts_with(BuildPrefix))
        ByContent.try_emplace(File.Content, &File.Path);
}

const std::string &OriginalFiles::pathOf(const SourceFile &File) const {
  auto Found = File.Path.starts_with(BuildPrefix) ? ByContent.find(File.Content)
                                                  : ByContent.end();
  return Found == ByContent.end() ? File.Path : *Found->second;
}

FunctionsByPlace functionsOf(const Snapshot &Current, const Baseline *Base,
                             const Workspace &Paths,
                             const OriginalFiles &Originals,
                             llvm::function_ref<bool(StringRef)> Covers) {
  std::optional<FormerCode> Former;
  if (Base)
    Former.emplace(*Base, Current);
  FunctionFinder Finder(Current, Paths, Originals, Covers,
                        Former ? &*Former : nullptr);
  for (const Record *Unit : Former ? Former->ChangedUnits : unitsOf(Current)) {
    Finder.addSymbols(*Unit);
    Finder.addDeclarations(*Unit);
  }
  return std::move(Finder).finish();
}

std::vector<UntestedFunction> outermost(FunctionsByPlace Functions,
                                        const Baseline *Base) {
  std::vector<UntestedFunction> Kept;
  for (UntestedFunction &Own : llvm::make_second_range(Functions))
    if (Kept.empty() || Kept.back().File != Own.File ||
        Kept.back().LastLine < Own.LastLine)
      Kept.push_back(std::move(Own));
  if (!Base || !Base->EditedLines)
    return Kept;
  StringRef File;
  LineRanges Edited;
  for (UntestedFunction &Own : Kept) {
    if (std::exchange(File, Own.File) != Own.File)
      Edited = Base->EditedLines(File);
    if (auto Edit = firstEditWithin(Edited, Own.FirstLine, Own.LastLine))
      std::tie(Own.FirstLine, Own.LastLine) = *Edit;
  }
  return Kept;
}

} // namespace tia
