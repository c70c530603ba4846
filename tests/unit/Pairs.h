// Two versions of a snippet in one string: `int f() { return {{1|2}}; }`.
#ifndef TIA_TESTS_UNIT_PAIRS_H
#define TIA_TESTS_UNIT_PAIRS_H

#include "indexer/record/Record.h"
#include <gtest/gtest.h>

namespace tia {

inline std::string version(StringRef Pair, bool IsAfter) {
  std::string Text;
  while (!Pair.empty()) {
    auto [Common, Rest] = Pair.split("{{");
    auto [Both, Next] = Rest.split("}}");
    Text += Common;
    Text += IsAfter ? Both.split('|').second : Both.split('|').first;
    Pair = Next;
  }
  return Text;
}
inline std::string before(StringRef Pair) { return version(Pair, false); }
inline std::string after(StringRef Pair) { return version(Pair, true); }

inline Symbol symbolNamed(const Record &Unit, StringRef Name) {
  for (const Symbol &S : Unit.Symbols)
    if (S.Name == Name && S.Link != Linkage::Undefined)
      return S;
  ADD_FAILURE() << "no definition of " << Name.str();
  return {};
}

/// All that counts as a change under the default settings.
inline Hash hashOfSymbol(const Record &Unit, StringRef Name) {
  Symbol S = symbolNamed(Unit, Name);
  Hash Sum = combine(S.Body, S.OtherLines);
  for (uint32_t Path : S.Paths)
    Sum = combine(Sum, hashOf(Unit.Paths[Path]));
  return Sum;
}

} // namespace tia

#endif
