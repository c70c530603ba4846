#include "selector/snapshot/SnapshotCodec.h"
#include "indexer/record/Fields.h"
#include "indexer/record/RecordCodec.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

static void fields(auto &Visit, Is<ForeignObject> auto &F) {
  Visit(F.Name, F.Content, F.Defines, F.Imports, F.Sections, F.HasInitializers,
        F.UnitsBefore);
}
static void fields(auto &Visit, Is<TestCase> auto &T) {
  Visit(T.Name, T.IsWholeEntry, T.Invocation);
}
static void fields(auto &Visit, Is<FileState> auto &F) {
  Visit(F.Path, F.Content, F.Origin);
}

namespace {

/// That of the first release.
constexpr uint32_t OldestSnapshotFormat = 2;

struct StoredResult {
  /// Format 2 has only the first two.
  enum class State : uint8_t { Passed, Pending, Flaky, Last = Flaky };

  TestId Test;
  State Was = State::Passed;
  uint64_t Microseconds = 0;
};

void fields(auto &Visit, Is<StoredResult> auto &R) {
  Visit(R.Test.Program, R.Test.Name, R.Was, R.Microseconds);
}

struct Summary {
  uint32_t HashVersion = CurrentHashVersion;
  std::vector<StoredResult> Results;
};
void fields(auto &Visit, Is<Summary> auto &S) {
  Visit(S.HashVersion, S.Results);
}

// Shared pointers are stored as positions.
struct StoredPass {
  Result Own;
  uint32_t Used = 0;
};
void fields(auto &Visit, Is<StoredPass> auto &P) { Visit(P.Own, P.Used); }

/// From format 3 on.
struct SummaryWithPasses {
  Summary Head;
  std::vector<Inputs> Used;
  std::vector<StoredPass> Passes;
};
void fields(auto &Visit, Is<SummaryWithPasses> auto &S) {
  Visit(S.Head, S.Used, S.Passes);
}

SummaryWithPasses withPasses(Summary Head, ArrayRef<Result> Passes) {
  SummaryWithPasses All{std::move(Head)};
  std::map<const Inputs *, uint32_t> Positions;
  for (const Result &Own : Passes) {
    auto [Known, IsNew] = Positions.emplace(Own.Used.get(), All.Used.size());
    if (IsNew)
      All.Used.push_back(*Own.Used);
    All.Passes.push_back({Own, Known->second});
  }
  return All;
}

std::vector<Result> passesOf(SummaryWithPasses All) {
  std::vector<std::shared_ptr<const Inputs>> Shared;
  Shared.reserve(All.Used.size());
  for (Inputs &Own : All.Used)
    Shared.push_back(std::make_shared<Inputs>(std::move(Own)));
  std::vector<Result> Passes;
  for (auto &[Own, Used] : All.Passes)
    if (Used < Shared.size())
      Passes.emplace_back(std::move(Own)).Used = Shared[Used];
  return Passes;
}

struct StoredBinary {
  Binary Own;
  std::vector<uint32_t> Units;
};
void fields(auto &Visit, Is<StoredBinary> auto &Stored) {
  auto &B = Stored.Own;
  Visit(B.Path, B.Kind, Stored.Units, B.Foreign, B.Linked.Source,
        B.Linked.Options, B.Linked.Roots, B.Linked.Wrapped, B.Exports,
        B.Unexplained, B.Content, B.OtherInputs, B.Problem);
}

struct StoredProgram {
  Program Own;
  std::vector<uint32_t> Binaries;
};
void fields(auto &Visit, Is<StoredProgram> auto &Stored) {
  auto &P = Stored.Own;
  Visit(P.Path, Stored.Binaries, P.Framework, P.IsUnderTest, P.Tests,
        P.Problem);
}

struct StoredBuild {
  std::vector<StoredBinary> Binaries;
  std::vector<StoredProgram> Programs;
  std::vector<FileState> Files;
  Strings BuildScripts;
};
void fields(auto &Visit, Is<StoredBuild> auto &B) {
  Visit(B.Binaries, B.Programs, B.Files, B.BuildScripts);
}

template <class T> class Numbering {
public:
  explicit Numbering(const std::vector<const T *> &All) {
    for (auto [Position, Item] : llvm::enumerate(All))
      Numbers[Item] = Position;
  }

  std::vector<uint32_t>
  of(const std::vector<std::shared_ptr<const T>> &Items) const {
    std::vector<uint32_t> Positions;
    Positions.reserve(Items.size());
    for (const auto &Item : Items)
      Positions.push_back(Numbers.at(Item.get()));
    return Positions;
  }

private:
  llvm::DenseMap<const T *, uint32_t> Numbers;
};

template <class T>
bool resolve(ArrayRef<uint32_t> Positions,
             const std::vector<std::shared_ptr<const T>> &All,
             std::vector<std::shared_ptr<const T>> &Items) {
  for (uint32_t Position : Positions) {
    if (Position >= All.size())
      return false;
    Items.push_back(All[Position]);
  }
  return true;
}

Error tooLarge() {
  return failure("it is larger than the limit of " +
                 Twine(MaxSnapshotSize >> 30) + " GiB");
}

template <class T>
Error decodePart(ArrayRef<Frame> Frames, size_t Position, StringRef Magic,
                 T &Part) {
  if (Position >= Frames.size())
    return failure(Frames.empty() ? "it is empty" : "it is truncated");
  const Frame &Packed = Frames[Position];
  if (Packed.Magic != Magic)
    return failure("it is not a snapshot");
  if (Packed.Version < OldestSnapshotFormat ||
      Packed.Version > SnapshotFormatVersion)
    return failure("it has format " + Twine(Packed.Version) +
                   ", and this tia reads up to format " +
                   Twine(SnapshotFormatVersion));
  auto Content = unpackFrame(Packed, MaxSnapshotPartSize);
  if (!Content)
    return Content.takeError();
  return fromBytes(*Content, Part) ? Error::success()
                                   : failure("it is damaged");
}

Error decodeBuild(ArrayRef<Frame> Frames, const BufferOwner &Owner,
                  Snapshot &State) {
  StoredBuild Build;
  if (Error Failed = decodePart(Frames, 1, "TIAB", Build))
    return Failed;
  Frames = Frames.drop_front(2);
  std::vector<std::shared_ptr<const Record>> Units(Frames.size());
  Strings Problems(Frames.size());
  inParallel(Frames.size(), [&](size_t I) {
    if (Expected<Record> Unit =
            decodeRecord(Frames[I], RecordParts::WithoutDeclarations, Owner))
      Units[I] = std::make_shared<Record>(std::move(*Unit));
    else
      Problems[I] = toString(Unit.takeError());
  });
  for (const std::string &Problem : Problems)
    if (!Problem.empty())
      return failure(Problem);

  std::vector<std::shared_ptr<const Binary>> Binaries;
  for (StoredBinary &Stored : Build.Binaries) {
    if (!resolve(Stored.Units, Units, Stored.Own.Units))
      return failure("it is truncated");
    Binaries.push_back(std::make_shared<Binary>(std::move(Stored.Own)));
  }
  for (StoredProgram &Stored : Build.Programs) {
    if (!resolve(Stored.Binaries, Binaries, Stored.Own.Binaries))
      return failure("it is damaged");
    State.Programs.push_back(std::move(Stored.Own));
  }
  State.Files = std::move(Build.Files);
  State.BuildScripts = std::move(Build.BuildScripts);
  auto ByPath = [](const auto &A, const auto &B) { return A.Path < B.Path; };
  if (!llvm::is_sorted(State.Programs, ByPath) ||
      !llvm::is_sorted(State.Files, ByPath))
    return failure("it is damaged");
  return Error::success();
}

} // namespace

