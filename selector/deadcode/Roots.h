// Where the search for live code starts.
#ifndef TIA_SELECTOR_DEADCODE_ROOTS_H
#define TIA_SELECTOR_DEADCODE_ROOTS_H

#include "selector/deadcode/UseGraph.h"

namespace tia::dead {

/// The strongest reason to keep something, strongest first.
enum class Reach : uint8_t {
  Product,
  Tests,
  /// Only code that is never reported needs it. Deleting it would break that.
  Kept,
  None
};

struct Root {
  VertexId Target = 0;
  Reach Level = Reach::Product;
  /// See Vertex::MayNeed.
  bool WaitsForParent = false;
  /// For example "the main function of build/app".
  StringRef Reason;
};

/// Which files the user wants findings in.
struct PathFilter {
  /// Empty for all.
  std::vector<Glob> Only;
  std::vector<Glob> Exclude;

  bool allows(StringRef Path) const;
};

struct Roots {
  std::vector<Root> All;
  /// What they point into, so a copy would not do. All exports of a library
  /// share one.
  std::unique_ptr<llvm::StringSet<>> Reasons =
      std::make_unique<llvm::StringSet<>>();
  /// False if nothing says what the project is for, so all would seem dead.
  bool HasProduct = false;
  Strings Notes;
};

/// Adds a vertex to G for each file that no record speaks for.
Roots findRoots(UseGraph &G, Inventory &Builds, const PathFilter &Filter);

/// "ns::parse" for "ns::parse(int)".
StringRef withoutParameters(StringRef Name);

} // namespace tia::dead

#endif
