#include "indexer/scan/SeenCommands.h"
#include "indexer/scan/HeaderScan.h"
#include "support/Files.h"

namespace tia {

SeenCommands::SeenCommands(const RecordPool &Records, const Workspace &Paths,
                           Cache &Memos) {
  std::vector<IndexedUnit> Units;
  auto Read = [&](Index &From) {
    return readUnits(From, Commands::Read).moveInto(Units);
  };
  // Only this index lists the objects that the plugin has not seen.
  if (!Memos.use(Read))
    return;
  for (IndexedUnit &Unit : Units)
    add(std::move(Unit));

  // Under `make -C lib`, the plugin keeps an index in `lib`.
  for (const std::string &Folder : Records.BuildDirectories) {
    std::string Real = realPath(Folder), File = indexPath(Real);
    if (File == Memos.Path || !isRegularFile(File) ||
        !(pathBelow(Paths.Top, Real) || pathBelow(Paths.BuildDirectory, Real)))
      continue;
    if (auto Other = llvm::expectedToOptional(Index::open(File));
        Other && !llvm::errorToBool(Read(*Other)))
      for (IndexedUnit &Unit : Units)
        add(std::move(Unit));
  }
}

void SeenCommands::add(IndexedUnit Unit) {
  auto Namesakes =
      llvm::make_second_range(llvm::make_range(Compiles.equal_range(Unit.Key)));
  auto Known = llvm::find_if(
      Namesakes, [&](const Compile &C) { return C.Output == Unit.Object; });
  Compile &Own = Known != Namesakes.end()
                     ? *Known
                     : Compiles.emplace(Unit.Key, Compile{Unit.Object})->second;
  Own.Links = Unit.Stamp == 0;
  if (Unit.Command.size() < 2 ||
      (!Own.Links && Unit.Stamp != stampOfObject(Unit.Object)))
    return;
  Own.Step = {Unit.Command.front(),
              {Unit.Command.begin() + 1, Unit.Command.end()},
              Unit.Source,
              Own.Links ? Unit.Object + "(" + Unit.Source + ")" : Unit.Object};
}

const CompileStep *SeenCommands::find(const Record &Unit,
                                      StringRef Container) const {
  auto Makers =
      llvm::make_second_range(llvm::make_range(Compiles.equal_range(Unit.Key)));
  for (const Compile &Own : Makers)
    if (Own.Output == Container)
      return Own.Step.Words.empty() ? nullptr : &Own.Step;
  const CompileStep *Found = nullptr;
  for (const Compile &Own : Makers) {
    if (Own.Links)
      continue;
    // An object that is newer may have replaced one with other flags.
    if (Own.Step.Words.empty() || modified(Own.Output) > modified(Container) ||
        (Found &&
         (Found->Directory != Own.Step.Directory ||
          wordsWithoutOutputs(*Found) != wordsWithoutOutputs(Own.Step))))
      return nullptr;
    Found = &Own.Step;
  }
  return Found;
}

std::vector<const CompileStep *> SeenCommands::all() const {
  std::vector<const CompileStep *> Steps;
  for (const Compile &Own : llvm::make_second_range(Compiles))
    if (!Own.Step.Words.empty())
      Steps.push_back(&Own.Step);
  llvm::sort(Steps, [](const auto *A, const auto *B) {
    return A->Object < B->Object;
  });
  return Steps;
}

} // namespace tia
