#include "indexer/scan/Extraction.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ThreadPool.h"
#include <mutex>

namespace tia {

static std::string prefixOf(const ExtractionOptions &Options) {
  return realPath(realPath(Options.Owner) + "/../..");
}

std::string helperPath(StringRef Name, const ExtractionOptions &Options) {
  return prefixOf(Options) + "/libexec/tia/" + Name.str();
}

static std::string helperFor(StringRef Major,
                             const ExtractionOptions &Options) {
  return helperPath("extract-clang", Options) +
         (Major.empty() ? llvm::utostr(LLVM_VERSION_MAJOR) : Major.str());
}

bool hasHelperFor(StringRef Major, const ExtractionOptions &Options) {
  return isRegularFile(helperFor(Major, Options));
}

Hash hashOfInstall(const ExtractionOptions &Options, Cache &Memos) {
  std::string Helper = helperFor("", Options),
              Program = prefixOf(Options) + "/bin/tia";
  return combine(Memos.hashOfFile(Helper, statusOf(Helper)),
                 Memos.hashOfFile(Program, statusOf(Program)));
}

static Expected<std::string> extractOne(const ExtractionJob &Job,
                                        const std::string &Output,
                                        const std::string &Overlay,
                                        const ExtractionOptions &Options) {
  std::string Helper = helperFor(Job.Major, Options);
  if (!isRegularFile(Helper))
    return failure("there is no " + Helper + "; build tia for that Clang");
  Command Run{{Helper, Output, Overlay}, Job.Step.Directory};
  llvm::append_range(Run.Words,
                     expandResponseFiles(Job.Step.Words, Job.Step.Directory));
  Expected<Outcome> Result = runProcess(Run);
  if (!Result)
    return Result.takeError();
  if (Result->succeeded())
    return readText(Output);
  for (StringRef Line : llvm::split(Result->Output, '\n'))
    if (Line.contains("error: ") && !Line.contains("unknown argument"))
      return failure(Line);
  return failure("the helper " + Result->describe());
}

void extractRecords(llvm::MutableArrayRef<ExtractionJob> Jobs,
                    const FileOverlay &Overlay,
                    const ExtractionOptions &Options) {
  if (Jobs.empty())
    return;
  llvm::json::Object Files;
  for (const auto &[Path, StandIn] : Overlay)
    if (llvm::json::isUTF8(Path))
      Files[Path] = StandIn;
  auto Scratch = ScratchFolder::create();
  std::string Folder = Scratch ? (*Scratch)->Path : "";
  if (Error Failed =
          Scratch ? writeAtomically(Folder + "/overlay",
                                    llvm::formatv("{0}", llvm::json::Value(
                                                             std::move(Files)))
                                        .str())
                  : Scratch.takeError()) {
    std::string Problem = toString(std::move(Failed));
    for (ExtractionJob &Job : Jobs)
      Job.Problem = Problem;
    return;
  }
  std::mutex Mutex;
  size_t Done = 0;
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Options.Jobs));
  for (size_t I = 0; I < Jobs.size(); ++I)
    Pool.async([&, I] {
      ExtractionJob &Job = Jobs[I];
      if (auto Bytes = extractOne(Job, Folder + "/" + llvm::utostr(I),
                                  Folder + "/overlay", Options))
        Job.Frame = std::move(*Bytes);
      else
        Job.Problem = toString(Bytes.takeError());
      std::lock_guard Lock(Mutex);
      Options.OnProgress(++Done, Jobs.size(), Job.Step.Source);
    });
}

} // namespace tia
