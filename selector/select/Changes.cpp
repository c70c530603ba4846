#include "selector/select/Changes.h"
#include "selector/select/Incomparable.h"
#include "selector/select/PossibleUses.h"
#include "selector/select/Strategies.h"
#include "selector/snapshot/FileClasses.h"

namespace tia {

Changes::Changes(const Snapshot &Base, const Snapshot &Current,
                 GraphCache &Graphs, const SelectOptions &Options)
    : Base(Base), Current(Current), Config(Graphs.Config), Options(Options),
      Graphs(Graphs), InBase(Base, Graphs, &Current),
      InCurrent(Current, Graphs),
      Files(Base.Files == Current.Files
                ? std::vector<ClassifiedFile>()
                : FileClassifier(Base, Current, Config, Options.Places)
                      .changes()) {}

std::optional<Reason> Changes::changedFile(
    llvm::function_ref<bool(const ClassifiedFile &)> Matters) const {
  auto First = llvm::find_if(Files, Matters);
  if (First == Files.end())
    return std::nullopt;
  Reason Why{Cause::File, First->Path};
  Why.What = First->What;
  Why.More = llvm::count_if(Files, Matters) - 1;
  return Why;
}

std::optional<Reason>
Changes::changedFile(std::initializer_list<FileClass> Classes) const {
  return changedFile([&](const ClassifiedFile &File) {
    return llvm::any_of(Classes,
                        [&](FileClass Class) { return File.is(Class); });
  });
}

std::optional<Reason>
Changes::changedBinary(llvm::function_ref<bool(const Program &)> Matters) {
  bool AnyMatters = false;
  // A changed program explains more than the archive that went into it.
  auto RankOf = [](const Program &P) {
    return P.IsUnderTest                                     ? 0
           : P.Binaries.front()->Kind != BinaryKind::Archive ? 1
                                                             : 2;
  };
  for (int Rank : {0, 1, 2})
    for (const Program &P : Current.Programs)
      if (!P.isScript() && RankOf(P) == Rank && Matters(P)) {
        AnyMatters = true;
        if (Changed.get(&P, [&] { return hasChanged(P); }))
          return Reason{Cause::BinaryChanged, P.Path};
      }
  for (const Program &P : Base.Programs)
    if (!P.isScript() && !Current.find(P.Path) && Matters(P))
      return Reason{Cause::BinaryRemoved, P.Path};
  if (AnyMatters && !Options.StaleHelpers().empty())
    return Reason{Cause::Quoted, Options.StaleHelpers()};
  return std::nullopt;
}

ArrayRef<const Program *> Changes::rebuiltBinaries() {
  std::call_once(HasRebuilt, [&] {
    std::vector<Glob> Excused = declaredFiles(Current, Config);
    llvm::append_range(Excused, Config.Ignore);
    for (const Program &P : Current.Programs) {
      if (P.isScript() || llvm::any_of(Excused, [&](const Glob &Files) {
            return Options.Places.matches(Files, P.Path);
          }))
        continue;
      const Program *Old = Base.find(P.Path);
      if (!Old || Old->isScript() ||
          !Graphs.haveSameCode(*Old->Binaries.front(), *P.Binaries.front()) ||
          (!needsRecords(Options.Way) &&
           changeInBuildGraph(*this, {*Old, P}, {})))
        Rebuilt.push_back(&P);
    }
  });
  return Rebuilt;
}

bool Changes::isUntouched(const ProgramPair &Pair) {
  return Options.Way == Strategy::Symbol &&
         Graphs.haveSameCode(Pair.Base, Pair.Current) &&
         llvm::all_of(Pair.Current.Binaries, [](const auto &B) {
           return llvm::all_of(B->Units, [](const auto &Unit) {
             return Unit->Markers.empty() &&
                    !Unit->Symbols.summary().Unhashable;
           });
         });
}

void Changes::addGraphs(ProgramPair &Pair, StartUpView View) {
  Pair.Code.emplace(Graphs.graphOf(Pair.Current, Current, View));
  Pair.BaseCode.emplace(Graphs.graphOf(Pair.Base, Base, View));
}

bool Changes::differsBehind(const ProgramPair &Pair, NodeId Root,
                            const ChangedNodes &Suspects) {
  const ProgramGraph &Code = *Pair.Code;
  NodeId BaseRoot = Pair.BaseCode->find(Code[Root].Key);
  return BaseRoot == NoIndex ||
         InCurrent.ofNode(Pair.Current, Code, Root)
             .differsFrom(InBase.ofNode(Pair.Base, *Pair.BaseCode, BaseRoot)) ||
         (!Suspects.empty() &&
          llvm::any_of(TestWalk(Code).allFrom(Root), [&](auto Mark) {
            return Suspects.contains(Mark.first);
          }));
}

bool Changes::hasChanged(const Program &Subject) {
  const Program *Old = Base.find(Subject.Path);
  if (!Old)
    return true;
  ProgramPair Pair{*Old, Subject};
  if (!needsRecords(Options.Way))
    return changeInBuildGraph(*this, Pair, {}).has_value();
  if (whyIncomparable(*this, Pair))
    return true;
  if (isUntouched(Pair))
    return false;
  addGraphs(Pair, StartUpView::Whole);
  return differsBehind(
      Pair, Pair.Code->WholeProgram,
      suspectCode(*this, *Pair.Code, diffGraphs(*Pair.BaseCode, *Pair.Code)));
}

} // namespace tia
