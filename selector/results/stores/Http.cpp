// GET and PUT of ADDRESS/KEY, many at a time.
#include "selector/results/stores/Curl.h"
#include "selector/results/stores/Stores.h"
#include <cstring>
#include <deque>

namespace tia {

namespace {

struct HttpRequest {
  StoreEntry &Own;
  bool Writes;
  CurlHandle Handle;
  size_t Sent = 0;
};

size_t receiveBody(char *Data, size_t, size_t Size, HttpRequest *Request) {
  StoreEntry &Own = Request->Own;
  if (Request->Writes)
    return Size;
  if (Own.Bytes.size() + Size > LargestStoreEntry) {
    Own = {Own.Key, "", StoreEntry::Damaged};
    return 0;
  }
  Own.Bytes.append(Data, Size);
  return Size;
}

size_t sendBody(char *Into, size_t, size_t Room, HttpRequest *Request) {
  StringRef Part = StringRef(Request->Own.Bytes).substr(Request->Sent, Room);
  std::memcpy(Into, Part.data(), Part.size());
  Request->Sent += Part.size();
  return Part.size();
}

/// For a connection that the server has closed meanwhile.
int rewindBody(HttpRequest *Request, curl_off_t Offset, int) {
  Request->Sent = Offset;
  return CURL_SEEKFUNC_OK;
}

void prepareRequest(HttpRequest &Request, const Transfer &Job,
                    const Login &Secrets, curl_slist *Headers) {
  auto Set = [&](CURLoption Option, auto Value) {
    curl_easy_setopt(Request.Handle.get(), Option, Value);
  };
  Set(CURLOPT_PRIVATE, &Request);
  Set(CURLOPT_USERAGENT, "tia");
  Set(CURLOPT_HTTPHEADER, Headers);
  Set(CURLOPT_WRITEFUNCTION, receiveBody);
  Set(CURLOPT_WRITEDATA, &Request);
  // libcurl keeps what it gets through these options from other hosts and
  // ports.
  if (!Secrets.Token.empty()) {
    Set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    Set(CURLOPT_XOAUTH2_BEARER, Secrets.Token.c_str());
  } else if (!(Secrets.User + Secrets.Password).empty()) {
    Set(CURLOPT_USERNAME, Secrets.User.c_str());
    Set(CURLOPT_PASSWORD, Secrets.Password.c_str());
  }
  if (Job.Writes) {
    Set(CURLOPT_UPLOAD, 1L);
    Set(CURLOPT_INFILESIZE_LARGE,
        static_cast<curl_off_t>(Request.Own.Bytes.size()));
    Set(CURLOPT_READFUNCTION, sendBody);
    Set(CURLOPT_READDATA, &Request);
    Set(CURLOPT_SEEKFUNCTION, rewindBody);
    Set(CURLOPT_SEEKDATA, &Request);
    return;
  }
  // An artifact store may send a download on to its object store.
  Set(CURLOPT_FOLLOWLOCATION, 1L);
  Set(CURLOPT_MAXREDIRS, 5L);
  Set(CURLOPT_REDIR_PROTOCOLS_STR,
      Job.Scheme == "https" ? "https" : "http,https");
}

Error concludeRequest(HttpRequest &Request, CURLcode Code) {
  StoreEntry &Own = Request.Own;
  long Status = 0;
  curl_easy_getinfo(Request.Handle.get(), CURLINFO_RESPONSE_CODE, &Status);
  if (!Request.Writes && Own.Is == StoreEntry::Damaged)
    return Error::success();
  if (Code != CURLE_OK)
    return curlFailure(Code);
  if (Request.Writes ? Status / 100 == 2 : Status == 200)
    Own.Is = StoreEntry::Present;
  else if (!Request.Writes && Status == 404)
    Own.Bytes.clear();
  else
    return failure(
        "it answers " + Twine(Request.Writes ? "PUT" : "GET") +
        " with HTTP status " + Twine(Status) +
        (Status == 401 || Status == 403
             ? "; check the credentials in TIA_REMOTE or TIA_REMOTE_TOKEN"
             : ""));
  return Error::success();
}

} // namespace

Error transferWithHttp(Transfer &Job, const Login &Secrets) {
  constexpr size_t MostAtOnce = 48;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> Headers(
      nullptr, curl_slist_free_all);
  // The first saves a round trip. Entries change, so a proxy must ask again.
  for (const char *Line : {"Expect:", "Cache-Control: no-cache"})
    Headers.reset(curl_slist_append(Headers.release(), Line));
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> Multi(
      curl_multi_init(), curl_multi_cleanup);
  std::deque<HttpRequest> Requests;

  for (size_t Done = 0; Done < Job.Entries.size();) {
    while (Requests.size() < std::min(Done + MostAtOnce, Job.Entries.size())) {
      StoreEntry &Own = Job.Entries[Requests.size()];
      Requests.push_back({Own, Job.Writes,
                          curlFor(Job.Scheme + "://" + Job.Place + "/" +
                                  Own.Key + Secrets.Query)});
      prepareRequest(Requests.back(), Job, Secrets, Headers.get());
      curl_multi_add_handle(Multi.get(), Requests.back().Handle.get());
    }
    int Count = 0;
    curl_multi_poll(Multi.get(), nullptr, 0, 1000, nullptr);
    if (CURLMcode Code = curl_multi_perform(Multi.get(), &Count))
      return failure(curl_multi_strerror(Code));
    while (CURLMsg *Ended = curl_multi_info_read(Multi.get(), &Count)) {
      HttpRequest *Request = nullptr;
      curl_easy_getinfo(Ended->easy_handle, CURLINFO_PRIVATE, &Request);
      if (Error Failed = concludeRequest(*Request, Ended->data.result))
        return Failed;
      curl_multi_remove_handle(Multi.get(), Request->Handle.get());
      Request->Handle.reset();
      ++Done;
    }
  }
  return Error::success();
}

} // namespace tia
