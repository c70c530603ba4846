#include "selector/select/TraceDigests.h"
#include "indexer/platform/Workspace.h"

namespace tia {

std::unique_ptr<TraceDigests::View>
TraceDigests::viewOfTests(const Program &Subject) {
  return std::make_unique<View>(
      Graphs.graphOf(Subject, State, finestView(Subject)));
}

TracedCode &TraceDigests::helper(const Program &Used) {
  std::unique_ptr<View> &Known = Helpers[&Used];
  if (!Known)
    Known =
        std::make_unique<View>(Graphs.graphOf(Used, State, StartUpView::Whole));
  return Known->Traced;
}

bool TraceDigests::isIgnored(StringRef Path) const {
  return Graphs.Places.isTraceMap(Path) ||
         llvm::any_of(Graphs.Config.Ignore, [&](const Glob &G) {
           return Graphs.Places.matches(G, Path);
         });
}

void TraceDigests::forEachBelow(
    StringRef Folder, llvm::function_ref<bool(StringRef)> Visit) const {
  std::string Start = Folder == "." ? "" : (Folder + "/").str();
  auto Search = [&](const auto &Sorted) {
    for (auto It = llvm::partition_point(
             Sorted, [&](const auto &Item) { return Item.Path < Start; });
         It != Sorted.end() && It->Path.starts_with(Start); ++It)
      if (StringRef Rest = StringRef(It->Path).substr(Start.size());
          !startsWithAny(Rest, {"/", "../", BuildPrefix}) &&
          !isIgnored(It->Path) && !Visit(Rest))
        return;
  };
  Search(State.Files);
  Search(State.Programs);
}

Hash TraceDigests::contentOf(StringRef Path) const {
  auto File = llvm::partition_point(
      State.Files, [&](const FileState &F) { return F.Path < Path; });
  if (File != State.Files.end() && File->Path == Path)
    return isIgnored(Path) ? 0 : File->Content;
  bool Exists = State.find(Path) != nullptr;
  forEachBelow(Path, [&](StringRef) { return !(Exists = true); });
  return Exists;
}

Hash TraceDigests::listingOf(StringRef Folder) {
  return Listings.get(Folder.str(), [&] {
    std::set<std::string> Names;
    forEachBelow(Folder, [&](StringRef Rest) {
      // With its slash, since a listing tells a folder from a file.
      Names.emplace(Rest.take_front(Rest.split('/').first.size() + 1));
      return true;
    });
    return hashOf(Strings(Names.begin(), Names.end()));
  });
}

std::vector<TraceDigest> TraceDigests::digests(const Program &Subject,
                                               TracedCode *Own,
                                               ArrayRef<size_t> Tests,
                                               ArrayRef<const Trace *> Traces,
                                               Walk::Mask ReadMessages) {
  std::vector<TraceDigest> Digests(Tests.size());
  if (Own)
    Digests =
        Own->digests(llvm::to_vector(llvm::map_range(
                         Tests, [&](size_t I) { return Own->Code.Tests[I]; })),
                     Traces, ReadMessages);
  std::map<StringRef, std::vector<size_t>> Users;
  for (auto [Position, Entry] : llvm::enumerate(Traces)) {
    const TestCase &Test = Subject.Tests[Tests[Position]];
    Hash Rest = combine(hashOf(Test.Name), Test.Invocation);
    for (const std::string &Path : Entry->Files)
      Rest = combine(Rest, combine(hashOf(Path), contentOf(Path)));
    for (const std::string &Path : Entry->Folders)
      Rest = combine(Rest, combine(listingOf(Path), hashOf(Path)));
    Digests[Position].add({Rest});
    for (const std::string &Path : Entry->Programs)
      Users[Path].push_back(Position);
  }
  for (const auto &[Path, Positions] : Users) {
    std::vector<TraceDigest> Parts(Positions.size());
    if (const Program *Used = State.find(Path); Used && !Used->isScript()) {
      std::lock_guard Lock(HelpersMutex);
      TracedCode &Code = helper(*Used);
      Parts =
          Code.digests(std::vector(Positions.size(), Code.Code.WholeProgram),
                       llvm::to_vector(llvm::map_range(
                           Positions, [&](size_t I) { return Traces[I]; })),
                       Walk::allIf(true));
    }
    for (auto [Position, Part] : llvm::zip(Positions, Parts))
      Digests[Position].add(Part);
  }
  return Digests;
}

std::vector<bool> TraceDigests::freshTests(const Program &Subject,
                                           const TraceMap &Map) {
  std::vector<bool> IsFresh(Subject.Tests.size());
  std::vector<size_t> Tests;
  std::vector<const Trace *> Traces;
  for (auto [Position, Test] : llvm::enumerate(Subject.Tests))
    if (const Trace *Entry = Map.find(Subject, Test)) {
      Tests.push_back(Position);
      Traces.push_back(Entry);
    }
  std::unique_ptr<View> Own =
      Tests.empty() || Subject.isScript() ? nullptr : viewOfTests(Subject);
  for (size_t Done = 0; Done < Tests.size(); Done += Walk::Width)
    for (auto [Position, Digest] : llvm::enumerate(
             digests(Subject, Own ? &Own->Traced : nullptr,
                     Walk::batch(Tests, Done), Walk::batch(Traces, Done))))
      IsFresh[Tests[Done + Position]] =
          Digest.Portable == Traces[Done + Position]->Digest;
  return IsFresh;
}

} // namespace tia
