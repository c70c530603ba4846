#include "selector/deadcode/Analysis.h"

namespace tia::dead {

Expected<std::unique_ptr<Analysis>> analyse(const InventoryOptions &Options,
                                            PathFilter Filter) {
  Expected<Inventory> Builds = takeInventory(Options);
  if (!Builds)
    return Builds.takeError();
  llvm::append_range(Filter.Exclude, Builds->Config.Exclude);
  auto Result = std::make_unique<Analysis>(
      Analysis{std::move(*Builds), std::move(Filter)});
  if (Error Failed = buildUseGraph(Result->Builds).moveInto(Result->Graph))
    return Failed;
  if (llvm::none_of(Result->Graph.Files,
                    [](const CodeFile &File) { return File.IsOwn; }))
    return failure("none of the sources, such as " +
                   Result->Graph.Files.front().Path + ", is the own code of " +
                   Result->Builds.Paths.Root +
                   ". Name the source folder with --root.");
  Result->Starts = findRoots(Result->Graph, Result->Builds, Result->Filter);
  Result->Marks = markLive(Result->Graph, Result->Starts);
  return Result;
}

} // namespace tia::dead
