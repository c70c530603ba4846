// Hashes what instructions share: types by structure, attributes by value and
// metadata by content. Names and numbers that the compiler gave them are left
// out, and each result is remembered.
//
// Code that only reaches into an object depends on the members that it uses,
// and not on the others. Code that makes or copies one depends on all of it.
#ifndef TIA_CLANG_PLUGIN_IR_SHAPEHASHER_H
#define TIA_CLANG_PLUGIN_IR_SHAPEHASHER_H

#include "clang-plugin/ir/HashStream.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

namespace tia {

class ShapeHasher {
public:
  explicit ShapeHasher(const llvm::Module &Unit);

  Hash type(llvm::Type *Root);
  Hash attributes(llvm::AttributeList List);
  /// Adds the offsets and strides. Gives the operands that are left to add.
  llvm::SmallVector<const llvm::Value *, 2>
  addAddress(HashStream &Out, const llvm::GEPOperator &Address) const;
  /// 0 for what holds nothing but debug information.
  Hash metadata(const llvm::Metadata *Root);
  void addAttachments(HashStream &Out,
                      ArrayRef<std::pair<unsigned, llvm::MDNode *>> Attached);

private:
  Hash accessTag(const llvm::MDNode &Tag);

  const llvm::DataLayout &Layout;
  llvm::SmallVector<StringRef> KindNames;
  llvm::DenseMap<llvm::Type *, Hash> Types;
  llvm::DenseMap<llvm::AttributeList, Hash> Attributes;
  llvm::DenseMap<const llvm::Metadata *, Hash> Nodes, Tags;
};

} // namespace tia

#endif
