#ifndef TIA_SELECTOR_RESULTS_STORES_CURL_H
#define TIA_SELECTOR_RESULTS_STORES_CURL_H

#include "support/Basics.h"
#include <curl/curl.h>
#include <memory>

namespace tia {

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

/// It checks certificates, against those that the usual variables name.
inline CurlHandle curlFor(const std::string &Url) {
  CurlHandle Handle(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(Handle.get(), CURLOPT_URL, Url.c_str());
  for (const char *Name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"})
    if (const char *File = std::getenv(Name); File && *File)
      curl_easy_setopt(Handle.get(), CURLOPT_CAINFO, File);
  return Handle;
}

inline Error curlFailure(CURLcode Code) {
  return failure(Code == CURLE_PEER_FAILED_VERIFICATION
                     ? "its certificate is not trusted, or is for another "
                       "host; SSL_CERT_FILE can name your authority's"
                     : curl_easy_strerror(Code));
}

} // namespace tia

#endif
