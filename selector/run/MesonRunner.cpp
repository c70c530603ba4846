// `meson test` gets the chosen entries by name, and the launcher as --wrapper.
// Its verdicts come from its JSON log, which it also writes when interrupted.
#include "indexer/platform/ShellText.h"
#include "indexer/systems/Meson.h"
#include "selector/run/Launch.h"
#include "selector/run/Runners.h"
#include "selector/run/Transcript.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace tia {

namespace {

/// Meson refuses --wrapper if the test setup has one too. So this is `meson
/// test` with its first three arguments in front of each command.
constexpr llvm::StringLiteral MesonTestWithLauncher = R"python(
import sys
from mesonbuild import mtest

launcher, own = sys.argv[1:4], mtest.SingleTestRunner._get_cmd
mtest.SingleTestRunner._get_cmd = lambda test: own(test) and launcher + own(test)
sys.exit(mtest.run_with_args(sys.argv[4:]))
)python";

/// The entries of one start of Meson, whose options hold for all of them.
struct MesonBatch {
  bool HasWrapper = false;
  Strings Arguments;
  /// As in EntryStart.
  unsigned Processes = 1;
  /// Positions in Starts.
  std::vector<size_t> Members;
  /// The launcher knows an entry only by its command and folder.
  llvm::StringSet<> Keys;
};

Strings spelledByMeson(const Entry &Via) {
  Strings Words = Via.Run.line();
  if (Via.has(SetupProgram))
    Words[0] = Via.property(SetupProgram).front();
  return Words;
}

std::string launcherKey(const Entry &Via) {
  return jobKey(realPath(Via.Run.Directory), spelledByMeson(Via));
}

std::vector<MesonBatch> mesonBatches(ArrayRef<EntryStart> Starts) {
  std::vector<MesonBatch> Batches;
  for (auto [Index, Start] : llvm::enumerate(Starts)) {
    const Entry &Via = *Start.Via;
    std::string Key = launcherKey(Via);
    unsigned Processes = Start.Processes;
    auto Fit = llvm::find_if(Batches, [&](const MesonBatch &B) {
      return B.HasWrapper == Via.TakesLauncher &&
             B.Arguments == Via.Arguments && B.Processes == Processes &&
             !(B.HasWrapper && B.Keys.contains(Key));
    });
    MesonBatch &Own = Fit != Batches.end()
                          ? *Fit
                          : Batches.emplace_back(MesonBatch{
                                Via.TakesLauncher, Via.Arguments, Processes});
    Own.Members.push_back(Index);
    Own.Keys.insert(Key);
  }
  return Batches;
}

/// As Python's shlex reads them.
std::string forShlex(const Strings &Words) {
  return llvm::join(llvm::map_range(Words, inSingleQuotes), " ");
}

/// The log has a name with its suites in front, and a command with its wrapper.
bool isRunOf(const Entry &Via, StringRef Name, const Strings &Command) {
  Strings Line = spelledByMeson(Via);
  ArrayRef<std::string> Own = ArrayRef(Line).drop_back(Via.Arguments.size());
  if (Own.back().starts_with("--gtest_output="))
    Own = Own.drop_back();
  return Name.consume_back(Via.Name) &&
         (Name.empty() || Name.ends_with(" / ") || Name.ends_with(":")) &&
         !std::ranges::search(Command, Own).empty();
}

EntryEnd mesonVerdict(const llvm::json::Object &Run) {
  StringRef Word = Run.getString("result").value_or("");
  EntryEnd End{Verdict::Failed, Word == "TIMEOUT",
               ("Meson says \"" + Word + "\"").str(),
               static_cast<uint64_t>(
                   std::max(Run.getNumber("duration").value_or(0), 0.0) * 1e6)};
  if (Word == "OK" || Word == "EXPECTEDFAIL")
    End.Outcome = Verdict::Passed;
  else if (Word == "SKIP" || Word == "IGNORED")
    End.Outcome = Verdict::Skipped;
  return End;
}

