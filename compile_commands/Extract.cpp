// The plugin's extraction as a program, so that `tia` need not load Clang:
//
//   extract-clang19 OUTPUT OVERLAY COMPILER ARGUMENTS...
//
// It parses one unit, as the compile command in the current directory would,
// and writes its record to OUTPUT and nothing else.
#include "clang-plugin/Observer.h"
#include "clang-plugin/Options.h"
#include "compile_commands/Overlay.h"
#include "indexer/record/RecordCodec.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTReader.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Program.h"

using namespace clang;

namespace tia {
namespace {

class ExtractAction : public EmitLLVMOnlyAction {
public:
  explicit ExtractAction(std::optional<Record> &Result) : Result(Result) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(makeObserver(Compiler, Pending));
    Both.push_back(EmitLLVMOnlyAction::CreateASTConsumer(Compiler, File));
    return Both.back() ? std::make_unique<MultiplexConsumer>(std::move(Both))
                       : nullptr;
  }

  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    std::unique_ptr<llvm::Module> Unit = takeModule();
    std::optional<Observations> &Seen = *Pending;
    if (!Unit || !Seen ||
        getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    Seen->addModule(*Unit);
    Result = std::move(Seen->Result);
    llvm::BuryPointer(std::move(Unit));
  }

  Handover Pending = std::make_shared<std::optional<Observations>>();
  std::optional<Record> &Result;
};

class Extractor : public tooling::FrontendActionFactory {
public:
  bool runInvocation(std::shared_ptr<CompilerInvocation> Invocation,
                     FileManager *Files,
                     std::shared_ptr<PCHContainerOperations> Containers,
                     DiagnosticConsumer *Messages) override {
    Strings Options = optionsAfterFrontEnd(Invocation->getCC1CommandLine());
    if (!Invocation->getHeaderSearchOpts().PrebuiltModuleFiles.empty() ||
        !Invocation->getHeaderSearchOpts().PrebuiltModulePaths.empty() ||
        !Invocation->getFrontendOpts().ModuleFiles.empty()) {
      llvm::errs() << "error: it imports compiled modules\n";
      return false;
    }
    includeAsText(Invocation->getPreprocessorOpts(), *Files, *Containers);
    Invocation->getDependencyOutputOpts() = {};
    Invocation->getDiagnosticOpts().IgnoreWarnings = true;
    Invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
    Invocation->getFrontendOpts().StatsFile.clear();
    Invocation->getFrontendOpts().DisableFree = true;
    CodeGenOptions &Generation = Invocation->getCodeGenOpts();
    Generation.DisableLLVMPasses = true;
    Generation.PassPlugins.clear();
    Generation.OptRecordFile.clear();
    Generation.setDebugInfo(llvm::codegenoptions::NoDebugInfo);
    FrontendActionFactory::runInvocation(Invocation, Files, Containers,
                                         Messages);
    if (Result)
      Result->Options = Options;
    return Result.has_value();
  }

  std::unique_ptr<FrontendAction> create() override {
    return std::make_unique<ExtractAction>(Result);
  }

  std::optional<Record> Result;

private:
  /// A precompiled header holds today's text.
  static void includeAsText(PreprocessorOptions &Options, FileManager &Files,
                            PCHContainerOperations &Containers) {
    if (Options.ImplicitPCHInclude.empty())
      return;

    std::string Header = originalOf(
        std::exchange(Options.ImplicitPCHInclude, ""), Files, Containers);
    if (!llvm::is_contained(Options.Includes, Header))
      Options.Includes.insert(Options.Includes.begin(), Header);
  }

  static std::string originalOf(const std::string &Compiled, FileManager &Files,
                                PCHContainerOperations &Containers) {
    // The driver turns `-include a.h` into `a.h.gch` if there is such a file.
    StringRef Beside = StringRef(Compiled).rsplit('.').first;
    if (llvm::sys::fs::is_regular_file(Beside))
      return Beside.str();
    IgnoringDiagConsumer Silence;
#if LLVM_VERSION_MAJOR >= 21
    DiagnosticOptions Defaults;
#else
    auto *Defaults = new DiagnosticOptions;
#endif
    DiagnosticsEngine Diagnostics(llvm::makeIntrusiveRefCnt<DiagnosticIDs>(),
                                  Defaults, &Silence,
                                  /*ShouldOwnClient=*/false);
    return ASTReader::getOriginalSourceFile(
        Compiled, Files, Containers.getRawReader(), Diagnostics);
  }
};

/// The driver finds the C++ library from its own path, and `__FILE__` shows
/// how.
Strings driverCommand(Strings Words) {
  // The plugin sees such a command where the driver has several jobs.
  if (Words.size() > 1 && Words[1] == "-cc1")
    return Words;
  std::string Named = Words.front();
  llvm::SmallString<128> Real;
  llvm::ErrorOr<std::string> Found = llvm::sys::findProgramByName(Named);
  bool IsClang = Found && !llvm::sys::fs::real_path(*Found, Real) &&
                 llvm::sys::path::filename(Real).contains("clang");
  Words.front() = IsClang ? Real.str() : TIA_LLVM_DIRECTORY "/bin/clang";
  tooling::addTargetAndModeForProgramName(Words, Named);
  Words.insert(Words.begin() + 1,
               {"-resource-dir", TIA_LLVM_DIRECTORY "/lib/clang/" +
                                     std::to_string(LLVM_VERSION_MAJOR)});
  // The driver writes these files itself, or splits the compile into several.
  Strings Kept;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (Word == "-MJ")
      ++I;
    else if (!Word.starts_with("-MJ") &&
             !Word.ltrim('-').starts_with("save-temps") &&
             Word != "-fno-integrated-as")
      Kept.push_back(Word.str());
  }
  return Kept;
}

Error extract(StringRef Output, StringRef OverlayFile, Strings Words) {
  auto System = readOverlay(OverlayFile);
  if (!System)
    return System.takeError();
  auto Files =
      llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), *System);
  Extractor Action;
  tooling::ToolInvocation(driverCommand(std::move(Words)), &Action, Files.get(),
                          std::make_shared<PCHContainerOperations>())
      .run();
  if (!Action.Result)
    return failure("the unit was not recorded");
  llvm::SmallString<128> Directory;
  if (std::error_code Code = llvm::sys::fs::current_path(Directory))
    return llvm::errorCodeToError(Code);

  Action.Result->WorkingDirectory = Directory.str();
  Expected<std::string> Bytes = encodeRecord(*Action.Result);
  if (!Bytes)
    return Bytes.takeError();
  return llvm::writeToOutput(Output, [&](llvm::raw_ostream &Out) {
    Out << *Bytes;
    return Error::success();
  });
}

} // namespace
} // namespace tia

int main(int Count, char **Words) {
  if (Count < 4) {
    llvm::errs() << "This program is a helper that tia starts by itself.\n";
    return 1;
  }
  llvm::Error Failed =
      tia::extract(Words[1], Words[2], {Words + 3, Words + Count});
  if (!Failed)
    return 0;
  llvm::errs() << "error: " << toString(std::move(Failed)) << "\n";
  return 1;
}
