#include "selector/run/Exec.h"
#include <fstream>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tia {

Channel::~Channel() { close(Socket); }

bool Channel::isTrusted() const {
  ucred Peer{};
  socklen_t Size = sizeof(Peer);
  return getsockopt(Socket, SOL_SOCKET, SO_PEERCRED, &Peer, &Size) == 0 &&
         Peer.uid == geteuid();
}

void Channel::sendBytes(StringRef Bytes) const {
  std::string Whole = toBytes(uint64_t{Bytes.size()}) + Bytes.str();
  for (StringRef Rest = Whole; !Rest.empty();) {
    ssize_t Size = ::send(Socket, Rest.data(), Rest.size(), MSG_NOSIGNAL);
    if (Size < 0 && errno != EINTR)
      return;
    Rest = Rest.substr(std::max<ssize_t>(Size, 0));
  }
}

std::optional<std::string>
Channel::receiveBytes(Clock::time_point Deadline) const {
  using namespace std::chrono_literals;
  auto Read = [&](size_t Size) -> std::optional<std::string> {
    std::string Bytes(Size, '\0');
    for (size_t Done = 0; Done < Size;) {
      pollfd Source{Socket, POLLIN, 0};
      auto Left = std::clamp<Clock::duration>(Deadline - Clock::now(), 0s, 1h);
      if (poll(&Source, 1, static_cast<int>(Left / 1ms)) <= 0) {
        if (Left < 1ms)
          return std::nullopt;
        continue;
      }
      ssize_t More = read(Socket, &Bytes[Done], Size - Done);
      if (More <= 0)
        return std::nullopt;
      Done += More;
    }
    return Bytes;
  };
  uint64_t Size = 0;
  if (!fromBytes(Read(sizeof(Size)).value_or(""), Size))
    return std::nullopt;
  return Read(Size);
}

Strings wordsOfProcess(uint32_t Process, StringRef File) {
  std::ifstream Text("/proc/" + std::to_string(Process) + "/" + File.str());
  Strings Words;
  for (std::string Word; std::getline(Text, Word, '\0');)
    Words.push_back(Word);
  return Words;
}

} // namespace tia
