#include "selector/run/UsedInputs.h"
#include "indexer/platform/Commands.h"
#include "indexer/platform/Loader.h"
#include "selector/snapshot/FileClasses.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace tia {

namespace {

class InputFinder {
public:
  InputFinder(Observed All, const Observed &Earlier, const Program &Owner,
              const Entry &Via, const Snapshot &Current, const Workspace &Paths,
              InputStates &States, int64_t Surveyed)
      : Seen(std::move(All)), Earlier(Earlier), Owner(Owner), Current(Current),
        Paths(Paths), States(States), Surveyed(Surveyed),
        IsEmulated(Via.Wrapped.IsEmulated) {
    for (const std::string &Word :
         Owner.EntryWords[&Via - Owner.Entries.data()])
      Named.addNamesIn(Word);
    for (const std::string &Path : Seen.Started)
      if (const Program *Started = Current.find(Paths.portable(Path)))
        for (const auto &B : Started->Binaries)
          Linked.try_emplace(B->Path, B.get());
    // Bazel fails a test that leaves this file, whatever its exit status.
    if (auto Mark = Via.Run.Environment.find("TEST_PREMATURE_EXIT_FILE");
        Mark != Via.Run.Environment.end() &&
        isRegularFile(Mark->second.value_or("")))
      Found.push_back({{Aspect::Existence,
                        Paths.portable(Mark->second.value_or("")),
                        {},
                        Input::Unstable}});
    if (IsEmulated)
      undoEmulation();
  }

  std::vector<UsedInput> run() && {
    for (const auto &[Path, Use] : Seen.Paths) {
      StringRef Folder = llvm::sys::path::parent_path(Path);
      if (Seen.isOutput(Folder) || isOnWayToCheckout(Path) ||
          isSonameOfLinked(Path))
        continue;
      if (Use.State == PathState::Output || (Use.IsWritten && !Use.isInput()))
        addOutput(Path, Use);
      else if (Use.State == PathState::Present)
        addPresent(Path, Use);
      // The libraries that the loader finds count, and not where it looks.
      else if (!Use.IsLoaders || !Paths.portable(Path).starts_with('/'))
        add(Aspect::Existence, Path, InputStates::Absent);
    }
    for (const auto &[Folder, Names] : Seen.Listed)
      if (!Seen.isOutput(Folder))
        addListing(Folder, Names);
    if (looksBeside(Paths.Top) ||
        (!pathBelow(Paths.Top, Paths.BuildDirectory) &&
         looksBeside(Paths.BuildDirectory))) {
      Input Place{Aspect::Existence, PlaceInput.str()};
      Place.State = States.stateOf(Place);
      Found.push_back({std::move(Place)});
    }
    return std::move(Found);
  }

private:
  /// `realpath` looks at each folder above the checkout, whichever those are.
  bool isOnWayToCheckout(const std::string &Path) const {
    StringRef Rest = pathBelow(Path, Paths.Top).value_or("");
    return !Rest.empty() &&
           Seen.Paths.contains(joinPath(Path, Rest.split('/').first));
  }

  /// The link through which the loader, and nobody else, has found a library.
  /// Fingerprints follow it too, and its text changes with each release.
  bool isSonameOfLinked(const std::string &Path) const {
    if (withoutVersion(Path) == Path)
      return false;
    std::string Real = realPath(Path);
    const Binary *Library = Linked.lookup(Paths.portable(Real));
    auto Use = Seen.Paths.find(Real);
    return Library && Real.starts_with(Path + ".") && Use != Seen.Paths.end() &&
           Use->second.IsLoaders &&
           llvm::any_of(Library->Linked.Options, [&](StringRef Option) {
             return Option.ends_with(llvm::sys::path::filename(Path));
           });
  }

  /// As through `../data`, or by searching the folders above Tree.
  bool looksBeside(StringRef Tree) const {
    StringRef Reached = Tree;
    for (auto Known = Seen.Paths.find(Tree.str());
         Reached.size() > 1 && Known != Seen.Paths.end() &&
         Known->second.IsLeft;
         Known = Seen.Paths.find(Reached.str()))
      Reached = llvm::sys::path::parent_path(Reached);
    return llvm::any_of(Found, [&](const UsedInput &Each) {
      StringRef Path = Each.Own.Name,
                Folder = llvm::sys::path::parent_path(Path);
      return Path.starts_with("/") &&
             (pathBelow(Path, Tree)
                  ? Each.Own.Kind == Aspect::Listing && Path.size() > 1
                  : pathBelow(Reached, Path) ||
                        (Folder.size() > 1 && pathBelow(Folder, Tree)));
    });
  }

  /// To the kernel, what qemu or valgrind loads is data that they read.
  void undoEmulation() {
    NamedFiles Literals;
    for (const auto &B : Owner.Binaries) {
      Linked.try_emplace(B->Path, B.get());
      for (const auto &Unit : B->Units)
        addLiteralNames(*Unit, Literals);
    }
    for (auto &[Path, Use] : Seen.Paths)
      if (std::string Portable = Paths.portable(Path);
          Use.IsRead && Linked.contains(Portable)) {
        Use.IsLoaded = true;
        // `libz.so` is a link to `libz.so.1.3`.
        StringRef Name = llvm::sys::path::filename(Path);
        Use.IsRead = Literals.contains(Name) ||
                     Literals.contains(Name.rtrim(".0123456789"));
      }
    // So a second start of the program would not show.
    Seen.Restarted.insert(Paths.absolute(Owner.Path));
  }

