// The kinds of shared store. Each is one file in this folder, and only gets and
// puts whole entries. A reader must never see a part of a write.
#ifndef TIA_SELECTOR_RESULTS_STORES_STORES_H
#define TIA_SELECTOR_RESULTS_STORES_STORES_H

#include "selector/results/Transfer.h"

namespace tia {

Error transferWithFolder(Transfer &Job, const Login &Secrets);
Error transferWithHttp(Transfer &Job, const Login &Secrets);
Error transferWithRedis(Transfer &Job, const Login &Secrets);

inline constexpr std::pair<StringRef, decltype(&transferWithFolder)> Stores[] =
    {{"file", transferWithFolder},
     {"http", transferWithHttp},
     {"https", transferWithHttp},
     {"redis", transferWithRedis},
     {"rediss", transferWithRedis}};

} // namespace tia

#endif
