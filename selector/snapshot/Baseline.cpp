// Each run adds a snapshot to `.tia/runs/`, named by its time, and removes
// those that it makes redundant. No file is ever rewritten, so two runs at
// once, or one that is killed, cannot damage anything.
#include "selector/snapshot/Baseline.h"
#include "selector/snapshot/SnapshotCodec.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include <chrono>
#include <cstdio>

namespace tia {

namespace fs = llvm::sys::fs;

static std::string runsFolder(StringRef BuildDirectory) {
  return (BuildDirectory + "/.tia/runs").str();
}

/// Newest first.
static Strings savedRuns(StringRef BuildDirectory) {
  Strings Files;
  std::error_code Code;
  for (fs::directory_iterator It(runsFolder(BuildDirectory), Code), End;
       It != End && !Code; It.increment(Code))
    if (It->path().ends_with(".tia"))
      Files.push_back(It->path());
  llvm::sort(Files, std::greater<>());
  return Files;
}

Baseline lastRunBaseline(StringRef BuildDirectory, const SnapshotReading &How) {
  Baseline Result{.Name = "the last run", .IsLastRun = true};
  std::string Unusable;
  for (const std::string &File : savedRuns(BuildDirectory)) {
    Expected<Snapshot> State = loadSnapshot(File, How);
    if (State)
      Result.Results.insert(State->Results.begin(), State->Results.end());
    Unusable = State ? State->Problem : toString(State.takeError());
    // An older run would not know what failed in this one.
    if (!Unusable.empty())
      break;
    Result.States.push_back(std::move(*State));
  }
  Result.IsAbsent = Result.States.empty() && Unusable.empty();
  if (Result.States.empty())
    Result.Problem =
        Result.IsAbsent
            ? "there is no baseline yet. `tia run` leaves one; in CI, pass "
              "--snapshot."
            : "the last run cannot be used: " + Unusable +
                  ". The next `tia run` replaces it.";
  return Result;
}

Baseline snapshotBaseline(StringRef Path, const SnapshotReading &How) {
  Baseline Result{Path.str()};
  Expected<Snapshot> State = loadSnapshot(Path, How);
  if (State)
    Result.Results = State->Results;
  std::string Unusable = State ? State->Problem : toString(State.takeError());
  if (Unusable.empty())
    Result.States.push_back(std::move(*State));
  else
    Result.Problem = "the snapshot " + Result.Name +
                     " cannot be used: " + Unusable +
                     ". Take a new one with `tia snapshot`.";

  return Result;
}

void addLastRunResults(Baseline &Base, StringRef BuildDirectory) {
  for (const auto &[Test, Local] :
       lastRunBaseline(BuildDirectory, {.OnlyResults = true}).Results) {
    PastResult &Merged = Base.Results.try_emplace(Test, Local).first->second;
    Merged.IsPending |= Local.IsPending;
    Merged.IsFlaky |= Local.IsFlaky;
  }
}

Error saveRun(const Snapshot &State, StringRef BuildDirectory) {
  std::string Folder = runsFolder(BuildDirectory);
  if (std::error_code Code = fs::create_directories(Folder))
    return failure("cannot create " + Folder + ": " + Code.message() + ".");
  Strings Older = savedRuns(BuildDirectory);

  // It must sort first even if the clock was set back.
  uint64_t Time = std::chrono::system_clock::now().time_since_epoch().count();
  uint64_t Newest = 0;
  if (!Older.empty() &&
      !StringRef(Older[0]).rsplit('/').second.drop_back(4).getAsInteger(16,
                                                                        Newest))
    Time = std::max(Time, Newest + 1);
  if (Error Failed = saveSnapshot(
          State, Folder + "/" + llvm::utohexstr(Time, true, 16) + ".tia"))
    return Failed;

  // A program that the build no longer has needs no baseline.
  llvm::StringSet<> Uncovered;
  for (const Program &P : State.Programs)
    if (!P.IsUnderTest && P.Binaries.front()->Kind == BinaryKind::Executable)
      Uncovered.insert(P.Path);
  bool CanUse = true;
  for (const std::string &File : Older) {
    bool IsNeeded = false;
    if (CanUse && !Uncovered.empty()) {
      std::optional<Snapshot> Old =
          llvm::expectedToOptional(loadSnapshot(File));
      CanUse = Old && Old->Problem.empty();
      if (Old)
        for (const Program &P : Old->Programs)
          IsNeeded |= P.IsUnderTest && Uncovered.erase(P.Path);
    }
    if (!IsNeeded)
      std::remove(File.c_str());
  }
  return Error::success();
}

} // namespace tia
