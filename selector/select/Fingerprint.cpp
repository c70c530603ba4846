#include "selector/select/Fingerprint.h"
#include "selector/select/AssertionLines.h"
#include "selector/snapshot/FileClasses.h"
#include "llvm/ADT/Sequence.h"

namespace tia {

std::vector<const Glob *> declaredFor(const TestCase &Test,
                                      const Settings &Config) {
  std::vector<const Glob *> Globs;
  for (const Dependency &Declared : Config.Depends)
    if (anyMatches(Declared.Tests, Test.Name))
      for (const Glob &Files : Declared.Files)
        Globs.push_back(&Files);
  return Globs;
}

bool declaresBinaries(const TestCase &Test, const Snapshot &State,
                      const Settings &Config, const Layout &Places) {
  return llvm::any_of(Config.Depends, [&](const Dependency &Declared) {
    return anyMatches(Declared.Tests, Test.Name) &&
           (Declared.Files.empty() ||
            llvm::any_of(Declared.Files, [&](const Glob &Files) {
              return Places.matchesBinary(Files, State);
            }));
  });
}

Strings compilersOf(const Program &Subject) {
  Strings Found;
  for (const auto &B : Subject.Binaries)
    for (const auto &Unit : B->Units)
      if (!llvm::is_contained(Found, Unit->Compiler))
        Found.push_back(Unit->Compiler);
  llvm::sort(Found);
  return Found;
}

static bool isFullyKnown(const Program &Subject) {
  return Subject.Problem.empty() &&
         llvm::all_of(Subject.Binaries, [](const auto &B) {
           return B->Problem.empty() &&
                  (B->Units.empty() || B->Linked.Source == LinkSource::Command);
         });
}

/// Gathers the leaves of one batch after another, for one program.
class Fingerprinter::Collector {
public:
  Collector(Fingerprinter &Owner, const Program &Subject,
            const ProgramGraph *Code)
      : Owner(Owner), Subject(Subject), Code(Code) {
    std::call_once(Owner.HasGlobalFiles, [&] {
      for (const FileState &File : Owner.State.Files)
        if (whyGlobal(File.Path, Owner.Graphs.Config, Owner.Graphs.Places) !=
            FileDetail::None)
          Owner.GlobalFiles.push_back(
              makeLeaf(LeafKind::GlobalFile, File.Path, File.Content));
    });
    Common = Owner.GlobalFiles;
    std::set<StringRef> Compilers;
    for (const auto &B : Subject.Binaries)
      for (const auto &Unit : B->Units)
        if (Compilers.insert(Unit->Compiler).second)
          Common.push_back(makeLeaf(LeafKind::Compiler, Unit->Compiler, {}));
    Common.push_back(makeLeaf(LeafKind::HashVersion, "", CurrentHashVersion));
    if (Code)
      Reachable.emplace(Subject, *Code);
  }

  void collectTests(ArrayRef<size_t> Tests) {
    Leaves = Common;
    Escapes.fill(Walk::allIf(!Code));
    std::vector<NodeId> Roots;
    for (auto [Bit, Position] : llvm::enumerate(Tests)) {
      const TestCase &Test = Subject.Tests[Position];
      add(makeLeaf(LeafKind::Entry, Test.Name,
                   {hashOf(Subject.Path), Test.IsWholeEntry, Test.Invocation}),
          Walk::bit(Bit));
      if (Code)
        Roots.push_back(Code->Tests[Position]);
      else
        for (const Glob *Files : declaredFor(Test, Owner.Graphs.Config))
          addDeclared(hashOf(Files->text()), *Files, Walk::bit(Bit));
    }
    if (Code)
      addCode(
          Reachable->Walker.from(Roots),
          judgedByMessages(Subject, Tests, Owner.Present.find(Subject.Path)));
  }

  void collectNode(NodeId Root) {
    Leaves = Common;
    HasBinaries = false;
    // Whoever starts a program can read its output.
    addCode(Reachable->Walker.allFrom(Root), Walk::allIf(true));
  }

  /// Of the first Count bits.
  std::vector<Fingerprint> sum(size_t Count) const {
    // Each byte of a mask picks one of 256 partial sums, so a leaf takes 8
    // additions however many tests have it.
    std::vector<std::array<Digest, 256>> Partial(sizeof(Walk::Mask));
    Walk::Mask Unhashable = 0, Incomplete = Walk::allIf(!isFullyKnown(Subject));
    for (const Leaf &Own : Leaves) {
      for (size_t Byte = 0; Byte < sizeof(Walk::Mask); ++Byte)
        Partial[Byte][Own.Tests >> 8 * Byte & 255] += Own.Value;
      Unhashable |= Own.IsHashable ? 0 : Own.Tests;
      Incomplete |= Own.IsComplete ? 0 : Own.Tests;
    }
    std::vector<Fingerprint> Sums(Count);
    for (auto [Bit, Sum] : llvm::enumerate(Sums)) {
      for (size_t Pattern = 0; Pattern < 256; ++Pattern)
        if (Pattern >> Bit % 8 & 1)
          Sum.Value += Partial[Bit / 8][Pattern];
      Sum.IsHashable = !(Unhashable & Walk::bit(Bit));
      Sum.IsComplete = !(Incomplete & Walk::bit(Bit));
      for (auto [Kind, Tests] : llvm::enumerate(Escapes))
        if (Tests & Walk::bit(Bit))
          Sum.Escapes.add(static_cast<Escape>(Kind));
    }
    return Sums;
  }

