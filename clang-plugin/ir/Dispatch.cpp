#include "clang-plugin/ir/Dispatch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace tia {

/// So that a slot's code has room for its position.
constexpr uint64_t MostSlots = 1 << 16;

/// An override has the signature of what it overrides. Units of one program may
/// come from different releases of Clang, so this uses none of LLVM's numbers.
static uint32_t signatureOf(const FunctionType &Prototype) {
  uint32_t PartialHash = 0;
  for (const Type *Part : Prototype.subtypes())
    PartialHash =
        PartialHash * 31 + (Part->isIntegerTy() ? 3 + Part->getIntegerBitWidth()
                            : Part->isPointerTy() ? 2
                            : Part->isVoidTy()    ? 1
                                                  : 3);
  return PartialHash % ((1 << SignatureBits) - 1) + 1;
}

static void addSlotLoaded(const Value &Callee, const CallBase &Call,
                          std::vector<SlotCode> &Slots) {
  // Control-flow integrity, relative vtables and pointer authentication.
  auto IsDisguised = [](const Value *V) {
    const auto *Part = dyn_cast<ExtractValueInst>(V);
    return isa<IntrinsicInst, IntToPtrInst>(Part ? Part->getAggregateOperand()
                                                 : V);
  };
  const auto *Load = dyn_cast<LoadInst>(&Callee);
  if (!Load) {
    if (IsDisguised(&Callee))
      Slots.push_back(AnySlot);
    return;
  }
  const DataLayout &Sizes = Call.getModule()->getDataLayout();
  const Value *Address = Load->getPointerOperand();
  APInt Offset(Sizes.getIndexTypeSizeInBits(Address->getType()), 0);
  const Value *Table = Address->stripAndAccumulateConstantOffsets(
      Sizes, Offset, /*AllowNonInbounds=*/true);
  if (IsDisguised(Table))
    return Slots.push_back(AnySlot);
  uint64_t Position = Offset.getZExtValue() / Sizes.getPointerSize();
  if (!isa<LoadInst>(Table) || Position >= MostSlots)
    return;
  // C code that treats an object as a struct of pointers has its own
  // prototypes.
  const auto *Field = dyn_cast<GEPOperator>(Address);
  bool IsInStruct = Field && Field->getSourceElementType()->isStructTy();
  Slots.push_back(slotCode(
      Position, IsInStruct ? 0 : signatureOf(*Call.getFunctionType())));
}

void addSlotsCalled(const CallBase &Call, std::vector<SlotCode> &Slots) {
  // C may keep the function in a variable before it calls it.
  if (const auto *Load = dyn_cast<LoadInst>(Call.getCalledOperand());
      Load && isa<AllocaInst>(Load->getPointerOperand()))
    for (const User *Use : Load->getPointerOperand()->users())
      if (const auto *Store = dyn_cast<StoreInst>(Use))
        addSlotLoaded(*Store->getValueOperand(), Call, Slots);
  const auto *Choice = dyn_cast<PHINode>(Call.getCalledOperand());
  if (!Choice)
    return addSlotLoaded(*Call.getCalledOperand(), Call, Slots);
  // A member pointer. Its half for plain methods is a cast of an integer.
  for (const Value *Callee : Choice->incoming_values())
    if (!isa<IntToPtrInst>(Callee))
      addSlotLoaded(*Callee, Call, Slots);
}

void addSlotsNamed(const ConstantStruct &Pair, std::vector<SlotCode> &Slots) {
  if (Pair.getNumOperands() != 2)
    return;
  const auto *Offset = dyn_cast<ConstantInt>(Pair.getOperand(0));
  const auto *Adjustment = dyn_cast<ConstantInt>(Pair.getOperand(1));
  if (!Offset || !Adjustment || Offset->getType() != Adjustment->getType() ||
      Offset->getBitWidth() < 32)
    return;
  // A virtual method is marked by an odd offset, or on Arm an odd adjustment.
  uint64_t Position = Offset->getLimitedValue() / (Offset->getBitWidth() / 8);
  if ((Offset->getValue()[0] || Adjustment->getValue()[0]) &&
      Position < MostSlots)
    Slots.push_back(slotCode(Position, 0));
}

void addSlotsStored(const StoreInst &Store, std::vector<SlotCode> &Slots) {
  const auto *Number = dyn_cast<ConstantInt>(Store.getValueOperand());
  const auto *Field = dyn_cast<GEPOperator>(Store.getPointerOperand());
  if (!Number || !Field || !Number->getValue()[0] ||
      Number->getBitWidth() !=
          Store.getModule()->getDataLayout().getPointerSizeInBits())
    return;
  // The pair has no name. Some releases of Clang go by bytes instead.
  const auto *Pair = dyn_cast<StructType>(Field->getSourceElementType());
  if (Pair ? !Pair->isLiteral()
           : !Field->getSourceElementType()->isIntegerTy(8))
    return;
  uint64_t Position = Number->getLimitedValue() / (Number->getBitWidth() / 8);
  if (!Triple(Store.getModule()->getTargetTriple()).isX86())
    Slots.push_back(AnySlot);
  else if (Position < MostSlots)
    Slots.push_back(slotCode(Position, 0));
}

DenseMap<const Value *, EdgeTag> slotsOf(const GlobalVariable &Table) {
  // The offset to the whole object, and its type.
  constexpr unsigned BeforeMethods = 2;
  DenseMap<const Value *, EdgeTag> Tags;
  for (const Use &Part : Table.getInitializer()->operands()) {
    const auto *Entries = dyn_cast<ConstantArray>(Part);
    for (unsigned I = BeforeMethods; Entries && I < Entries->getNumOperands();
         ++I) {
      const auto *Method = dyn_cast<GlobalValue>(Entries->getOperand(I));
      const auto *Prototype =
          Method ? dyn_cast<FunctionType>(Method->getValueType()) : nullptr;
      if (!Prototype)
        continue;
      // With an incomplete type among its parameters, it is declared without
      // any.
      EdgeTag Tag = Prototype->getNumParams() == 0 || I >= MostSlots
                        ? AddressEdge
                        : slotCode(I - BeforeMethods, signatureOf(*Prototype));
      if (auto [Known, IsNew] = Tags.try_emplace(Method, Tag);
          Known->second != Tag)
        Known->second = AddressEdge;
    }
  }
  return Tags;
}

} // namespace tia