Expected<std::string> encodeSnapshot(const Snapshot &State) {
  Summary Head;
  for (const auto &[Test, Result] : State.Results)
    Head.Results.push_back({Test,
                            Result.IsFlaky     ? StoredResult::State::Flaky
                            : Result.IsPending ? StoredResult::State::Pending
                                               : StoredResult::State::Passed,
                            Result.Microseconds});
  StoredBuild Build{{}, {}, State.Files, State.BuildScripts};
  std::vector<const Binary *> All = binariesOf(State);
  Numbering<Binary> Binaries(All);
  std::vector<const Record *> Recorded = unitsOf(State);
  Numbering<Record> Units(Recorded);
  for (const Program &P : State.Programs)
    Build.Programs.push_back({P, Binaries.of(P.Binaries)});
  for (const Binary *B : All)
    Build.Binaries.push_back({*B, Units.of(B->Units)});

  std::string Bytes;
  for (const auto &[Magic, Content] :
       {std::pair("TIAS", toBytes(withPasses(std::move(Head), State.Passes))),
        std::pair("TIAB", toBytes(Build))}) {
    if (Content.size() > MaxSnapshotPartSize)
      return tooLarge();
    Bytes += packFrame(Magic, SnapshotFormatVersion, Content);
  }
  Strings Records(Recorded.size());
  inParallel(Recorded.size(), [&](size_t I) {
    Records[I] =
        llvm::expectedToOptional(
            encodeRecord(*Recorded[I], RecordParts::WithoutDeclarations))
            .value_or("");
  });
  size_t Size = Bytes.size();
  for (const std::string &Packed : Records)
    Size += Packed.size();
  if (Size > MaxSnapshotSize || llvm::is_contained(Records, ""))
    return tooLarge();
  Bytes.reserve(Size);
  for (std::string &Packed : Records)
    Bytes += std::exchange(Packed, {});
  return Bytes;
}

