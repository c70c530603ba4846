#include "selector/select/PossibleUses.h"
#include "selector/select/Strategies.h"
#include "selector/snapshot/FileClasses.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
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

/// Whoever names a symbolic link names what it leads to.
static void addTargetsOfLinks(const Snapshot &Current, NamedFiles &Names) {
  for (const FileState &File : Current.Files)
    if (!File.Target.empty() && Names.contains(filename(File.Path)))
      Names.add(filename(File.Target));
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
  addTargetsOfLinks(Current, Names);
  return Names;
}

/// A compiler or a linter that a test starts reads a source as text, so it can
/// see an edit that changes no code of this build.
static bool isSourceForTools(const ClassifiedFile &File) {
  return File.is(FileClass::CompileInput) &&
         (!File.is(FileClass::Ignored) || File.What != Edit::Changed);
}

/// Large libraries of the system, such as Qt's, can all start programs. One
/// starts a tool of the test's choice only through a call such as
/// `QProcess::start` or `g_spawn_sync`, or through an interpreter.
static bool mayStartTools(const Program &Subject) {
  auto Starts = [](StringRef Name) {
    constexpr StringRef Words[] = {"process", "spawn",    "exec",  "popen",
                                   "system",  "command",  "shell", "eval",
                                   "pyrun",   "pyimport", "lua"};
    std::string Lower = Name.lower();
    return llvm::any_of(
        Words, [&](StringRef Word) { return StringRef(Lower).contains(Word); });
  };
  bool HasRecords = !Subject.Binaries.front()->Units.empty();
  llvm::DenseSet<Hash> Starters;
  for (const auto &B : Subject.Binaries) {
    if ((!B->Path.starts_with('/') || !B->Units.empty() || !HasRecords) &&
        possibleEscapes(*B).has(Escape::Programs))
      return true;
    for (const ForeignObject &Object : B->Foreign)
      if (canEscape(Object))
        for (StringRef Name : Object.Defines)
          if (Starts(Name))
            Starters.insert(hashOf(Name) >> 1);
  }
  for (const auto &B : Subject.Binaries)
    for (const auto &Unit : B->Units)
      for (Outline Shape = Unit->Symbols.outline();
           const SymbolOutline &S : Shape.Symbols)
        if (S.Link == Linkage::Undefined && Starters.contains(S.Name >> 1))
          return true;
  return false;
}

/// A binary of the build that Subject names, and so may read as a file.
static std::optional<Reason> changedBinaryAsData(Changes &Delta,
                                                 const Program &Subject) {
  std::vector<StringRef> Candidates;
  for (const Program *P : Delta.rebuiltBinaries())
    if (P != &Subject)
      Candidates.emplace_back(P->Path);
  if (Candidates.empty())
    return std::nullopt;
  NamedFiles Names;
  for (const auto &B : Subject.Binaries)
    for (const auto &Unit : B->Units)
      addLiteralNames(*Unit, Names);
  for (const Strings &Words : Subject.EntryWords)
    for (StringRef Word : ArrayRef(Words).drop_front())
      Names.addNamesInWord(Word);
  addTargetsOfLinks(Delta.Current, Names);
  for (StringRef Path : Candidates)
    // `libz.so` is a link to `libz.so.1.3`.
    for (StringRef Name = filename(Path);; Name = Name.rsplit('.').first) {
      if (Names.contains(Name))
        return Reason{Cause::BinaryChanged, Path.str()};
      if (!Name.contains(".so."))
        break;
    }
  return std::nullopt;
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
  if (auto File = Delta.changedFile(isSourceForTools);
      File && mayStartTools(Subject))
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
  else if (auto Binary = changedBinaryAsData(Delta, Pair.Current))
    Suspects[Code.escape(Escape::Files)] = Binary->usedAs(Use::MayBeOpened);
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
         changedBinaryAsData(Delta, Subject) ||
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

GivenFiles::GivenFiles(const Changes &Delta, const Program &Subject)
    : Subject(Subject) {
  for (const ClassifiedFile &File : Delta.Files) {
    if (File.is(FileClass::Ignored) && !File.is(FileClass::Declared))
      continue;
    ByName.try_emplace(filename(File.Path), &File);
    for (StringRef Folder :
         llvm::split(llvm::sys::path::parent_path(File.Path), '/'))
      ByFolder.try_emplace(Folder, &File);
  }
  if (ByName.empty())
    return;
  // What `__lsan_default_options` returns, say.
  for (const auto &B : Subject.Binaries)
    for (const auto &Unit : B->Units)
      for (StringRef Text : Unit->Literals)
        if (!ForAll && Text.contains('=') &&
            (Text.contains("suppressions=") || Text.contains("flagfile=") ||
             Text.contains("include=") || Text.contains("include_if_exists=")))
          ForAll = namedBy(Text);
}

const ClassifiedFile *GivenFiles::namedBy(StringRef Word) const {
  // These are written, not read.
  if (startsWithAny(Word, {"--gtest_output=", "GTEST_OUTPUT=", "--out=",
                           "--log_sink=", "--report_sink="}))
    return nullptr;
  // The C library reads these folders by itself.
  bool IsFolder =
      startsWithAny(Word, {"LOCPATH=", "TZDIR=", "NLSPATH=", "GCONV_PATH="});
  const ClassifiedFile *Found = nullptr;
  forEachNameInWord(Word, [&](StringRef Name) {
    if (!Found)
      Found = (IsFolder ? ByFolder : ByName).lookup(Name);
  });
  return Found;
}

std::optional<Reason> GivenFiles::changedFor(const TestCase &Test) const {
  if (ByName.empty())
    return std::nullopt;
  const ClassifiedFile *Found = ForAll;
  for (uint32_t Index : Test.Entries)
    for (StringRef Word : ArrayRef(Subject.EntryWords[Index]).drop_front())
      Found = Found ? Found : namedBy(Word);
  if (!Found)
    return std::nullopt;
  return Reason{.Kind = Cause::File,
                .Subject = Found->Path,
                .Usage = Use::IsGiven,
                .What = Found->What};
}

Reason reasonForScript(Changes &Delta, const Program &Owner,
                       const TestCase &Test) {
  const Layout &Places = Delta.Options.Places;
  std::vector<const Glob *> Declared = declaredFor(Test, Delta.Config);
  NamedFiles Names;
  for (uint32_t Index : Test.Entries)
    for (const std::string &Word : Owner.EntryWords[Index])
      Names.addNamesInWord(Word);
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

  std::optional<Reason> Why = Delta.changedFile(
      {FileClass::Data, FileClass::Inert, FileClass::BuildScript});
  if (!Why)
    Why = Delta.changedBinary([](const Program &) { return true; });
  if (!Why)
    Why = Delta.changedFile(isSourceForTools);
  return Why ? Why->usedAs(Use::MayBeUsedByScript)
             : Reason{Cause::NothingAScriptUsesChanged};
}

} // namespace tia
