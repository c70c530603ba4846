// Which shared store to use, and how.
#ifndef TIA_SELECTOR_MODEL_REMOTE_H
#define TIA_SELECTOR_MODEL_REMOTE_H

#include "support/Basics.h"

namespace tia {

struct Remote {
  /// `file`, `http`, `https`, `redis` or `rediss`. Empty if there is no store.
  std::string Scheme;
  /// An absolute path, or `host:port/path`.
  std::string Place;
  /// With its question mark. Like the next three, it may be a secret.
  std::string Query;
  std::string User, Password, Token;
  bool IsReadOnly = false;
  /// For all look-ups together, and again for all writes.
  double TimeoutSeconds = 10;

  bool isSet() const { return !Scheme.empty(); }
  /// It holds no secret.
  std::string display() const { return Scheme + "://" + Place; }
};

/// From `TIA_REMOTE` and its kin, or else from Setting, which gets no
/// credentials. A relative folder lies in Root. No error quotes a secret.
Expected<Remote> chooseRemote(StringRef Setting, StringRef Root);

} // namespace tia

#endif
