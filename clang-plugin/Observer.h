// The half of the extraction that needs the front end. The plugin and the
// LibTooling helper share it.
#ifndef TIA_CLANG_PLUGIN_OBSERVER_H
#define TIA_CLANG_PLUGIN_OBSERVER_H

#include "clang-plugin/SourceFacts.h"
#include "clang/AST/ASTConsumer.h"

namespace clang {
class CompilerInstance;
} // namespace clang
namespace llvm {
class Module;
} // namespace llvm

namespace tia {

/// What outlives the AST.
struct Observations {
  Record Result;
  SourceFacts Facts;
  Strings FileNames;
  Strings IncludeDirectories;
  std::string ObjectFile;

  /// Completes Result from IR that no pass has touched.
  Bodies addModule(const llvm::Module &Unit);
};

/// Stays empty if the unit has errors.
using Handover = std::shared_ptr<std::optional<Observations>>;

/// It must get the unit before the code generator does.
std::unique_ptr<clang::ASTConsumer>
makeObserver(clang::CompilerInstance &Compiler, Handover Pending);

} // namespace tia

#endif
