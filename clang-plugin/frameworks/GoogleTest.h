// Recognises what GoogleTest's macros expand to.
#ifndef TIA_CLANG_PLUGIN_FRAMEWORKS_GOOGLETEST_H
#define TIA_CLANG_PLUGIN_FRAMEWORKS_GOOGLETEST_H

#include "clang-plugin/ir/StartUp.h"
#include "indexer/record/Record.h"

namespace tia {

/// A Registration before its symbol has an index.
struct FoundTest {
  RegistrationKind Kind = RegistrationKind::Test;
  std::string Suite;
  std::string Name;
  /// An initialiser, or a virtual method that only the framework calls.
  const llvm::GlobalValue *Root = nullptr;
};

/// Whatever is not recognised stays part of start-up, which is safe.
std::vector<FoundTest> findGoogleTests(const llvm::Module &Unit,
                                       ArrayRef<StartUpCall> StartUp);

} // namespace tia

#endif
