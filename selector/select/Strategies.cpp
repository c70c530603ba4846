#include "selector/select/Strategies.h"
#include "selector/select/Convention.h"
#include "selector/snapshot/FileKinds.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

namespace tia {

/// As the records and the build graph show them.
static llvm::StringSet<> inputFilesOf(const Program &Subject) {
  llvm::StringSet<> Inputs;
  for (const auto &B : Subject.Binaries) {
    Inputs.insert(B->OtherInputs.begin(), B->OtherInputs.end());
    for (const auto &Unit : B->Units)
      for (const SourceFile &File : Unit->Files)
        Inputs.insert(File.Path);
  }
  return Inputs;
}

void addUnitsOfChangedFiles(const Changes &Delta, const ProgramGraph &Code,
                            ChangedNodes &Suspects) {
  llvm::StringSet<> Edited;
  for (const ClassifiedFile &File : Delta.Files)
    Edited.insert(File.Path);
  for (const LinkedUnit *In : Code.Units) {
    const Record &Unit = *In->Content;
    auto Read = llvm::find_if(Unit.Files, [&](const SourceFile &F) {
      return Edited.contains(F.Path);
    });
    if (Read == Unit.Files.end())
      continue;
    Reason Why{Cause::File, Read->Path};
    if (Read != Unit.Files.begin())
      Why = Why.usedAs(Use::ReadByUnit, Unit.mainFile());
    llvm::DenseSet<SymbolIndex> Tests;
    for (const Registration &Test : Unit.Registrations)
      if (Test.Kind != RegistrationKind::Bookkeeping)
        Tests.insert(Test.Symbol);
    // A copy of `std::vector<int>::size` belongs to no unit.
    Code.forEachDefinition(
        *In, [&](SymbolIndex Index, const SymbolOutline &S, NodeId Id) {
          if (Tests.contains(Index) ||
              (S.Link == Linkage::Inline
                   ? S.Line && Edited.contains(Unit.Files[S.File].Path)
                   : S.Link != Linkage::Local || S.Line))
            Suspects.try_emplace(Id, Why);
        });
  }
}

/// Of what decides a program's code, all that is no file of the project.
static std::map<std::string, Hash> circumstancesOf(const Program &Subject) {
  std::map<std::string, Hash> Facts;
  for (const auto &B : Subject.Binaries) {
    Facts["link " + B->Path] = hashOf(B->Linked.Options);
    for (const ForeignObject &Object : B->Foreign)
      if (Object.Name.starts_with('/'))
        Facts[Object.Name] = Object.Content;
    // The same text must give the same code.
    for (const auto &Unit : B->Units) {
      Hash Text = hashOf(B->Path), Code = hashOf(Unit->Options);
      for (const SourceFile &File : Unit->Files)
        Text = combine(Text, File.Content);
      for (const Symbol &S : Unit->Symbols)
        Code = combine(Code, S.Body);
      Facts[std::to_string(Text)] += combine(Code, hashOf(Unit->Compiler));
    }
  }
  return Facts;
}

std::optional<Reason> changeInBuildGraph(const Changes &Delta,
                                         const ProgramPair &Pair,
                                         const Namesakes &Except) {
  llvm::StringSet<> Was = inputFilesOf(Pair.Base),
                    Is = inputFilesOf(Pair.Current);
  if (auto File = Delta.changedFile([&](const ClassifiedFile &F) {
        return (Was.contains(F.Path) || Is.contains(F.Path)) &&
               !Except.contains(F.Path);
      }))
    return File->usedAs(Delta.Options.Way == Strategy::Convention
                            ? Use::GoesIntoWithoutNamesake
                            : Use::GoesInto,
                        Pair.Current.Path);

  // Today's graph does not show who used a file that is gone.
  if (auto File = Delta.changedFile([&](const ClassifiedFile &F) {
        return F.is(FileClass::BuildScript) ||
               (Delta.Options.Places.IsFromRevision &&
                F.What == Edit::Removed && isSourceOrHeader(F.Path) &&
                !F.is(FileClass::Ignored));
      }))
    return File->usedAs(Use::MayAffectBuild);
  std::map<std::string, Hash> Earlier = circumstancesOf(Pair.Base);
  for (const auto &[Key, Value] : circumstancesOf(Pair.Current))
    if (auto Known = Earlier.find(Key);
        Known != Earlier.end() && Known->second != Value)
      return Reason{Cause::CommandsChanged, Pair.Current.Path};
  return std::nullopt;
}

Namesakes findNamesakes(const Changes &Delta) {
  std::map<std::string, std::set<std::string>> ByTopic;
  llvm::StringSet<> TestFiles;
  for (const Program &P : Delta.Current.Programs)
    if (P.IsUnderTest)
      for (const auto &Input : inputFilesOf(P))
        if (std::string Topic = topicTestedBy(Input.first()); !Topic.empty()) {
          ByTopic[Topic].insert(Input.first().str());
          TestFiles.insert(Input.first());
        }
  Namesakes Named;
  for (const ClassifiedFile &File : Delta.Files)
    if (TestFiles.contains(File.Path))
      Named[File.Path] = {File.Path};
    else if (auto Known = ByTopic.find(topicOf(File.Path));
             Known != ByTopic.end() && File.is(FileClass::CompileInput) &&
             isSourceOrHeader(File.Path))
      Named[File.Path].assign(Known->second.begin(), Known->second.end());
  return Named;
}

void selectNamesakes(const Namesakes &Named, const ProgramPair &Pair,
                     llvm::MutableArrayRef<Decision> Tests) {
  const ProgramGraph &Code = *Pair.Code;
  llvm::StringSet<> Inputs = inputFilesOf(Pair.Current);
  std::map<StringRef, Reason> Chosen;
  for (const auto &[Source, TestFiles] : Named)
    for (const std::string &File : TestFiles)
      if (Reason Why{Cause::File, Source}; Inputs.contains(File))
        Chosen.try_emplace(
            File, Source == File ? Why : Why.usedAs(Use::HasNamesake, File));
  for (auto [Test, Id] : llvm::zip(Tests, Code.Tests))
    for (Edge Root : Code.edges(Id)) {
      // Without records, a test may be in any file of its program.
      const Node &N = Code[Root.To];
      auto Match = Root.To == Code.WholeProgram ? Chosen.begin()
                   : N.IsDefined ? Chosen.find(N.Unit->Content->mainFile())
                                 : Chosen.end();
      if (Match == Chosen.end())
        Match = Chosen.find(N.file());
      if (Match != Chosen.end() && !Test.IsSelected)
        Test.select(Match->second);
    }
}

} // namespace tia
