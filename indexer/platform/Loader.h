// Asks the dynamic loader, which alone knows all its rules. It runs no code of
// the program.
#ifndef TIA_INDEXER_PLATFORM_LOADER_H
#define TIA_INDEXER_PLATFORM_LOADER_H

#include "support/Process.h"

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

  Answer ask(const BuiltBinary &Program, const Command &Run);
  struct Start {
    const BuiltBinary *Program;
    const Command *Run;
  };
  /// Asks ahead and on all cores.
  void prepare(ArrayRef<Start> Starts);

private:
  /// Programs that ask the same question share its answer. A refusal names the
  /// program, and is not kept.
  std::map<Strings, Strings> Known;
};

} // namespace tia

#endif
