// Which entries of vtables code can call.
//
// A virtual call loads a function from a constant offset behind a pointer that
// it has just loaded. A call through a member pointer has no such offset, so
// the slot counts where the member pointer is made. A table of function
// pointers in C looks like a virtual call too, which only selects more.
#ifndef TIA_CLANG_PLUGIN_IR_DISPATCH_H
#define TIA_CLANG_PLUGIN_IR_DISPATCH_H

#include "indexer/record/Symbol.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

namespace tia {

/// Call has a computed callee.
void addSlotsCalled(const llvm::CallBase &Call, std::vector<SlotCode> &Slots);

/// If Pair can be a pointer to a virtual method, adds its slot.
void addSlotsNamed(const llvm::ConstantStruct &Pair,
                   std::vector<SlotCode> &Slots);

/// The same for half of such a pair. Clang fills a local array or struct that
/// is mostly zeros number by number.
void addSlotsStored(const llvm::StoreInst &Store, std::vector<SlotCode> &Slots);

/// For the vtable of a class without virtual bases. A method that is in several
/// slots, or whose signature is unknown here, gets AddressEdge.
llvm::DenseMap<const llvm::Value *, EdgeTag>
slotsOf(const llvm::GlobalVariable &Table);

} // namespace tia

#endif
