// What a test printed, and what CTest's properties make of it.
#ifndef TIA_SELECTOR_RUN_TRANSCRIPT_H
#define TIA_SELECTOR_RUN_TRANSCRIPT_H

#include "indexer/systems/CTest.h"

namespace tia {

/// Keeps the start and the end of output of any length.
class Transcript {
public:
  /// For each of the two.
  static constexpr size_t Limit = size_t{1} << 20;

  void add(StringRef Chunk);
  std::string text() const;

private:
  std::string Head;
  std::string Tail;
  bool HasGap = false;
};

/// Whether Output matches one of the regular expressions in Property.
bool outputMatches(const Entry &Via, StringRef Property, StringRef Output);

/// Why FAIL_REGULAR_EXPRESSION fails this output, or empty.
std::string entryFailure(const Entry &Via, StringRef Output);

} // namespace tia

#endif
