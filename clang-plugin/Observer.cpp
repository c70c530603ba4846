#include "clang-plugin/Observer.h"
#include "clang-plugin/Options.h"
#include "clang-plugin/ast/SourceWalk.h"
#include "clang-plugin/declarations/DeclarationWalk.h"
#include "clang-plugin/ir/ModuleRecorder.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearchOptions.h"

using namespace clang;

namespace tia {
namespace {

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
    Seen.Result.Declarations =
        dead::encodeDeclarations(dead::findDeclarations(Context, Files));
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

} // namespace

Bodies Observations::addModule(const llvm::Module &Unit) {
  return recordModule(Unit, Facts, FileNames, IncludeDirectories, Result);
}

std::unique_ptr<ASTConsumer> makeObserver(CompilerInstance &Compiler,
                                          Handover Pending) {
  return std::make_unique<Observer>(Compiler, std::move(Pending));
}

} // namespace tia
