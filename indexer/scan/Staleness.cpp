// Neither content nor time is proof alone. A record's hash of a file is old
// after a compiler cache hit on an edited comment, and a file's time is new
// after switching branches and back. So a recorded file is stale when both
// say so, and the build tool is asked about everything else.
#include "indexer/scan/Staleness.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include <future>

namespace tia {
namespace {

class Check {
public:
  Check(BuildRules &Rules, Workspace &Paths, Cache &Memos)
      : Rules(Rules), Paths(Paths), Memos(Memos) {}

  std::optional<Staleness> run(ArrayRef<const BuiltBinary *> Binaries,
                               llvm::function_ref<void()> Meanwhile) {
    Strings Targets;
    std::optional<Staleness> Doubt;
    for (const BuiltBinary *Built : Binaries) {
      if (std::optional<std::string> Reason = compareInputs(*Built))
        return Staleness{*Reason};
      // Configuring often writes a link's script anew, and few builds then link
      // again. The build tool tells of those that do.
      if (!Built->UnlinkedScript.empty())
        Doubt = {show(Built->UnlinkedScript) + " is newer than " +
                     show(Built->Path),
                 false,
                 "Delete the latter and build again. To keep this from coming "
                 "back, make the script a dependency of that link."};
      Targets.push_back(Built->Path);
    }
    if (std::optional<FileStatus> Generated = statusOf(Rules.Manifest))
      for (const std::string &Script : Rules.Scripts)
        if (!isBuildProduct(Script) && modified(Script) > Generated->Modified)
          return Staleness{show(Script) + " has changed since the last build"};

    auto Steps =
        std::async(std::launch::async, [&] { return Rules.outdated(Targets); });
    Meanwhile();
    for (const Outdated &Step : Steps.get()) {
      if (Step.LacksInput)
        Doubt = {show(Step.Output) + " is made from " + show(Step.Input) +
                     ", which does not exist",
                 false, "Build again."};
      if (Step.LacksInput || wasOnlyTouched(Step))
        continue;
      Staleness Found{Step.Input.empty()
                          ? show(Step.Output) + " is yet to be built"
                          : show(Step.Input) + " is newer than " +
                                show(Step.Output),
                      Step.IsCertain};
      if (Found.IsCertain)
        return Found;
      Doubt = Found;
    }
    if (Rules.HasFailed && !Targets.empty())
      return Staleness{"Ninja gives no answer about it", false,
                       "Run `ninja -n` in the build directory to see why."};
    return Doubt;
  }

private:
  struct Source {
    std::optional<FileStatus> Status;
    Hash Content = 0;
    bool IsAsRecorded = true;
  };

  std::optional<std::string> compareInputs(const BuiltBinary &Built) {
    auto Since = [&](StringRef File, StringRef What) {
      return (show(File) + " " + What + " since " + show(Built.Path) +
              " was built")
          .str();
    };
    int64_t Linked = modified(Built.Path);
    for (auto [Unit, Origin] :
         llvm::zip(Built.Content->Units, Built.UnitOrigins)) {
      for (const SourceFile &File : Unit->Files) {
        Source &Now = source(File.Path);
        if (Now.Status && Now.Content == File.Content)
          continue;
        Now.IsAsRecorded = false;
        // A prebuilt library's sources need not be on this machine.
        if (!Now.Status && isOurs(Origin) && !File.Path.starts_with('/'))
          return Since(Paths.absolute(File.Path), "was deleted");
        if (Now.Status &&
            Now.Status->Touched > std::min(Linked, modified(Origin)))
          return Since(Paths.absolute(File.Path), "has changed") +
                 // As after `cp -p`, or CMake's file(COPY).
                 (Now.Status->Modified < modified(Origin)
                      ? ". Its date is older, so a build tool will not notice "
                        "until you touch it"
                      : "");
      }
    }
    // A stand-in is made from today's text, so only time can tell, where no
    // build tool does.
    for (const StandIn *Unit : Built.StoodIn)
      for (const std::string &File :
           Rules.Tool.empty() ? Unit->inputs() : Strings())
        if (modified(File) > modified(Unit->Step.Object))
          return show(File) + " is newer than " + show(Unit->Step.Object);
    if (!Built.UnlinkedObject.empty())
      return Since(Built.UnlinkedObject, "has changed");
    // Build tools do not watch what `-lfoo` finds.
    for (const std::string &Input : Built.ForeignInputs)
      if (modified(Input) > Linked)
        return Since(Input, "has changed") +
               ". A build tool may not notice until you delete the latter";
    return std::nullopt;
  }

  /// The build tool names the newest input only. For an object with a record,
  /// compareInputs has looked at all the others.
  bool wasOnlyTouched(const Outdated &Step) {
    auto Known = Sources.find(Paths.portable(Step.Input));
    if (Step.Input.empty() || Known == Sources.end() ||
        !Known->second.IsAsRecorded)
      return false;
    std::optional<InputFile> Object = llvm::expectedToOptional(
        readInputFile(Step.Output, DebugInformation::Hash));
    return Object && Object->Kind == InputKind::Object &&
           Object->Members.front().HasRecords;
  }

  Source &source(StringRef Portable) {
    auto [Known, IsNew] = Sources.try_emplace(Portable);
    if (IsNew) {
      std::string Path = Paths.absolute(Portable);
      Source &Now = Known->second;
      Now.Status = statusOf(Path);
      Now.Content = Memos.hashOfFile(Path, Now.Status);
    }
    return Known->second;
  }

  bool isOurs(StringRef Path) const {
    return pathBelow(Paths.BuildDirectory, Path) ||
           Rules.Outputs.contains(Path);
  }

  /// CMake lists files of its own among the scripts.
  bool isBuildProduct(StringRef Script) const {
    return Script.contains("/CMakeFiles/") ||
           Script.ends_with("CMakeCache.txt") ||
           StringRef(Paths.portable(Script)).starts_with(BuildPrefix);
  }

  std::string show(StringRef Path) const {
    return Paths.display(Paths.portable(Path));
  }

  BuildRules &Rules;
  Workspace &Paths;
  Cache &Memos;
  llvm::StringMap<Source> Sources;
};

} // namespace

std::optional<Staleness> findStaleness(ArrayRef<const BuiltBinary *> Binaries,
                                       BuildRules &Rules, Workspace &Paths,
                                       Cache &Memos,
                                       llvm::function_ref<void()> Meanwhile) {
  return Check(Rules, Paths, Memos).run(Binaries, Meanwhile);
}

} // namespace tia
