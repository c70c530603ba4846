// Which products of the build a change can have altered, by its rules alone.
#ifndef TIA_SELECTOR_SNAPSHOT_PRODUCTS_H
#define TIA_SELECTOR_SNAPSHOT_PRODUCTS_H

#include "indexer/systems/BuildRules.h"
#include <map>

namespace tia {

/// By canonical path, the changed file that is to blame.
using Blame = std::map<std::string, std::string>;

struct ProductChanges {
  /// Changes itself, and each product that is made from one of them.
  Blame Changed;
  /// Products whose rules show no source file, such as those of an external
  /// project. Nothing is known about them.
  llvm::StringSet<> Opaque;
};

ProductChanges followRules(const Strings &Products, Blame Changes,
                           BuildRules &Rules);

} // namespace tia

#endif
