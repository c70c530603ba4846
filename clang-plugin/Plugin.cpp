// Joins the compile at two points: when the AST is complete, and at the very
// start of the pass pipeline, before any pass has touched the IR.
#include "clang-plugin/Observer.h"
#include "clang-plugin/Publish.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/Passes/PassBuilder.h"

using namespace clang;

namespace tia {
namespace {

struct RecordPass : llvm::PassInfoMixin<RecordPass> {
  llvm::PreservedAnalyses run(llvm::Module &Unit,
                              llvm::ModuleAnalysisManager &) {
    if (std::optional<Observations> Seen = std::exchange(*Pending, {})) {
      Seen->addModule(Unit);
      publish(Seen->Result, Unit, Seen->ObjectFile);
    }
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  Handover Pending;
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    using namespace frontend;
    if (!llvm::is_contained({EmitObj, EmitAssembly, EmitBC, EmitLLVM},
                            Compiler.getFrontendOpts().ProgramAction))
      return std::make_unique<ASTConsumer>();
    auto Pending = std::make_shared<std::optional<Observations>>();
    Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [Pending](llvm::PassBuilder &Builder) {
          Builder.registerPipelineStartEPCallback(
              [Pending](llvm::ModulePassManager &Passes, auto) {
                Passes.addPass(RecordPass{{}, Pending});
              });
        });
    return makeObserver(Compiler, Pending);
  }

  bool ParseArgs(const CompilerInstance &, const Strings &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action>
    Registered("tia", "records each unit for test impact analysis");

} // namespace
} // namespace tia