/// Gives whether any test in it has failed.
bool readMesonLog(StringRef Text, const RunnerRequest &Request,
                  const MesonBatch &Batch, RunnerListener &Listener) {
  // By the length of their names, so that a run finds its entries at once.
  std::map<size_t, llvm::StringMap<std::vector<size_t>>> ByName;
  for (size_t Index : Batch.Members) {
    StringRef Name = Request.Starts[Index].Via->Name;
    ByName[Name.size()][Name].push_back(Index);
  }
  std::map<size_t, EntryEnd> Ends;
  bool HasFailures = false;
  for (StringRef Line : llvm::split(Text, '\n')) {
    auto Value = llvm::expectedToOptional(llvm::json::parse(Line));
    const llvm::json::Object *Run = Value ? Value->getAsObject() : nullptr;
    Strings Command;
    if (llvm::json::Path::Root Unused;
        !Run || !Run->get("command") ||
        !fromJSON(*Run->get("command"), Command, Unused) ||
        Run->getString("result") == "INTERRUPT")
      continue;
    EntryEnd End = mesonVerdict(*Run);
    HasFailures |= End.Outcome == Verdict::Failed;
    StringRef Name = Run->getString("name").value_or("");
    for (const auto &[Length, Named] : ByName)
      for (size_t Index : Named.lookup(Name.take_back(Length))) {
        if (!isRunOf(*Request.Starts[Index].Via, Name, Command))
          continue;
        Listener.onOutput(Index, Run->getString("stdout").value_or(""));
        Listener.onOutput(Index, Run->getString("stderr").value_or(""));
        // Entries with one name and one command share their worst verdict.
        if (EntryEnd &Known = Ends[Index]; Known.Outcome != Verdict::Failed)
          Known = End;
      }
  }
  for (const auto &[Index, End] : Ends)
    Listener.onEnd(Index, End);
  return HasFailures;
}

Error runMesonBatch(const RunnerRequest &Request, const MesonBatch &Batch,
                    const std::string &Folder, RunnerListener &Listener) {
  if (std::error_code Code = llvm::sys::fs::create_directories(Folder))
    return llvm::createFileError(Folder, Code);
  Command Run{mesonCommand(Request.Paths)};
  Strings &Words = Run.Words;
  Strings Launcher = {launcherPath(), "--jobs", Folder};
  if (Batch.HasWrapper && Request.Starts.front().Via->has(SetupProgram)) {
    std::string Script = Folder + "/test_with_launcher.py";
    if (Error Failed = writeAtomically(Script, MesonTestWithLauncher))
      return Failed;
    Words.insert(Words.end(), {"runpython", Script});
    llvm::append_range(Words, Launcher);
  } else {
    Words.emplace_back("test");
    if (Batch.HasWrapper)
      Words.push_back("--wrapper=" + forShlex(Launcher));
  }
  Words.insert(Words.end(),
               {"-C", Request.Paths.BuildDirectory, "--no-rebuild", "--logbase",
                Folder + "/log", "--num-processes",
                std::to_string(std::max(Request.Jobs / Batch.Processes, 1U))});
  if (Batch.HasWrapper && Request.LiftsTimeouts)
    Words.emplace_back("--timeout-multiplier=0");
  if (!Batch.Arguments.empty())
    Words.push_back("--test-args=" + forShlex(Batch.Arguments));
  Words.emplace_back("--");
  llvm::StringSet<> Named;
  for (size_t Index : Batch.Members) {
    const EntryStart &Start = Request.Starts[Index];
    if (Named.insert(Start.Via->Id).second)
      Words.push_back(Start.Via->Id);
    if (!Start.JobFile.empty())
      if (std::error_code Code = llvm::sys::fs::create_link(
              Start.JobFile, Folder + "/" + launcherKey(*Start.Via)))
        return llvm::createFileError(Folder, Code);
  }

  Transcript Said;
  LineSplitter Lines;
  auto ShowProgress = [&](StringRef Line) {
    // " 3/12 name      OK     0.01s"
    if (auto [Count, Rest] = Line.ltrim().split(' ');
        Count.contains('/') && Count.trim("/0123456789").empty())
      Listener.onProgress(Rest.split("  ").first);
  };
  Expected<Outcome> Exit =
      runProcess(supervised(Run), {.OnOutput = [&](StringRef Chunk) {
                   Said.add(Chunk);
                   Lines.add(Chunk, ShowProgress);
                 }});
  if (!Exit)
    return Exit.takeError();

  // The log's name ends with that of the wrapper or the setup.
  bool HasFailures = false;
  std::error_code Code;
  for (llvm::sys::fs::directory_iterator It(Folder, Code), End;
       It != End && !Code; It.increment(Code))
    if (It->path().ends_with(".json"))
      HasFailures =
          readMesonLog(readText(It->path()), Request, Batch, Listener);
  return checkRunnerEnd("Meson", *Exit, HasFailures, Said);
}

} // namespace

Error runWithMeson(const RunnerRequest &Request, RunnerListener &Listener) {
  std::vector<MesonBatch> Batches = mesonBatches(Request.Starts);
  for (size_t I = 0; I < Batches.size() && !interruption(); ++I)
    if (Error Failed =
            runMesonBatch(Request, Batches[I],
                          Request.Folder + "/" + std::to_string(I), Listener))
      return Failed;
  return Error::success();
}

} // namespace tia