Expected<Snapshot> decodeSnapshot(StringRef Bytes, const BufferOwner &Owner,
                                  const SnapshotReading &How) {
  Expected<std::vector<Frame>> Frames = splitFrames(Bytes);
  if (!Frames)
    return Frames.takeError();
  uint64_t Size = 0;
  for (const Frame &Packed : *Frames)
    Size += Packed.ContentSize;
  if (Size > MaxSnapshotSize)
    return tooLarge();

  Snapshot State;
  State.PredatesResults = !Frames->empty() && Frames->front().Version < 3;
  SummaryWithPasses All;
  const Summary &Head = All.Head;
  if (Error Failed = State.PredatesResults
                         ? decodePart(*Frames, 0, "TIAS", All.Head)
                         : decodePart(*Frames, 0, "TIAS", All))
    return Failed;
  for (const StoredResult &Stored : Head.Results)
    State.Results[Stored.Test] = {Stored.Was != StoredResult::State::Passed,
                                  Stored.Microseconds,
                                  Stored.Was == StoredResult::State::Flaky};
  if (!isUsableHashVersion(Head.HashVersion))
    State.Problem = ("it has hash version " + Twine(Head.HashVersion) +
                     ", and this tia uses " + Twine(CurrentHashVersion))
                        .str();
  else if (How.OnlyResults)
    return State;
  else if (Error Failed = decodeBuild(*Frames, Owner, State))
    return Failed;
  else
    State.Passes = passesOf(std::move(All));
  return State;
}

Error saveSnapshot(const Snapshot &State, StringRef Path) {
  Expected<std::string> Bytes = encodeSnapshot(State);
  if (!Bytes)
    return failure("cannot write " + Path + ": " + toString(Bytes.takeError()) +
                   ". Name fewer programs.");
  return writeAtomically(Path, *Bytes);
}

Expected<Snapshot> loadSnapshot(StringRef Path, const SnapshotReading &How) {
  std::optional<FileStatus> Status = statusOf(Path);
  if (!Status)
    return failure("it does not exist");
  // Reading a device such as /dev/zero would never end.
  if (!Status->IsRegular)
    return failure("it is not a regular file");
  Expected<Buffer> File = readFile(Path);
  if (!File)
    return File.takeError();
  if ((*File)->getBufferSize() > MaxSnapshotSize)
    return tooLarge();
  std::shared_ptr<const llvm::MemoryBuffer> Owner = std::move(*File);
  Expected<Snapshot> State = decodeSnapshot(Owner->getBuffer(), Owner, How);
  // Some records keep the file mapped, but few are ever opened.
  releasePages(*Owner);
  return State;
}

} // namespace tia
