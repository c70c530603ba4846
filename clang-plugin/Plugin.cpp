// Joins the compile at two points: when the AST is complete, and at the very
// start of the pass pipeline, before any pass has touched the IR.
#include "clang-plugin/Observer.h"
#include "clang-plugin/Publish.h"
#include "clang-plugin/ir/Probes.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/Passes/PassBuilder.h"

using namespace clang;

namespace tia {
namespace {

struct RecordPass : llvm::PassInfoMixin<RecordPass> {
  llvm::PreservedAnalyses run(llvm::Module &Unit,
                              llvm::ModuleAnalysisManager &) {
    std::optional<Observations> Seen = std::exchange(*Pending, {});
    if (!Seen)
      return llvm::PreservedAnalyses::all();
    Bodies Defined = Seen->addModule(Unit);
    embedRecord(Seen->Result, Unit, Seen->ObjectFile);
    if (!Seen->Result.Key)
      return llvm::PreservedAnalyses::all();
    if (Traces)
      addProbes(Unit, Seen->Result, Defined);
    indexRecordAtExit(std::move(Seen->Result), Seen->ObjectFile);
    return Traces ? llvm::PreservedAnalyses::none()
                  : llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  Handover Pending;
  bool Traces = false;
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
        [Pending, Traces = Traces](llvm::PassBuilder &Builder) {
          Builder.registerPipelineStartEPCallback(
              [Pending, Traces](llvm::ModulePassManager &Passes, auto) {
                Passes.addPass(RecordPass{{}, Pending, Traces});
              });
        });
    return makeObserver(Compiler, Pending);
  }

  bool ParseArgs(const CompilerInstance &, const Strings &Words) override {
    for (const std::string &Word : Words)
      if (Word == "trace")
        Traces = true;
      else
        llvm::errs() << "tia: warning: -fplugin-arg-tia-" << Word
                     << " means nothing. The only argument is `trace`.\n";
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool Traces = false;
};

const FrontendPluginRegistry::Add<Action>
    Registered("tia", "records each unit for test impact analysis");

} // namespace
} // namespace tia
