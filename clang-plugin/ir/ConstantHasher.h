// Hashes constants by content, and notes the globals that they mention.
#ifndef TIA_CLANG_PLUGIN_IR_CONSTANTHASHER_H
#define TIA_CLANG_PLUGIN_IR_CONSTANTHASHER_H

#include "clang-plugin/SourceFacts.h"
#include "clang-plugin/ir/ShapeHasher.h"
#include "indexer/record/Symbol.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalObject.h"

namespace tia {

/// The name under which each symbol of a module is recorded.
using NameTable = llvm::DenseMap<const llvm::GlobalValue *, std::string>;

/// One symbol while it is being hashed. See Symbol for the fields' meaning.
struct PartialHash {
  HashStream Body;
  HashStream AssertionLines;
  HashStream OtherLines;
  bool Unhashable = false;
  llvm::SmallSetVector<const llvm::GlobalValue *, 16> Mentions;
  /// Those of Mentions that it calls, now or at exit.
  llvm::SmallPtrSet<const llvm::Value *, 16> Callees;
  std::vector<SlotCode> Slots;
  SideEffects Does = SideEffects::Plain;
  /// The text of each asm statement.
  std::vector<StringRef> Assembly;
  Strings Paths;
  /// Numbers the aggregates and private globals met so far, which may be
  /// shared or refer to themselves.
  llvm::SmallDenseMap<const llvm::Constant *, unsigned, 8> Seen;
};

/// String literals and the like have numbered names (`.str.12`), so they are
/// no symbols: their content counts as part of each user.
bool isHashedByContent(const llvm::GlobalValue &Global);

class ConstantHasher {
public:
  ConstantHasher(ShapeHasher &Shapes, const NameTable &Names,
                 const SourceFacts &Facts)
      : Shapes(Shapes), Names(Names), Facts(Facts) {}

  void add(PartialHash &Out, const llvm::Constant &Root);
  /// Linkage, visibility, section and so on.
  void addProperties(PartialHash &Out, const llvm::GlobalValue &Global);
  /// The definition of a variable, alias or ifunc.
  void addDefinition(PartialHash &Out, const llvm::GlobalValue &Global);

  ShapeHasher &shapes() { return Shapes; }
  /// Every C string met so far.
  ArrayRef<StringRef> strings() const { return AllStrings.getArrayRef(); }

private:
  void addOne(PartialHash &Out, const llvm::Constant &C);
  void addGlobal(PartialHash &Out, const llvm::GlobalValue &Global);
  void addString(PartialHash &Out, StringRef Text);
  void addExpression(PartialHash &Out, const llvm::ConstantExpr &Expression);
  void pushOperands(PartialHash &Out, const llvm::Constant &C);

  ShapeHasher &Shapes;
  const NameTable &Names;
  const SourceFacts &Facts;
  /// Constants can nest deeper than the machine's stack allows.
  llvm::SmallVector<const llvm::Constant *> Stack;
  llvm::SetVector<StringRef> AllStrings;
};

/// The position of a block among those whose address is taken.
unsigned labelNumber(const llvm::BasicBlock &Block);

} // namespace tia

#endif
