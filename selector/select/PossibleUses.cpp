#include "selector/select/PossibleUses.h"
#include "selector/select/Strategies.h"
#include "selector/snapshot/FileClasses.h"
#include "llvm/Support/Path.h"

namespace tia {

using llvm::sys::path::filename;

ChangedNodes suspectCode(const Changes &Delta, const ProgramGraph &Code,
                         const GraphDiff &Diff) {
  // The leaves do not say which unit's copy of an inline function the linker
  // kept, nor that a framework may get the project's copy of its own.
  ChangedNodes Suspects;
  for (auto [Id, What] : Diff.Nodes)
    if (const Node &N = Code[Id]; !N.IsIgnored &&
                                  What != Difference::AddedCopy &&
                                  (What == Difference::Recompiled ||
                                   (!N.Copies.empty() && N.File == NoIndex)))
      Suspects[Id] = reasonFor(N, What);
  if (Delta.Options.Way == Strategy::File)
    addUnitsOfChangedFiles(Delta, Code, Suspects);
  return Suspects;
}

/// The names by which Subject, or a program that it starts, could start
/// another test program.
static NamedFiles namesKnownTo(const Program &Subject,
                               const Snapshot &Current) {
  NamedFiles Names;
  for (const Program &P : Current.Programs)
    if (&P == &Subject || P.Framework.empty())
      for (const auto &B : P.Binaries)
        for (const auto &Unit : B->Units)
          if (!isFrameworkFile(Unit->mainFile()))
            for (StringRef Text : Unit->Literals) {
              Names.addNamesIn(Text);
              // It may run itself with another filter.
              if (&P == &Subject && (Text.contains("/proc/self/exe") ||
                                     Text.contains("--gtest_")))
                Names.add(filename(Subject.Path));
            }
  for (const Strings &Words : Subject.EntryWords)
    for (const std::string &Word : ArrayRef(Words).drop_front())
      Names.addNamesIn(Word);
  return Names;
}

static std::optional<Reason> changeForChildren(Changes &Delta,
                                               const Program &Subject) {
  NamedFiles Names = namesKnownTo(Subject, Delta.Current);
  if (auto Binary = Delta.changedBinary([&](const Program &P) {
        return (P.Framework.empty() && P.Path != Subject.Path) ||
               Names.contains(filename(P.Path));
      }))
    return Binary->usedAs(Use::MayBeStarted);
  if (auto File = Delta.changedFile({FileClass::Inert, FileClass::BuildScript}))
    return File->usedAs(Use::MayBeReadByChild);
  return std::nullopt;
}

void addSuspectUses(Changes &Delta, const ProgramPair &Pair,
                    ChangedNodes &Suspects) {
  const ProgramGraph &Code = *Pair.Code;
  const Layout &Places = Delta.Options.Places;
  EscapeSet Possible = Delta.Graphs.escapesOf(Pair.Current);
  if (auto File = Delta.changedFile({FileClass::Data}))
    Suspects[Code.escape(Escape::Files)] = File->usedAs(Use::MayBeOpened);
  if (Possible.has(Escape::Programs))
    if (auto Why = changeForChildren(Delta, Pair.Current))
      Suspects[Code.escape(Escape::Programs)] = *Why;
  if (Possible.has(Escape::Modules))
    if (auto Binary = Delta.changedBinary(
            [&](const Program &P) { return isModuleOf(Pair.Current, P); }))
      Suspects[Code.escape(Escape::Modules)] = Binary->usedAs(Use::MayBeLoaded);

  // A declared binary may also be stale or incomparable, which no leaf shows.
  for (const auto &[Id, Declared] : Code.DeclaredFiles) {
    auto Matches = [&, &Files = *Declared](const auto &Item) {
      return Places.matches(Files, Item.Path);
    };
    if (auto Binary = Delta.changedBinary(Matches))
      Suspects[Id] = *Binary;
    else if (auto File = Delta.changedFile(Matches))
      Suspects[Id] = *File;
  }
}

bool mayUseChanges(Changes &Delta, const Program &Subject) {
  return Delta.Graphs.escapesOf(Subject).leadsToBinaries() ||
         Delta.changedFile({FileClass::Data}) ||
         llvm::any_of(Subject.Tests, [&](const TestCase &Test) {
           return !declaredFor(Test, Delta.Config).empty();
         });
}

std::vector<bool> reachSuspects(const ProgramGraph &Code,
                                ArrayRef<size_t> Tests,
                                const ChangedNodes &Suspects) {
  std::vector<bool> Reaches(Tests.size());
  if (Suspects.empty())
    return Reaches;
  std::vector<bool> IsSuspect(Code.size());
  for (NodeId Id : llvm::make_first_range(Suspects))
    IsSuspect[Id] = true;
  std::vector<NodeId> Roots;
  for (size_t Position : Tests)
    Roots.push_back(Code.Tests[Position]);
  TestWalk Walker(Code);
  for (size_t Done = 0; Done < Roots.size(); Done += Walk::Width) {
    Walk::Mask Found = 0;
    for (auto [Id, Own] : Walker.from(Walk::batch(Roots, Done)))
      Found |= IsSuspect[Id] ? Own : 0;
    Walk::forEachBit(Found, [&](size_t Bit) { Reaches[Done + Bit] = true; });
  }
  return Reaches;
}

Reason reasonForScript(Changes &Delta, const Program &Owner,
                       const TestCase &Test) {
  const Layout &Places = Delta.Options.Places;
  std::vector<const Glob *> Declared = declaredFor(Test, Delta.Config);
  NamedFiles Names;
  for (uint32_t Index : Test.Entries)
    for (const std::string &Word : Owner.EntryWords[Index])
      Names.addNamesIn(Word);
  auto IsKnown = [&](const auto &Item) {
    return Names.contains(filename(Item.Path)) ||
           llvm::any_of(Declared, [&](const Glob *Files) {
             return Places.matches(*Files, Item.Path);
           });
  };
  if (auto File = Delta.changedFile(IsKnown))
    return *File;
  if (auto Binary = Delta.changedBinary(IsKnown))
    return *Binary;
  if (!Declared.empty() ||
      declaresBinaries(Test, Delta.Current, Delta.Config, Places))
    return {Cause::NothingDeclaredChanged};

  std::optional<Reason> Why = Delta.changedFile([](const ClassifiedFile &F) {
    return F.is(FileClass::Data) || F.is(FileClass::Inert) ||
           F.is(FileClass::BuildScript) ||
           (F.is(FileClass::CompileInput) && F.What != Edit::Changed);
  });
  if (!Why)
    Why = Delta.changedBinary([](const Program &) { return true; });
  return Why ? Why->usedAs(Use::MayBeUsedByScript)
             : Reason{Cause::NothingAScriptUsesChanged};
}

} // namespace tia
