// Builds snapshots by hand, so that selection is tested without a compiler.
#ifndef TIA_TESTS_UNIT_MODEL_H
#define TIA_TESTS_UNIT_MODEL_H

#include "selector/select/Selection.h"

namespace tia {

/// One GoogleTest program, `<build>/unit_test`. Lists are separated by spaces.
class Model {
public:
  /// Later calls add to this unit.
  Model &unit(StringRef File);
  Model &define(StringRef Name, Hash Body, StringRef Mentions = "",
                Linkage Link = Linkage::Strong);
  /// The test `T.<Name>`.
  Model &test(StringRef Name, StringRef Mentions);
  Model &initializer(StringRef Name, uint32_t Priority = 65535);
  Model &marker(StringRef Function, MarkerKind Kind, StringRef Argument = "");
  Model &foreign(ForeignObject Object);
  Model &file(StringRef Path, Hash Content);

  Record &lastUnit() { return Units.back(); }
  Record &unitNamed(StringRef File) {
    return *llvm::find_if(
        Units, [&](const Record &Unit) { return Unit.mainFile() == File; });
  }
  Symbol &symbol(StringRef Name) {
    return lastUnit().Symbols.edit()[indexOf(Name)];
  }
  Snapshot snapshot() const;

  Binary Executable{"<build>/unit_test"};
  std::vector<TestCase> Tests;
  History Results;

private:
  SymbolIndex indexOf(StringRef Name);

  std::vector<Record> Units;
  std::map<std::string, Hash> Files;
};

} // namespace tia

#endif
