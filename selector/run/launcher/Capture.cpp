#include "selector/run/launcher/Capture.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tia {

void writeAll(int Descriptor, StringRef Text) {
  while (!Text.empty()) {
    ssize_t Size = write(Descriptor, Text.data(), Text.size());
    if (pollfd Sink{Descriptor, POLLOUT, 0}; Size < 0 && errno == EAGAIN)
      poll(&Sink, 1, -1);
    else if (Size < 0 && errno != EINTR)
      return;
    Text = Text.substr(std::max<ssize_t>(Size, 0));
  }
}

Capture::Capture(Clock::time_point HoldUntil)
    : Target(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      Stopped(eventfd(0, EFD_CLOEXEC)) {
  int Pipe[2];
  if (!(IsComplete =
            Target >= 0 && Stopped >= 0 && pipe2(Pipe, O_CLOEXEC) == 0))
    return;
  struct stat Output = {}, Errors = {};
  HasErrors = fstat(STDOUT_FILENO, &Output) == 0 &&
              fstat(STDERR_FILENO, &Errors) == 0 &&
              Output.st_dev == Errors.st_dev && Output.st_ino == Errors.st_ino;
  dup2(Pipe[1], STDOUT_FILENO);
  if (HasErrors)
    dup2(Pipe[1], STDERR_FILENO);
  close(Pipe[1]);
  Source = Pipe[0];
  Pump = std::thread([this, HoldUntil] { pump(HoldUntil); });
}

Capture::~Capture() {
  stop();
  for (int Descriptor : {Source, Target, Stopped})
    close(Descriptor);
}

void Capture::pump(Clock::time_point HoldUntil) {
  constexpr size_t MostKept = size_t{64} << 20;
  pollfd Sources[] = {{Source, POLLIN, 0}, {Stopped, POLLIN, 0}};
  // A process that the child leaves behind may hold the pipe for ever. What the
  // child itself wrote fits into the pipe, which holds 1 MiB at most.
  for (int Left = 16; Left > 0;) {
    poll(Sources, 2, 100);
    char Chunk[1 << 16];
    ssize_t Size = Sources[0].revents ? read(Source, Chunk, sizeof(Chunk)) : 0;
    if (Sources[0].revents && Size <= 0)
      Sources[0].fd = -1;
    if (Sources[1].revents)
      Left = Size > 0 ? Left - 1 : 0;
    Text.append(Chunk, std::max<ssize_t>(Size, 0));
    IsComplete &= Text.size() <= MostKept;
    if (!IsComplete || Clock::now() >= HoldUntil)
      release();
    if (!IsComplete)
      Text.resize(Released = 0);
  }
  // Only such a process can have kept the pipe open.
  pollfd Rest{Source, POLLIN, 0};
  IsComplete &= poll(&Rest, 1, 0) == 1 && Rest.revents == POLLHUP;
}

void Capture::stop() {
  if (!Pump.joinable())
    return;
  dup2(Target, STDOUT_FILENO);
  if (HasErrors)
    dup2(Target, STDERR_FILENO);
  eventfd_write(Stopped, 1);
  Pump.join();
}

void Capture::release() {
  writeAll(Target,
           StringRef(Text).substr(std::exchange(Released, Text.size())));
}

} // namespace tia
