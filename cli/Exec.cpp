// Both ends of `tia exec` (selector/run/Exec.h).
#include "cli/Commands.h"
#include "selector/report/Summary.h"
#include "selector/run/ExecEntries.h"
#include "selector/run/ExecSession.h"
#include "selector/run/ExpectedVerdict.h"
#include "support/Strings.h"
#include <cstring>
#include <fcntl.h>
#include <future>
#include <list>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tia::cli {

Error becomeLauncher(Strings Words) {
  Words.insert(Words.begin(), {launcherPath(), "--exec"});
  execv(Words[0].c_str(), pointersTo(Words).data());
  return failure("cannot start " + Words[0] + ": " + strerror(errno) +
                 ". Install tia again.");
}

namespace {

class ExecHelper {
public:
  explicit ExecHelper(const ExecRequest &First) {
    if (Error Failed = ExecEntries::read(First).moveInto(Entries))
      addProblem(std::move(Failed));
    else
      LogFile = Entries->Options.BuildDirectory + "/.tia/exec.log";
    std::remove(LogFile.c_str());
  }

  void serve(Channel &Client, const ExecRequest &Request) {
    const Entry *Via = Entries ? Entries->find(Request) : nullptr;
    if (!Via) {
      if (Entries)
        addNote("no single entry has the command, folder and variables of " +
                Request.Words[0] + ", so it runs as it is.");
      return;
    }
    auto Start = Channel::Clock::now();
    double Limit = timeoutOf(*Via, Entries->TimeoutSeconds);
    Client.send(
        ExecOrder{ExecAction::Wait, static_cast<uint64_t>(Limit * 1e6)});
    std::call_once(IsRead, [&] { addProblem(readBuild()); });

    ExecAttempt Attempt;
    ExecOrder Order =
        Decider ? Decider->begin(Via->Position,
                                 ExecEntries::inheritedBy(*Via, Request),
                                 Request.UsesPasses, Attempt)
                : ExecOrder();
    if (size_t Count = Attempt.Own.AllTests.size() - Attempt.Own.Tests.size())
      Order.Note = "tia: " + counted(Count, "test") + " already passed.\n";
    bool HasRun = Order.Action == ExecAction::Run;
    if (Order.Action == ExecAction::End)
      addProblem(Decider->store(Attempt));
    send(Client, Order, *Via);
    for (ExecReport Report; Order.Action == ExecAction::Run;) {
      bool IsThere = Client.receive(Report);
      // The runner's clock began a moment before this one.
      if ((!IsThere || Report.WasTold) && Limit > 0 &&
          Channel::Clock::now() - Start >
              std::chrono::duration<double>(0.8 * Limit)) {
        ExecSession::judgeTimedOut(Attempt);
        Client.send(Order = {ExecAction::End});
      } else if (IsThere) {
        Client.send(Order = Decider->judge(Attempt, Report));
      } else {
        return;
      }
    }
    if (HasRun) {
      addProblem(Decider->store(Attempt));
      send(Client, Order, *Via);
    }
  }

  void finish() {
    if (Decider)
      addProblem(Decider->finish());
    takeNotes();
  }

private:
  Error readBuild() {
    Expected<Project &> Opened = openProject({.Project = Entries->Options});
    if (!Opened)
      return Opened.takeError();
    if (Error Failed = ScratchFolder::create().moveInto(Scratch))
      return Failed;
    Expected<Session> Read = readProject(*Opened);
    if (!Read)
      return Read.takeError();
    Active.emplace(std::move(*Read));
    for (const std::string &Text :
         describe(listAllIn(*Active).Notes, Opened->Paths))
      addNote(Text);
    Decider.emplace(*Active, Scratch->Path, Entries->TimeoutSeconds);
    return Error::success();
  }

  void addProblem(Error Failed) {
    if (Failed)
      addNote("tests run, and no result is stored: " +
              toString(std::move(Failed)));
  }

  void addNote(const std::string &Text) {
    std::string Line = "tia: " + printable(Text) + "\n";
    std::lock_guard Lock(Mutex);
    if (!Noted.insert(Line).second)
      return;
    Untold += Line;
    // A runner hides the output of a test that passes.
    llvm::consumeError(appendToFile(LogFile, Line));
  }

  std::string takeNotes() {
    if (std::optional<Note> Problem =
            Decider ? Decider->storeNote() : std::nullopt)
      addNote(describe(*Problem, Active->Opened.Paths).front());
    std::lock_guard Lock(Mutex);
    return std::exchange(Untold, "");
  }

  void send(Channel &Client, ExecOrder Order, const Entry &Via) {
    // A word of tia's could match one of the entry's patterns.
    Order.Note = isJudgedByOutput(Via) || !canForeseeVerdict(Via)
                     ? ""
                     : takeNotes() + Order.Note;
    Client.send(Order);
  }

  std::optional<ExecEntries> Entries;
  std::string LogFile;
  std::once_flag IsRead;
  std::unique_ptr<ScratchFolder> Scratch;
  std::optional<Session> Active;
  std::optional<ExecSession> Decider;
  std::mutex Mutex;
  llvm::StringSet<> Noted;
  std::string Untold;
};

std::unique_ptr<Channel> acceptClient(ExecRequest &Request) {
  auto Client = std::make_unique<Channel>(
      accept4(HelperSocket, nullptr, nullptr, SOCK_CLOEXEC));
  return Client->isTrusted() && Client->receive(Request) &&
                 !Request.Words.empty()
             ? std::move(Client)
             : nullptr;
}

} // namespace

Error execHelper() {
  fcntl(HelperSocket, F_SETFD, FD_CLOEXEC);
  ExecRequest Request;
  std::unique_ptr<Channel> Client = acceptClient(Request);
  if (!Client)
    return failure("this command is a part of `tia exec`.");
  pollfd Sources[] = {
      {HelperSocket, POLLIN, 0},
      {static_cast<int>(syscall(SYS_pidfd_open, Request.Owner, 0)), POLLIN, 0}};
  ExecHelper Helper(Request);
  std::list<std::future<void>> Served;
  while (true) {
    if (Client)
      Served.push_back(
          std::async(std::launch::async,
                     [&Helper, Request, Own = std::move(Client)]() mutable {
                       Helper.serve(*Own, Request);
                       Own.reset();
                     }));
    Served.remove_if([](const std::future<void> &Own) {
      return Own.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (Sources[1].fd < 0 || (poll(Sources, 2, -1) > 0 && Sources[1].revents))
      break;
    Client = Sources[0].revents ? acceptClient(Request) : nullptr;
  }
  close(HelperSocket);
  Served.clear();
  Helper.finish();
  return Error::success();
}

} // namespace tia::cli
