// Joins the compile at two points: when the AST is complete, and at the very
// start of the pass pipeline, before any pass has touched the IR.
#include "clang-plugin/Options.h"
#include "clang-plugin/Publish.h"
#include "clang-plugin/ast/SourceWalk.h"
#include "clang-plugin/ir/ModuleRecorder.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/Passes/PassBuilder.h"

using namespace clang;

namespace tia {
namespace {

/// What the front end hands to the pass.
struct Observations {
  Record Result;
  SourceFacts Facts;
  Strings FileNames;
  Strings IncludeDirectories;
  std::string ObjectFile;
};
using Handover = std::shared_ptr<std::optional<Observations>>;

struct RecordPass : llvm::PassInfoMixin<RecordPass> {
  llvm::PreservedAnalyses run(llvm::Module &Unit,
                              llvm::ModuleAnalysisManager &) {
    if (std::optional<Observations> Seen = std::exchange(*Pending, {})) {
      recordModule(Unit, Seen->Facts, Seen->FileNames, Seen->IncludeDirectories,
                   Seen->Result);
      publish(Seen->Result, Unit, Seen->ObjectFile);
    }
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  Handover Pending;
};

class Observer : public ASTConsumer {
public:
  Observer(CompilerInstance &Compiler, Handover Pending)
      : Compiler(Compiler), Pending(std::move(Pending)) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    DiagnosticsEngine &Diagnostics = Compiler.getDiagnostics();
    if (Diagnostics.hasErrorOccurred())
      return;
    // Mangling a name that is never emitted can raise an error of its own.
    bool WasSuppressed = Diagnostics.getSuppressAllDiagnostics();
    Diagnostics.setSuppressAllDiagnostics(true);
    FilesRead Files(Compiler);
    Observations &Seen = Pending->emplace();
    Seen.Facts = walkSource(Context, Files);
    Diagnostics.setSuppressAllDiagnostics(WasSuppressed);

    Seen.Result.Compiler = "Clang " + versionNumber();
    Seen.Result.Options =
        optionsAfterFrontEnd(Compiler.getInvocation().getCC1CommandLine());
    Seen.Result.Files = std::move(Files.Files);
    Seen.FileNames = std::move(Files.FileNames);
    for (const auto &Entry : Compiler.getHeaderSearchOpts().UserEntries)
      Seen.IncludeDirectories.push_back(Entry.Path);
    Seen.ObjectFile = Compiler.getFrontendOpts().OutputFile;
  }

private:
  /// Of the running compiler, which may be newer than our headers.
  static std::string versionNumber() {
    std::string Full = getClangFullVersion();
    return StringRef(Full).split("version ").second.split(' ').first.str();
  }

  CompilerInstance &Compiler;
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
    return std::make_unique<Observer>(Compiler, Pending);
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
