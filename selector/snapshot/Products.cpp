#include "selector/snapshot/Products.h"
#include "indexer/systems/CompileCommands.h"
#include "indexer/systems/InputGraph.h"

namespace tia {

ProductChanges followRules(const Strings &Products, Blame Changes,
                           BuildRules &Rules) {
  std::map<std::string, Strings> Users;
  InputGraph Graph(Products, Rules);
  for (const auto &[Output, Inputs] : Graph.Direct)
    for (const std::string &Input : Inputs)
      Users[Input].push_back(Output.str());
  for (Strings &Outputs : llvm::make_second_range(Users))
    llvm::sort(Outputs);

  auto Spread = [&](Blame Reached) {
    auto Starts = llvm::make_first_range(Reached);
    Strings Work(Starts.begin(), Starts.end());
    // NOLINTNEXTLINE(modernize-loop-convert): Work grows.
    for (size_t Next = 0; Next < Work.size(); ++Next)
      for (const std::string &User : Users[Work[Next]])
        if (Reached.try_emplace(User, Reached[Work[Next]]).second)
          Work.push_back(User);
    return Reached;
  };
  Blame Sources;
  for (StringRef File : Graph.Direct.keys())
    if (isSourceFile(File))
      Sources[File.str()];
  Blame Compiled = Spread(std::move(Sources));
  ProductChanges Result{Spread(std::move(Changes))};
  for (const std::string &Product : Products)
    if (!Compiled.contains(Product))
      Result.Opaque.insert(Product);
  return Result;
}

} // namespace tia
