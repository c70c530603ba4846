#include "cli/Commands.h"
#include "selector/results/ResultStore.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia::cli {

Expected<Exit> cacheStats(const Arguments &Args) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  Expected<uint64_t> Limit = resultsSizeLimit();
  if (!Limit)
    return Limit.takeError();
  ResultStore Store(resultsPath(Opened->Paths.BuildDirectory));
  size_t Count = Store.count();
  ResultTotals Totals = Store.totals();
  if (!Store.Problem.empty())
    return failure("cannot read " + Store.Path + ": " + Store.Problem +
                   ". `tia cache clear` removes it.");
  uint64_t Size = 0;
  if (llvm::sys::fs::file_size(Store.Path, Size))
    Size = 0;
  double Saved = static_cast<double>(Totals.Microseconds) / 1e6;
  if (Args.Form == Format::Json)
    return finish(
        Args,
        jsonDocument(llvm::json::Object{{"path", jsonText(Store.Path)},
                                        {"results", Count},
                                        {"bytes", Size},
                                        {"limit", *Limit},
                                        {"ran", Totals.Ran},
                                        {"cached", Totals.Spared},
                                        {"seconds_saved", Saved}}),
        Exit::Success);
  return finish(
      Args,
      llvm::formatv("{0}: {1} in {2} of at most {3} KiB.\n"
                    "Tests ran {4}, and were spared {5}, saving {6}.\n",
                    printable(Store.Path), counted(Count, "result"), Size >> 10,
                    *Limit >> 10, counted(Totals.Ran, "time"),
                    counted(Totals.Spared, "time"), durationText(Saved))
          .str(),
      Exit::Success);
}

Expected<Exit> cacheClear(const Arguments &Args) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  const std::string &Build = Opened->Paths.BuildDirectory;
  std::string Path = resultsPath(Build);
  // A last run of the first release would vouch for its tests by itself.
  std::ignore = llvm::sys::fs::remove_directories(Build + "/.tia/runs");
  for (const std::string &File : {Path, Path + "-journal"})
    if (std::error_code Code = llvm::sys::fs::remove(File))
      return failure("cannot remove " + File + ": " + Code.message() + ".");
  printNotes({"Forgot all results. The next `tia run` runs every test."});
  return Exit::Success;
}

} // namespace tia::cli
