#include "indexer/systems/InputGraph.h"

namespace tia {

InputGraph::InputGraph(const Strings &Products, BuildRules &Rules,
                       const llvm::StringMap<Strings> &More) {
  for (const std::string &Product : Products)
    Direct[Product];
  for (Strings Level = Products; !Level.empty();)
    for (auto &Rule : Rules.inputsOf(std::exchange(Level, {}))) {
      llvm::append_range(Rule.second, More.lookup(Rule.first()));
      for (const std::string &Input : Rule.second)
        if (Direct.try_emplace(Input).second)
          Level.push_back(Input);
      Direct[Rule.first()] = std::move(Rule.second);
    }
}

std::set<StringRef> InputGraph::inputsOf(StringRef Product) const {
  std::set<StringRef> Found;
  for (std::vector<StringRef> Work = {Product}; !Work.empty();) {
    auto Rule = Direct.find(Work.back());
    Work.pop_back();
    if (Rule != Direct.end() && Found.insert(Rule->first()).second)
      llvm::append_range(Work, Rule->second);
  }
  return Found;
}

} // namespace tia
