// What tia and the program in stores/ tell each other.
//
// That program alone loads libcurl and hiredis, which would triple the time
// that tia takes to start. And a process can be ended when its time is up,
// whatever it waits for, be that DNS or a dead NFS server.
//
//   transfer FILE
//
// It carries out the Transfer in FILE, and prints it with the answers filled
// in. The credentials are in TIA_REMOTE_LOGIN. Both are of one release, so the
// format has no version.
#ifndef TIA_SELECTOR_RESULTS_TRANSFER_H
#define TIA_SELECTOR_RESULTS_TRANSFER_H

#include "indexer/record/Fields.h"

namespace tia {

constexpr size_t LargestStoreEntry = size_t{16} << 20;

struct StoreEntry {
  enum State : uint8_t {
    Absent,
    Present,
    /// It is too large, or of a kind that tia never writes.
    Damaged,
    Last = Damaged
  };

  /// Letters, digits and dashes.
  std::string Key;
  std::string Bytes;
  State Is = Absent;
};

struct Transfer {
  /// As in Remote.
  std::string Scheme, Place;
  bool Writes = false;
  std::vector<StoreEntry> Entries;
  /// Why not all were read or written. It never quotes the server, which may
  /// repeat a password.
  std::string Problem;
};

/// As in Remote.
struct Login {
  std::string Query, User, Password, Token;
};

void fields(auto &Visit, Is<StoreEntry> auto &E) {
  Visit(E.Key, E.Bytes, E.Is);
}

void fields(auto &Visit, Is<Transfer> auto &T) {
  Visit(T.Scheme, T.Place, T.Writes, T.Entries, T.Problem);
}

void fields(auto &Visit, Is<Login> auto &L) {
  Visit(L.Query, L.User, L.Password, L.Token);
}

} // namespace tia

#endif
