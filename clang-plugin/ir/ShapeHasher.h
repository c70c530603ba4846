// Hashes what instructions share: types by structure, attributes by value and
// metadata by content. Names and numbers that the compiler gave them are left
// out, and each result is remembered.
#ifndef TIA_CLANG_PLUGIN_IR_SHAPEHASHER_H
#define TIA_CLANG_PLUGIN_IR_SHAPEHASHER_H

#include "clang-plugin/ir/HashStream.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/Metadata.h"

namespace tia {

class ShapeHasher {
public:
  explicit ShapeHasher(llvm::LLVMContext &Context);

  Hash type(llvm::Type *Root);
  Hash attributes(llvm::AttributeList List);
  /// 0 for what holds nothing but debug information.
  Hash metadata(const llvm::Metadata *Root);
  void addAttachments(HashStream &Out,
                      ArrayRef<std::pair<unsigned, llvm::MDNode *>> Attached);

private:
  llvm::SmallVector<StringRef> KindNames;
  llvm::DenseMap<llvm::Type *, Hash> Types;
  llvm::DenseMap<llvm::AttributeList, Hash> Attributes;
  llvm::DenseMap<const llvm::Metadata *, Hash> Nodes;
};

} // namespace tia

#endif