  std::vector<Leaf> Leaves;

private:
  void add(ArrayRef<Leaf> More, Walk::Mask Tests) {
    for (const Leaf &Own : More)
      Leaves.emplace_back(Own).Tests = Tests;
  }

  void addDeclared(Hash Key, const Glob &Pattern, Walk::Mask Tests) {
    add(Owner.declaredFiles(Key, Pattern), Tests);
    if (HasBinaries)
      add(Owner.declaredBinaries(Key, Pattern), Tests);
  }

  void addCode(const Walk::Marks &Reached, Walk::Mask ReadMessages) {
    Reachable->collect(Reached, Leaves);
    llvm::append_range(Leaves, assertionLeaves(*Code, Reached, ReadMessages));
    for (auto [Id, Tests] : Reached) {
      if (Code->summary(Id).Kind == NodeKind::Symbol)
        continue;
      if (auto Files = Code->DeclaredFiles.find(Id);
          Files != Code->DeclaredFiles.end())
        addDeclared((*Code)[Id].Key, *Files->second, Tests);
      for (auto [Kind, Users] : llvm::enumerate(Escapes))
        if (Id == Code->escape(static_cast<Escape>(Kind)))
          Users = Tests;
    }
  }

  Fingerprinter &Owner;
  const Program &Subject;
  const ProgramGraph *Code;
  std::optional<CodeLeaves> Reachable;
  std::vector<Leaf> Common;
  std::array<Walk::Mask, static_cast<size_t>(Escape::Last) + 1> Escapes{};
  /// Two programs may declare each other.
  bool HasBinaries = true;
};

ArrayRef<Leaf> Fingerprinter::declaredFiles(Hash Key, const Glob &Pattern) {
  return DeclaredFiles.get(Key, [&] {
    std::vector<Leaf> Leaves;
    for (const FileState &File : State.Files)
      if (Graphs.Places.matches(Pattern, File.Path))
        Leaves.push_back(
            makeLeaf(LeafKind::DeclaredFile, File.Path, File.Content));
    return Leaves;
  });
}

ArrayRef<Leaf> Fingerprinter::declaredBinaries(Hash Key, const Glob &Pattern) {
  return DeclaredBinaries.get(Key, [&] {
    std::vector<Leaf> Leaves;
    for (const Program &P : State.Programs) {
      if (P.isScript() || !Graphs.Places.matches(Pattern, P.Path))
        continue;
      const Fingerprint &Whole = ofProgram(P);
      Leaf &Added =
          Leaves.emplace_back(makeLeaf(LeafKind::DeclaredBinary, P.Path,
                                       {Whole.Value.Low, Whole.Value.High}));
      Added.IsHashable = Whole.IsHashable;
      Added.IsComplete = Whole.IsComplete;
    }
    return Leaves;
  });
}

std::vector<Fingerprint> Fingerprinter::ofTests(const Program &Subject) {
  if (Subject.isScript())
    return ofTests(Subject, nullptr);
  ProgramGraph Code = Graphs.graphOf(Subject, State, finestView(Subject));
  return ofTests(Subject, &Code);
}

std::vector<Fingerprint> Fingerprinter::ofTests(const Program &Subject,
                                                const ProgramGraph *Code) {
  Collector Batch(*this, Subject, Code);
  std::vector<Fingerprint> All;
  for (size_t Done = 0; Done < Subject.Tests.size(); Done += Walk::Width) {
    size_t End = std::min(Done + Walk::Width, Subject.Tests.size());
    Batch.collectTests(llvm::to_vector(llvm::seq(Done, End)));
    llvm::append_range(All, Batch.sum(End - Done));
  }
  return All;
}

const Fingerprint &Fingerprinter::ofProgram(const Program &Subject) {
  return Programs.get(&Subject, [&] {
    ProgramGraph Code = Graphs.graphOf(Subject, State, StartUpView::Whole);
    return ofNode(Subject, Code, Code.WholeProgram);
  });
}

Fingerprint Fingerprinter::ofNode(const Program &Subject,
                                  const ProgramGraph &Code, NodeId Root) {
  Collector Whole(*this, Subject, &Code);
  Whole.collectNode(Root);
  return Whole.sum(1).front();
}

std::vector<Leaf> Fingerprinter::leavesOf(const Program &Subject,
                                          const ProgramGraph *Code,
                                          ArrayRef<size_t> Tests) {
  Collector Batch(*this, Subject, Code);
  Batch.collectTests(Tests);
  return std::move(Batch.Leaves);
}

} // namespace tia
