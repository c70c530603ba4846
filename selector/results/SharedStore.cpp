#include "selector/results/SharedStore.h"
#include "indexer/record/Frame.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "support/Process.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <random>
#include <thread>

namespace tia {

constexpr llvm::StringLiteral SharedMagic = "TIAE";
constexpr size_t LargestSharedContent = 4 * LargestStoreEntry;

std::string storeKey(StringRef Kind, Digest Id) {
  return llvm::formatv("tia{0}-{1}-{2}", SharedFormatVersion, Kind, Id.hex());
}

void SharedStore::note(StoreProblem::Kind What, const Twine &Cause) {
  if (What > Problem.What)
    Problem = {What, Cause.str()};
}

bool SharedStore::carryOut(Transfer &Job) {
  StoreProblem::Kind Kind =
      Job.Writes ? StoreProblem::Unwritable : StoreProblem::Unreadable;
  if (Problem.What >= Kind)
    return false;
  auto Start = std::chrono::steady_clock::now();
  Error Failed = [&]() -> Error {
    auto Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    std::string File = (*Scratch)->Path + "/transfer";
    if (Error Failed = appendToFile(File, toBytes(Job)))
      return Failed;
    Login Secrets{Address.Query, Address.User, Address.Password, Address.Token};
    constexpr double Least = 0.001;
    Expected<Outcome> Exit = runProcess(
        {{Helper, File},
         "",
         {{"TIA_REMOTE_LOGIN", llvm::toHex(toBytes(Secrets))}}},
        {std::max(Address.TimeoutSeconds - Spent.count(), Least), true});
    if (!Exit)
      return Exit.takeError();
    if (Exit->TimedOut)
      return failure(llvm::formatv(
          "it took more than {0} s; TIA_REMOTE_TIMEOUT sets that limit",
          Address.TimeoutSeconds));
    if (!fromBytes(Exit->Output, Job))
      return failure(Helper + " " + Exit->describe());
    return Job.Problem.empty() ? Error::success() : failure(Job.Problem);
  }();
  Spent += std::chrono::steady_clock::now() - Start;
  if (!Failed)
    return true;
  note(Kind, toString(std::move(Failed)));
  return false;
}

static void unpackEntry(StoreEntry &Own) {
  if (Own.Is != StoreEntry::Present)
    return;
  std::string Packed = std::exchange(Own.Bytes, "");
  Own.Is = StoreEntry::Damaged;
  auto Frames = llvm::expectedToOptional(splitFrames(Packed));
  if (!Frames || Frames->size() != 1 || Frames->front().Magic != SharedMagic ||
      Frames->front().Version != SharedFormatVersion)
    return;
  auto Content = llvm::expectedToOptional(
      unpackFrame(Frames->front(), LargestSharedContent));
  if (Content && Content->starts_with(Own.Key))
    Own = {Own.Key, Content->substr(Own.Key.size()).str(), StoreEntry::Present};
}

std::optional<std::vector<StoreEntry>> SharedStore::get(const Strings &Keys) {
  Transfer Job{Address.Scheme, Address.Place};
  for (const std::string &Key : Keys)
    Job.Entries.push_back({Key});
  if (!Keys.empty() && !carryOut(Job))
    return std::nullopt;
  inParallel(Keys.size(), [&](size_t I) { unpackEntry(Job.Entries[I]); });
  for (const StoreEntry &Own : Job.Entries)
    if (Own.Is == StoreEntry::Damaged)
      note(StoreProblem::Damaged, Own.Key);
  return std::move(Job.Entries);
}

bool SharedStore::put(std::vector<StoreEntry> Entries) {
  for (StoreEntry &Own : Entries) {
    size_t Size = Own.Key.size() + Own.Bytes.size();
    Own.Bytes =
        packFrame(SharedMagic, SharedFormatVersion, Own.Key + Own.Bytes);
    if (Size > LargestSharedContent || Own.Bytes.size() > LargestStoreEntry)
      note(StoreProblem::Unwritable,
           "an entry would be too large: " +
               toString(overLimit(LargestStoreEntry)));
  }
  Transfer Job{Address.Scheme, Address.Place, true, std::move(Entries)};
  return canWrite() && carryOut(Job);
}

void SharedStore::amend(const Strings &Keys, Amendment Change, Care How) {
  std::random_device Dice;
  constexpr int MostRounds = 10;
  for (int Round = 0; Round < MostRounds && canWrite(); ++Round) {
    Seconds Before = Spent;
    std::optional<std::vector<StoreEntry>> Old = get(Keys);
    std::vector<StoreEntry> New = Old ? Change(*Old) : decltype(New)();
    if (New.empty() || !put(std::move(New)))
      return;
    // Chance keeps writers that have collided from doing so again.
    Seconds Took = Spent - Before, Pause = How == Care::Patient
                                               ? 2 * Took + Seconds(0.25)
                                           : Round > 0 ? Took
                                                       : Seconds();
    std::this_thread::sleep_for(
        std::min(Pause, Seconds(1)) *
        std::uniform_real_distribution<double>(1, 2)(Dice));
  }
}

/// This is Fischer's protocol. Whoever found no entry has written within the
/// pause, so what is there after the pause stays.
std::optional<std::string> SharedStore::agree(const std::string &Key,
                                              StringRef Proposal) {
  constexpr Seconds Pause(2);
  auto Start = std::chrono::steady_clock::now();
  std::optional<std::vector<StoreEntry>> Found = get({Key});
  if (!Found || (Found->front().Is == StoreEntry::Absent &&
                 (!put({{Key, Proposal.str()}}) ||
                  std::chrono::steady_clock::now() - Start > Pause)))
    return std::nullopt;
  std::this_thread::sleep_for(Pause);
  Found = get({Key});
  if (!Found || Found->front().Is != StoreEntry::Present)
    return std::nullopt;
  return std::move(Found->front().Bytes);
}

bool SharedStore::isLive() const {
  if (Address.Scheme != "file" ||
      llvm::none_of(ArrayRef<const char *>{"GITHUB_ACTIONS", "GITLAB_CI",
                                           "TF_BUILD", "CIRCLECI", "BUILDKITE",
                                           "JENKINS_URL", "TRAVIS"},
                    [](const char *Name) { return std::getenv(Name); }))
    return true;
  StringRef Folder = Address.Place;
  while (!Folder.empty() && !statusOf(Folder))
    Folder = llvm::sys::path::parent_path(Folder);
  return !llvm::sys::fs::is_local(Folder);
}

} // namespace tia
