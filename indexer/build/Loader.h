// Asks the dynamic loader, which alone knows all its rules. It runs no code of
// the program.
#ifndef TIA_INDEXER_BUILD_LOADER_H
#define TIA_INDEXER_BUILD_LOADER_H

#include "indexer/build/OnceEach.h"
#include "indexer/build/Process.h"

namespace tia {

struct BuiltBinary;

class Loader {
public:
  struct Answer {
    /// Real paths, in load order.
    Strings Libraries;
    /// Why the program cannot be loaded. Empty if it can.
    std::string Problem;
  };

  /// Several threads may call it at once.
  Answer ask(const BuiltBinary &Program, const Command &Run);

private:
  /// Programs that ask the same question share its answer.
  OnceEach<Strings, Answer> Answers;
};

} // namespace tia

#endif
