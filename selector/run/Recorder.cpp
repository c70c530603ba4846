#include "selector/run/Recorder.h"
#include "indexer/systems/BuildRules.h"
#include "selector/graph/SymbolNames.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

std::string TraceRecorder::inProject(StringRef Path) const {
  std::string Portable = Paths.portable(Path);
  if (!Path.starts_with("/") || Portable.starts_with('/') ||
      llvm::any_of(llvm::split(Portable, '/'), [](StringRef Name) {
        return llvm::is_contained({".git", ".jj", ".tia", "__pycache__"}, Name);
      }))
    return "";
  return Portable.empty() ? "." : StringRef(Portable).rtrim('/').str();
}

/// The loader tries each folder of a run path, and some for each processor
/// below those. What it finds is among the program's binaries.
static bool isLoadersAttempt(StringRef Path,
                             const llvm::StringSet<> &Libraries) {
  StringRef Name = llvm::sys::path::filename(Path);
  return Libraries.contains(Name) || Path.contains("/glibc-hwcaps/") ||
         llvm::is_contained({"tls", "x86_64", "haswell", "xeon_phi", "avx512_1",
                             "aarch64", "atomics"},
                            Name);
}

void TraceRecorder::addPaths(const Program &Owner, const Observed &Seen,
                             Trace &Entry) const {
  llvm::StringSet<> Linked;
  auto AddLinked = [&](const Program &P) {
    for (const auto &B : ArrayRef(P.Binaries).drop_front(!P.isScript()))
      Linked.insert(B->Path);
  };
  AddLinked(Owner);
  for (const std::string &Path : Seen.Started)
    if (const Program *Child = Current.find(Paths.portable(Path)))
      AddLinked(*Child);

  std::set<std::string> Files, Programs, Folders;
  auto Add = [&](const std::string &Path) {
    std::string Portable = inProject(Path);
    const Program *Used = Current.find(Portable);
    if (Portable.empty() || Portable == "." || Portable == BuildPrefix ||
        Linked.contains(Portable))
      return;
    // A new source file can get in the way of a lock or a scratch folder.
    if (Seen.isOutput(Path) &&
        (Portable.starts_with(BuildPrefix) ||
         Seen.isOutput(llvm::sys::path::parent_path(Path)) || statusOf(Path)))
      return;
    (Used && !Used->isScript() ? Programs : Files).insert(Portable);
  };
  llvm::StringSet<> Libraries;
  for (const auto &[Path, Use] : Seen.Paths)
    if (Use.State == PathState::Present && isCompiledFile(Path) &&
        (inProject(Path).empty() ||
         Linked.contains(Paths.portable(realPath(Path)))))
      Libraries.insert(llvm::sys::path::filename(Path));
  for (const auto &[Path, Use] : Seen.Paths)
    if (Use.State != PathState::Missing || !Use.IsLoaders ||
        !isLoadersAttempt(Path, Libraries))
      Add(Path);
  for (const std::string &Path : Seen.Started)
    Add(Path);
  for (const std::string &Path : llvm::make_first_range(Seen.Listed))
    if (std::string Portable = inProject(Path);
        !Portable.empty() && !Seen.isOutput(Path))
      Folders.insert(Portable);
  Entry.Files.assign(Files.begin(), Files.end());
  Entry.Folders.assign(Folders.begin(), Folders.end());
  Entry.Programs.assign(Programs.begin(), Programs.end());
}

Error TraceRecorder::record(const Program &Owner, const TestCase &Test,
                            Observed Seen) {
  if (!Seen.Gap.empty())
    return failure(Seen.Gap);
  Trace Entry;
  addPaths(Owner, Seen, Entry);
  if (!llvm::all_of(
          llvm::concat<std::string>(Entry.Files, Entry.Folders, Entry.Programs),
          [](StringRef Path) { return llvm::json::isUTF8(Path); }))
    return failure("it uses a file whose name is not UTF-8");
  Batch &Waiting = Batches[&Owner];
  size_t Position = &Test - Owner.Tests.data();
  Waiting.Drafts.push_back({Position, std::move(Seen), std::move(Entry)});
  if (Waiting.Drafts.size() == Walk::Width)
    flush(Owner, Waiting);
  return Error::success();
}

