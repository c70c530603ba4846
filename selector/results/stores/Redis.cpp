// All commands go out in one pipeline. hiredis speaks the protocol, and libcurl
// makes the connection, since Debian's hiredis has no TLS.
#include "selector/results/stores/Curl.h"
#include "selector/results/stores/Stores.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <hiredis/hiredis.h>
#include <poll.h>

namespace tia {

namespace {

using RedisReply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

std::string redisCommand(ArrayRef<StringRef> Words) {
  std::vector<const char *> Starts;
  std::vector<size_t> Sizes;
  for (StringRef Word : Words) {
    Starts.push_back(Word.data());
    Sizes.push_back(Word.size());
  }
  char *Text = nullptr;
  auto Size = redisFormatCommandArgv(&Text, static_cast<int>(Words.size()),
                                     Starts.data(), Sizes.data());
  std::string Command(Text, Size);
  redisFreeCommand(Text);
  return Command;
}

/// It reads while it writes, or both sides could wait for the other.
Expected<std::vector<RedisReply>> askRedis(CURL *Link, StringRef Commands,
                                           size_t Count) {
  std::unique_ptr<redisReader, decltype(&redisReaderFree)> Reader(
      redisReaderCreate(), redisReaderFree);
  pollfd Socket{};
  curl_easy_getinfo(Link, CURLINFO_ACTIVESOCKET, &Socket.fd);
  std::vector<RedisReply> Replies;
  for (size_t Unparsed = 0; Replies.size() < Count;) {
    char Chunk[1 << 16];
    size_t Sent = 0, Received = 0;
    if (CURLcode Code =
            Commands.empty()
                ? CURLE_OK
                : curl_easy_send(Link, Commands.data(), Commands.size(), &Sent);
        Code != CURLE_OK && Code != CURLE_AGAIN)
      return curlFailure(Code);
    Commands = Commands.substr(Sent);
    if (curl_easy_recv(Link, Chunk, sizeof(Chunk), &Received) == CURLE_AGAIN) {
      Socket.events = Commands.empty() ? POLLIN : POLLIN | POLLOUT;
      poll(&Socket, 1, -1);
      continue;
    }
    if (Received == 0)
      return failure("it closed the connection");
    redisReaderFeed(Reader.get(), Chunk, Received);
    Unparsed += Received;
    for (void *Reply = nullptr;; Unparsed = 0) {
      if (redisReaderGetReply(Reader.get(), &Reply) != REDIS_OK ||
          Unparsed > 2 * LargestStoreEntry)
        return failure("it does not answer as Redis does");
      if (!Reply)
        break;
      Replies.emplace_back(static_cast<redisReply *>(Reply), freeReplyObject);
    }
  }
  return Replies;
}

/// Such as NOAUTH or OOM. Empty unless the reply is an error.
StringRef errorCodeOf(const redisReply &Reply) {
  if (Reply.type != REDIS_REPLY_ERROR)
    return "";
  for (StringRef Known : {"NOAUTH", "WRONGPASS", "NOPERM", "OOM", "READONLY",
                          "LOADING", "MISCONF", "MOVED", "DENIED", "WRONGTYPE"})
    if (StringRef(Reply.str, Reply.len).starts_with(Known))
      return Known;
  return "ERR";
}

Error openRedisSession(CURL *Link, StringRef Database, const Login &Secrets) {
  std::vector<std::vector<StringRef>> Steps;
  StringRef Password = Secrets.Token.empty() ? Secrets.Password : Secrets.Token;
  if (!Password.empty())
    Steps.push_back(
        Secrets.User.empty()
            ? std::vector<StringRef>{"AUTH", Password}
            : std::vector<StringRef>{"AUTH", Secrets.User, Password});
  if (!Database.empty())
    Steps.push_back({"SELECT", Database});
  // One by one, or a write could land in the wrong database.
  for (const std::vector<StringRef> &Words : Steps) {
    auto Replies = askRedis(Link, redisCommand(Words), 1);
    if (!Replies)
      return Replies.takeError();
    if (StringRef Code = errorCodeOf(*Replies->front()); !Code.empty())
      return failure("it answers " + Words[0] + " with " + Code +
                     "; check TIA_REMOTE");
  }
  return Error::success();
}

} // namespace

Error transferWithRedis(Transfer &Job, const Login &Secrets) {
  auto [Host, Database] = StringRef(Job.Place).split('/');
  bool HasPort = Host.contains(':') && !Host.ends_with("]");
  CurlHandle Link = curlFor((Job.Scheme == "rediss" ? "https://" : "http://") +
                            Host.str() + (HasPort ? "" : ":6379"));
  curl_easy_setopt(Link.get(), CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(Link.get(), CURLOPT_SSL_ENABLE_ALPN, 0L);
  curl_easy_setopt(Link.get(), CURLOPT_PROXY, "");
  if (CURLcode Code = curl_easy_perform(Link.get()))
    return curlFailure(Code);
  if (Error Failed = openRedisSession(Link.get(), Database, Secrets))
    return Failed;

  // Unlike GET, GETRANGE has a limit. It gives a missing entry as an empty one.
  std::string Commands, Last = std::to_string(LargestStoreEntry);
  for (const StoreEntry &Own : Job.Entries)
    Commands += Job.Writes ? redisCommand({"SET", Own.Key, Own.Bytes})
                           : redisCommand({"GETRANGE", Own.Key, "0", Last});
  auto Replies = askRedis(Link.get(), Commands, Job.Entries.size());
  if (!Replies)
    return Replies.takeError();
  for (auto [Own, Reply] : llvm::zip(Job.Entries, *Replies)) {
    StringRef Code = errorCodeOf(*Reply);
    if (!Code.empty() && Code != "WRONGTYPE")
      return failure("it answers " + Twine(Job.Writes ? "a write" : "a read") +
                     " with " + Code);
    if (Reply->type != REDIS_REPLY_STRING || Reply->len > LargestStoreEntry)
      Own.Is = StoreEntry::Damaged;
    else if (Reply->len > 0)
      Own = {Own.Key, {Reply->str, Reply->len}, StoreEntry::Present};
    Reply.reset();
  }
  return Error::success();
}

} // namespace tia
