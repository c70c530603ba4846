// Keeps what a program prints within bounds.
#ifndef TIA_SELECTOR_RUN_TRANSCRIPT_H
#define TIA_SELECTOR_RUN_TRANSCRIPT_H

#include "support/Basics.h"
#include "llvm/ADT/STLFunctionalExtras.h"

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

/// Makes lines of output that comes in chunks. It shortens very long ones.
class LineSplitter {
public:
  void add(StringRef Chunk, llvm::function_ref<void(StringRef)> OnLine);

private:
  std::string Open;
};

} // namespace tia

#endif
