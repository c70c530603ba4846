// The names of symbols, for people.
#ifndef TIA_INDEXER_RECORD_NAMES_H
#define TIA_INDEXER_RECORD_NAMES_H

#include "support/Basics.h"

namespace tia {

/// For example "ns::parse(int)" or "the initialiser of ns::table". A name that
/// would fill pages stays mangled.
std::string readableName(StringRef Recorded);

} // namespace tia

#endif
