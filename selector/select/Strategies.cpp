// The part of Comparison that goes by files rather than by hashes.
#include "selector/select/Comparison.h"
#include "selector/select/Convention.h"
#include "selector/snapshot/FileKinds.h"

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

void Comparison::addFileCauses(const Graph &Code, Causes &Result) const {
  llvm::StringSet<> Edited;
  for (const ClassifiedFile &File : Files)
    Edited.insert(File.Path);
  std::vector<Layer::UnitScope> Units;
  for (const Graph::Level &In : Code.levels())
    llvm::append_range(Units, In.Content->Units);
  for (const Layer::UnitScope &In : Units) {
    const Record &Unit = *In.Unit;
    auto Read = llvm::find_if(Unit.Files, [&](const SourceFile &F) {
      return Edited.contains(F.Path);
    });
    if (Read == Unit.Files.end())
      continue;
    std::string Text = Options.Display(Read->Path) + " changed";
    if (Read != Unit.Files.begin())
      Text += ", and " + Options.Display(Unit.mainFile()) + " reads it";
    Outline Shape = Unit.Symbols.outline();
    std::vector<NodeId> Ids = Code.idsOf(In, Shape);
    // A copy of `std::vector<int>::size` belongs to no unit.
    for (auto [S, Id] : llvm::zip(Shape.Symbols, Ids))
      if (S.Link == Linkage::Inline
              ? S.Line && Edited.contains(Unit.Files[S.File].Path)
          : S.Link == Linkage::Local ? S.Line != 0
                                     : S.Link != Linkage::Undefined)
        Result.try_emplace(Id, Cause{Text});
    for (const Registration &Test : Unit.Registrations)
      if (Test.Kind != RegistrationKind::Bookkeeping)
        Result.try_emplace(Ids[Test.Symbol], Cause{Text});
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

std::optional<Cause>
Comparison::buildGraphCause(const Program &Old, const Program &Subject,
                            llvm::function_ref<bool(StringRef)> Counts) const {
  std::string Name = Options.Display(Subject.Path);
  llvm::StringSet<> Was = inputFilesOf(Old), Is = inputFilesOf(Subject);
  if (auto File = changedFile([&](const ClassifiedFile &F) {
        return (Was.contains(F.Path) || Is.contains(F.Path)) && Counts(F.Path);
      }))
    return Cause{*File + ", and goes into " + Name};

  const char *Remedy = "--strategy symbol can judge that.";
  // Today's graph does not show who used a file that is gone.
  if (auto File = changedFile([&](const ClassifiedFile &F) {
        return F.is(FileClass::BuildScript) ||
               (Options.Places.IsFromRevision && F.What == Edit::Removed &&
                isSourceOrHeader(F.Path) && !F.is(FileClass::Ignored));
      }))
    return Cause{*File + ", with an effect that the build graph does not show",
                 Remedy};
  std::map<std::string, Hash> Earlier = circumstancesOf(Old);
  for (const auto &[Key, Value] : circumstancesOf(Subject))
    if (auto Known = Earlier.find(Key);
        Known != Earlier.end() && Known->second != Value)
      return Cause{"the commands or the libraries for " + Name + " changed",
                   Remedy};
  return std::nullopt;
}

void Comparison::decideByBuildGraph(const Program &Old, const Program &Subject,
                                    llvm::MutableArrayRef<Decision> Tests) {
  bool IsByName = Options.Way == Strategy::Convention;
  std::optional<Cause> Why = buildGraphCause(Old, Subject, [&](StringRef Path) {
    return !IsByName || !namesakes().contains(Path.str());
  });
  if (Why && IsByName && Why->Remedy.empty())
    Why->Remedy = "No test file is named after it, so the program runs whole.";
  for (Decision &Test : Tests)
    if (Why && !Test.IsSelected)
      select(Test, *Why);
}

const std::map<std::string, Strings> &Comparison::namesakes() {
  std::call_once(HasNamesakes, [&] { findNamesakes(); });
  return Namesakes;
}

void Comparison::findNamesakes() {
  std::map<std::string, std::set<std::string>> ByTopic;
  llvm::StringSet<> TestFiles;
  for (const Program &P : Now.Programs)
    if (P.IsUnderTest)
      for (const auto &Input : inputFilesOf(P))
        if (std::string Topic = topicTestedBy(Input.first()); !Topic.empty()) {
          ByTopic[Topic].insert(Input.first().str());
          TestFiles.insert(Input.first());
        }
  for (const ClassifiedFile &File : Files)
    if (TestFiles.contains(File.Path))
      Namesakes[File.Path] = {File.Path};
    else if (auto Known = ByTopic.find(topicOf(File.Path));
             Known != ByTopic.end() && File.is(FileClass::CompileInput) &&
             isSourceOrHeader(File.Path))
      Namesakes[File.Path].assign(Known->second.begin(), Known->second.end());
}

void Comparison::decideByName(const Program &Subject, const Graph &Code,
                              llvm::MutableArrayRef<Decision> Tests) {
  llvm::StringSet<> Inputs = inputFilesOf(Subject);
  std::map<std::string, Cause, std::less<>> Chosen;
  for (const auto &[Source, TestFiles] : namesakes())
    for (const std::string &File : TestFiles)
      if (Inputs.contains(File))
        Chosen.try_emplace(
            File, Cause{Options.Display(Source) + " changed" +
                        (Source == File ? ""
                                        : ", and " + Options.Display(File) +
                                              " is named after it")});
  for (auto [Test, Id] : llvm::zip(Tests, Code.Tests)) {
    if (Test.IsSelected)
      continue;
    if (Options.Way == Strategy::Convention)
      Test.Reason = "its file is not named after one that changed";
    Code.forEachEdge(Id, [&, &Own = Test](NodeId Root, bool) {
      // Without records, a test may be in any file of its program.
      Node N = Code[Root];
      auto Match = Root == Code.WholeProgram ? Chosen.begin()
                   : N.IsDefined
                       ? Chosen.find(std::string_view(N.Unit->mainFile()))
                       : Chosen.end();
      if (Match == Chosen.end())
        Match = Chosen.find(std::string_view(N.File));
      if (Match != Chosen.end() && !Own.IsSelected)
        select(Own, Match->second);
    });
  }
}

} // namespace tia
