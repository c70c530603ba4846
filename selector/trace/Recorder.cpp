#include "selector/trace/Recorder.h"
#include "indexer/build/BuildRules.h"
#include "indexer/build/Files.h"
#include "selector/graph/SymbolNames.h"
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

static bool isOutput(StringRef Path, const Observed &Seen) {
  for (; Path.size() > 1; Path = llvm::sys::path::parent_path(Path))
    if (auto Known = Seen.Paths.find(Path.str());
        Known != Seen.Paths.end() && Known->second == PathState::Output)
      return true;
  return false;
}

/// The loader tries each folder of a run path. What it finds is among the
/// program's binaries.
static bool isLoadersAttempt(StringRef Path,
                             const llvm::StringSet<> &Libraries) {
  return Libraries.contains(llvm::sys::path::filename(Path)) ||
         Path.contains("/glibc-hwcaps/");
}

void TraceRecorder::addPaths(const Program &Owner, const Observed &Seen,
                             Trace &Entry) const {
  llvm::StringSet<> Linked, Libraries;
  auto AddLinked = [&](const Program &P) {
    for (const auto &B : ArrayRef(P.Binaries).drop_front(!P.isScript()))
      Linked.insert(B->Path);
  };
  AddLinked(Owner);
  for (const std::string &Path : Seen.Started)
    if (const Program *Child = Now.find(Paths.portable(Path)))
      AddLinked(*Child);
  for (const auto &[Path, State] : Seen.Paths)
    if (State == PathState::Present && isCompiledFile(Path) &&
        (inProject(Path).empty() ||
         Linked.contains(Paths.portable(realPath(Path)))))
      Libraries.insert(llvm::sys::path::filename(Path));

  std::set<std::string> Files, Programs, Folders;
  auto Add = [&](const std::string &Path, PathState State) {
    std::string Portable = inProject(Path);
    const Program *Used = Now.find(Portable);
    if (Portable.empty() || Portable == "." || Portable == BuildPrefix ||
        Linked.contains(Portable) || isOutput(Path, Seen) ||
        (State == PathState::Missing && isLoadersAttempt(Path, Libraries)))
      return;
    (Used && !Used->isScript() ? Programs : Files).insert(Portable);
  };
  for (const auto &[Path, State] : Seen.Paths)
    Add(Path, State);
  for (const std::string &Path : Seen.Started)
    Add(Path, PathState::Present);
  for (const std::string &Path : Seen.Listed)
    if (std::string Portable = inProject(Path);
        !Portable.empty() && !isOutput(Path, Seen))
      Folders.insert(Portable);
  Entry.Files.assign(Files.begin(), Files.end());
  Entry.Folders.assign(Folders.begin(), Folders.end());
  Entry.Programs.assign(Programs.begin(), Programs.end());
}

Error TraceRecorder::record(const Program &Owner, const TestCase &Test,
                            const Observed &Seen) {
  if (!Seen.Gap.empty())
    return failure(Seen.Gap);
  Trace Entry;
  addPaths(Owner, Seen, Entry);
  if (!llvm::all_of(
          llvm::concat<std::string>(Entry.Files, Entry.Folders, Entry.Programs),
          [](StringRef Path) { return llvm::json::isUTF8(Path); }))
    return failure("it uses a file whose name is not UTF-8");

  size_t Position = &Test - Owner.Tests.data();
  EnteredFunctions Entered;
  TracedCode *Own = nullptr;
  if (!Owner.isScript()) {
    std::unique_ptr<TraceJudge::View> &View = Views[&Owner];
    if (!View)
      View = Judge.viewOfTests(Owner);
    Own = &View->Traced;
    Own->observe(Own->Code.Tests[Position], Seen.Units, Entered);
    // A death test starts its program again, but for itself alone.
    if (!Seen.Restarted.contains(Paths.absolute(Owner.Path)) ||
        !Own->Reach.at(Own->Code.escape(Escape::Programs)))
      llvm::erase(Entry.Programs, Owner.Path);
  }
  for (const std::string &Path : Entry.Programs) {
    const Program &Used = *Now.find(Path);
    // All of a program counts if the test only reads it.
    bool HasRun = Used.Binaries.front()->Kind == BinaryKind::SharedLibrary ||
                  Seen.Started.contains(Paths.absolute(Path));
    TracedCode &Code = Judge.helper(Used);
    Code.observe(Code.Code.WholeProgram, HasRun ? Seen.Units : Observed().Units,
                 Entered);
  }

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
  Entry.Digest = Judge.digests(Owner, Own, Position, &Entry).front().Portable;
  Map.Tests[TraceMap::keyOf(Owner, Test)] = std::move(Entry);
  return Error::success();
}

} // namespace tia