  void add(Input Own, StringRef Path) {
    if (States.isIgnored(Own.Name))
      return;
    Concerned For = Own.Kind != Aspect::Code ? Concerned::Readers
                    : Own.Name == Owner.Path ? Concerned::OnlyStarters
                                             : Concerned::Starters;
    // Nothing shows whether an emulated program has read a library or loaded
    // it.
    bool MayBeLoaded = IsEmulated && !Linked.contains(Own.Name) &&
                       (Current.find(Own.Name) || isCompiledFile(Own.Name));
    if (MayBeLoaded || Own.Name.starts_with('/') ||
        Earlier.Paths.contains(Path.str()) ||
        (Own.Name != Owner.Path &&
         Named.contains(llvm::sys::path::filename(Path))))
      For = Concerned::All;
    Found.push_back({std::move(Own), For});
  }

  void add(Aspect Kind, StringRef Path,
           std::optional<Hash> State = std::nullopt) {
    Input Own{Kind, Paths.portable(Path)};
    if (!States.isIgnored(Own.Name))
      Own.State = State ? *State : States.stateOf(Own);
    add(std::move(Own), Path);
  }

  void addOutput(const std::string &Path, const PathUse &Use) {
    add(Aspect::Existence, llvm::sys::path::parent_path(Path));
    std::string Portable = Paths.portable(Path);
    if (startsWithAny(Portable, {"/", BuildPrefix}))
      return;
    // Among the sources, a new file can get in the way of a lock or a scratch
    // folder. And one that was opened to append, but has not grown, is data.
    std::optional<FileStatus> Status = statusOf(Path);
    if (!Status)
      add(Aspect::Existence, Path, InputStates::Absent);
    else if (Use.State == PathState::Present &&
             Status->Modified == int64_t(Use.Modified))
      add(Aspect::Content, Path);
  }

  void addPresent(const std::string &Path, const PathUse &Use) {
    std::string Portable = Paths.portable(Path);
    const Program *Built = Current.find(Portable);
    if (Built && Built->isScript())
      Built = nullptr;
    // The state is that of now, so it must be that of then.
    std::optional<FileStatus> Status = statusOf(Path);
    bool IsStable = Use.Modified
                        ? Status && Status->Modified == int64_t(Use.Modified)
                        : States.stateOf({Aspect::Existence, Portable}) !=
                              InputStates::Absent;
    auto Add = [&](Aspect Kind) {
      add(Kind, Path, IsStable ? std::nullopt : std::optional(Input::Unstable));
    };

    if (Use.IsRead)
      Add(Aspect::Content);
    if (Use.IsLoaded && Built &&
        (Built == &Owner
             ? Seen.Restarted.contains(Path) || Earlier.Started.contains(Path)
             : Seen.Started.contains(Path) || !Linked.contains(Portable))) {
      IsStable &= llvm::all_of(Built->Binaries, [&](const auto &B) {
        return statusOf(Paths.absolute(B->Path))
                   .value_or(FileStatus())
                   .Touched < Surveyed;
      });
      Add(Aspect::Code);
    } else if (Use.IsLoaded && !Linked.contains(Portable)) {
      Add(Aspect::Content);
    } else if (!Use.isInput()) {
      // Make, Python and git take a file for unchanged by its time, which is no
      // part of a result. A binary's size changes with each build.
      Add(Built || !Use.Modified      ? Aspect::Existence
          : Portable.starts_with('/') ? Aspect::Status
                                      : Aspect::Content);
    }
  }

  void addListing(const std::string &Folder, const Strings &Names) {
    Input Own{Aspect::Listing, Paths.portable(Folder)};
    std::string Start = joinPath(Folder, "x");
    Start.pop_back();
    for (auto It = Seen.Paths.lower_bound(Start);
         It != Seen.Paths.end() && It->first.starts_with(Start); ++It)
      if (StringRef Name = StringRef(It->first).substr(Start.size());
          It->second.State == PathState::Output && !Name.contains('/'))
        Own.Unlisted.push_back(Name.str());
    Own.State = States.listingState(Own, Names);
    add(std::move(Own), Folder);
  }

  Observed Seen;
  const Observed &Earlier;
  const Program &Owner;
  const Snapshot &Current;
  const Workspace &Paths;
  InputStates &States;
  const int64_t Surveyed;
  const bool IsEmulated;
  /// What the entry's command and environment name.
  NamedFiles Named;
  /// The binaries that the fingerprints of the started programs cover.
  llvm::StringMap<const Binary *> Linked;
  std::vector<UsedInput> Found;
};

} // namespace

std::vector<UsedInput> usedInputs(const Observed &Seen, const Observed &Earlier,
                                  const Program &Owner, const Entry &Via,
                                  const Snapshot &Current,
                                  const Workspace &Paths, InputStates &States,
                                  int64_t Surveyed) {
  Observed All = Earlier;
  All.add({Seen.Paths, Seen.Listed, Seen.Started, Seen.Restarted});
  return InputFinder(std::move(All), Earlier, Owner, Via, Current, Paths,
                     States, Surveyed)
      .run();
}

} // namespace tia