void TraceRecorder::addOwnCode(
    const Program &Owner, Batch &Waiting,
    llvm::MutableArrayRef<EnteredFunctions> Entered) {
  if (!Waiting.View)
    Waiting.View = Digester.viewOfTests(Owner);
  TracedCode &Own = Waiting.View->Traced;
  std::vector<NodeId> Roots;
  std::vector<const ProbesByUnit *> Runs;
  for (const Draft &Run : Waiting.Drafts) {
    Roots.push_back(Own.Code.Tests[Run.Position]);
    Runs.push_back(&Run.Seen.Units);
  }
  Own.observe(Roots, Runs, Entered);
  // A death test starts its program again, but for itself alone.
  Walk::Mask Starters = Own.Reach.at(Own.Code.escape(Escape::Programs));
  for (auto [Bit, Run] : llvm::enumerate(Waiting.Drafts))
    if (!Run.Seen.Restarted.contains(Paths.absolute(Owner.Path)) ||
        !(Starters & Walk::bit(Bit)))
      llvm::erase(Run.Entry.Programs, Owner.Path);
}

void TraceRecorder::addHelpersCode(const Draft &Run,
                                   EnteredFunctions &Entered) {
  const ProbesByUnit None;
  for (const std::string &Path : Run.Entry.Programs) {
    const Program &Used = *Current.find(Path);
    // All of a program counts if the test only reads it.
    bool HasRun = Used.Binaries.front()->Kind == BinaryKind::SharedLibrary ||
                  Run.Seen.Started.contains(Paths.absolute(Path));
    TracedCode &Code = Digester.helper(Used);
    Code.observe(Code.Code.WholeProgram, HasRun ? &Run.Seen.Units : &None,
                 Entered);
  }
}

void TraceRecorder::addFunctionSets(const EnteredFunctions &Entered,
                                    Trace &Entry) {
  for (const auto &[File, Functions] : Entered) {
    FunctionSet Set{File.str()};
    std::map<FunctionId, std::string> &Names = Map.Names[Set.File];
    for (auto [Id, Name] : Functions) {
      Set.Functions.push_back(Id);
      if (!Names.contains(Id))
        Names[Id] =
            Name.contains(':') ? readableName(Name) : qualifiedName(Name);
    }
    Entry.Entered.push_back(&*Map.Sets.insert(std::move(Set)).first);
  }
}

void TraceRecorder::flush(const Program &Owner, Batch &Waiting) {
  if (Waiting.Drafts.empty())
    return;
  std::vector<EnteredFunctions> Entered(Waiting.Drafts.size());
  if (!Owner.isScript())
    addOwnCode(Owner, Waiting, Entered);
  std::vector<size_t> Positions;
  std::vector<const Trace *> Entries;
  for (auto [Run, Functions] : llvm::zip(Waiting.Drafts, Entered)) {
    addHelpersCode(Run, Functions);
    addFunctionSets(Functions, Run.Entry);
    Positions.push_back(Run.Position);
    Entries.push_back(&Run.Entry);
  }
  std::vector<TraceDigest> Digests =
      Digester.digests(Owner, Waiting.View ? &Waiting.View->Traced : nullptr,
                       Positions, Entries);
  for (auto [Run, Digest] : llvm::zip(Waiting.Drafts, Digests)) {
    Run.Entry.Digest = Digest.Portable;
    Map.Tests[TraceMap::keyOf(Owner, Owner.Tests[Run.Position])] =
        std::move(Run.Entry);
  }
  Waiting.Drafts.clear();
}

void TraceRecorder::flush() {
  for (auto &[Owner, Waiting] : Batches)
    flush(*Owner, Waiting);
}

void TraceRecorder::release(const Program &Owner) {
  flush(Owner, Batches[&Owner]);
  Batches.erase(&Owner);
}

} // namespace tia
