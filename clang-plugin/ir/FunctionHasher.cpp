#include "clang-plugin/ir/FunctionHasher.h"
#include "clang-plugin/ir/Dispatch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace tia {
namespace {

class FunctionHasher {
public:
  FunctionHasher(PartialHash &Out, const Function &Body,
                 ConstantHasher &Constants, const Unwinding &Calls,
                 const SourceFacts &Facts)
      : Out(Out), Body(Body), Constants(Constants), Shapes(Constants.shapes()),
        Facts(Facts), Flow(Body, Calls) {
    auto Own = Facts.Definitions.find(factKey(Body.getName()));
    if (Own != Facts.Definitions.end())
      OwnLines = &Own->second.Lines;
  }

  void run() {
    Constants.addProperties(Out, Body);
    Out.Body.add(Shapes.type(Body.getFunctionType()), Body.getCallingConv(),
                 Shapes.attributes(Body.getAttributes()),
                 Body.getAlign().valueOrOne().value());
    if (Body.hasPrefixData())
      Constants.add(Out, *Body.getPrefixData());
    Out.Body.add('|');
    if (Body.hasPrologueData())
      Constants.add(Out, *Body.getPrologueData());

    addBlockName(&Body.getEntryBlock());
    // NOLINTNEXTLINE(modernize-loop-convert): Pending grows.
    for (size_t Next = 0; Next < Pending.size(); ++Next)
      addChain(Pending[Next]);
  }

private:
  /// Adds a block, and those that merely continue it, as one.
  void addChain(const BasicBlock *Block) {
    Out.Body.add('B', Block->hasAddressTaken() ? labelNumber(*Block) + 1 : 0);
    for (;;) {
      const BasicBlock *Only = Flow.onlySuccessor(*Block);
      for (const Instruction &I : *Block)
        if (Only && isa<BranchInst>(I))
          addAttachments(I);
        else if (!isNoise(I))
          addInstruction(I, Only != nullptr);
      if (!Flow.continuation(*Block)) {
        if (Only)
          addBlockName(Only);
        return;
      }
      Block = Only;
    }
  }

  /// A stack slot of fixed size. It is added where it is first used, since
  /// some exist only for landing pads that cannot run.
  static const AllocaInst *asSlot(const Value *V) {
    const auto *Slot = dyn_cast<AllocaInst>(V);
    return Slot && Slot->isStaticAlloca() ? Slot : nullptr;
  }

  bool isNoise(const Instruction &I) {
    if (const AllocaInst *Slot = asSlot(&I)) {
      // Even unused, a large one can overflow the stack.
      std::optional<TypeSize> Size =
          Slot->getAllocationSize(Body.getParent()->getDataLayout());
      return Size && Size->getKnownMinValue() < 4096;
    }
    const auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || isa<GlobalValue>(Store->getValueOperand()))
      return isa<DbgInfoIntrinsic>(I);
    const AllocaInst *Slot = asSlot(Store->getPointerOperand());
    return Slot && isNeverRead(*Slot);
  }

  /// Clang keeps flags and values in slots for the sake of landing pads.
  bool isNeverRead(const AllocaInst &Slot) {
    auto [Known, IsNew] = NeverRead.try_emplace(&Slot);
    if (IsNew)
      Known->second = all_of(Slot.uses(), [&](const Use &U) {
        const auto *Write = dyn_cast<StoreInst>(U.getUser());
        return (Write && Write->isSimple() &&
                U.getOperandNo() == StoreInst::getPointerOperandIndex()) ||
               !Flow.isLive(cast<Instruction>(U.getUser())->getParent());
      });
    return Known->second;
  }

  void addInstruction(const Instruction &I, bool CannotUnwind) {
    bool IsPlainCall = CannotUnwind && isa<InvokeInst>(I);
    Out.Body.add('I', IsPlainCall ? unsigned{Instruction::Call} : I.getOpcode(),
                 Shapes.type(I.getType()), I.getRawSubclassOptionalData());
    if (!I.getType()->isVoidTy())
      addLocal(&I);
    addOwnFields(I);
    if (const auto *Call = dyn_cast<CallBase>(&I))
      addCall(*Call, IsPlainCall);
    else if (const auto *Phi = dyn_cast<PHINode>(&I))
      addPhi(*Phi);
    else if (const auto *Address = dyn_cast<GEPOperator>(&I))
      for (const Value *Operand : Shapes.addAddress(Out.Body, *Address))
        addValue(Operand);
    else
      for (const Use &Operand : I.operands())
        if (!isa<StoreInst, ReturnInst>(I) || !addAsOtherLine(Operand))
          addValue(Operand);
    addAttachments(I);
  }

  void addAttachments(const Instruction &I) {
    if (!I.hasMetadataOtherThanDebugLoc())
      return;
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    I.getAllMetadataOtherThanDebugLoc(Attached);
    Shapes.addAttachments(Out.Body, Attached);
  }

  void addAccess(const auto &Access) {
    Out.Body.add(Access.getAlign().value(), Access.isVolatile(),
                 Access.getSyncScopeID());
  }

  /// Adds what is neither an operand, a flag nor the result's type.
  void addOwnFields(const Instruction &I) {
    if (const auto *Load = dyn_cast<LoadInst>(&I)) {
      addAccess(*Load);
      Out.Body.add(Load->getOrdering());
    } else if (const auto *Store = dyn_cast<StoreInst>(&I)) {
      addAccess(*Store);
      addSlotsStored(*Store, Out.Slots);
      Out.Body.add(Store->getOrdering());
    } else if (const auto *Compare = dyn_cast<CmpInst>(&I)) {
      Out.Body.add(Compare->getPredicate());
    } else if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
      addSlot(*Slot);
    } else if (const auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
      addAccess(*Update);
      Out.Body.add(Update->getOrdering(), Update->getOperation());
    } else if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
      addAccess(*Exchange);
      Out.Body.add(Exchange->getSuccessOrdering(),
                   Exchange->getFailureOrdering(), Exchange->isWeak());
    } else if (const auto *Fence = dyn_cast<FenceInst>(&I)) {
      Out.Body.add(Fence->getOrdering(), Fence->getSyncScopeID());
    } else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
      Out.Body.addAll(Extract->getIndices());
    } else if (const auto *Insert = dyn_cast<InsertValueInst>(&I)) {
      Out.Body.addAll(Insert->getIndices());
    } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
      Out.Body.addAll(Shuffle->getShuffleMask());
    } else if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
      for (const auto &Case : Switch->cases())
        Out.Body.add(Case.getCaseValue()->getValue());
    } else if (const auto *Pad = dyn_cast<LandingPadInst>(&I)) {
      Out.Body.add(Pad->isCleanup());
      addValue(Body.getPersonalityFn());
    } else if (!isa<CallInst, InvokeInst, CallBrInst, PHINode,
                    GetElementPtrInst, BinaryOperator, UnaryOperator, CastInst,
                    SelectInst, FreezeInst, BranchInst, IndirectBrInst,
                    ReturnInst, ResumeInst, UnreachableInst, VAArgInst,
                    ExtractElementInst, InsertElementInst>(I)) {
      Out.Unhashable = true;
    }
  }

  void addSlot(const AllocaInst &Slot) {
    Out.Body.add(Shapes.type(Slot.getAllocatedType()), Slot.getAlign().value(),
                 Slot.isUsedWithInAlloca(), Slot.isSwiftError());
  }

  void addCall(const CallBase &Call, bool IsPlainCall) {
    const auto *Plain = dyn_cast<CallInst>(&Call);
    Out.Body.add(Shapes.type(Call.getFunctionType()), Call.getCallingConv(),
                 Shapes.attributes(Call.getAttributes()), Call.arg_size(),
                 Plain ? Plain->getTailCallKind() : CallInst::TCK_None);
    addValue(Call.getCalledOperand());
    noteCallee(Call);
    for (const Use &Argument : Call.args())
      if (isa<IntrinsicInst>(Call) ||
          !(addAsAssertionLine(Call, Argument) || addAsOtherLine(Argument)))
        addValue(Argument);
    for (unsigned I = 0; I < Call.getNumOperandBundles(); ++I) {
      OperandBundleUse Bundle = Call.getOperandBundleAt(I);
      Out.Body.add('[', Bundle.getTagName());
      for (const Use &Input : Bundle.Inputs)
        addValue(Input);
    }
    if (Call.isTerminator() && !IsPlainCall)
      for (unsigned I = 0; I < Call.getNumSuccessors(); ++I)
        addBlockName(Call.getSuccessor(I));
  }

  void noteCallee(const CallBase &Call) {
    const auto *Callee = dyn_cast<GlobalValue>(Call.getCalledOperand());
    if (const auto *Builtin = dyn_cast<IntrinsicInst>(&Call)) {
      // Such as those that set the rounding mode.
      const Function &Which = *Builtin->getCalledFunction();
      if (!Call.onlyReadsMemory() &&
          (Which.isTargetIntrinsic() ||
           Which.getName().starts_with("llvm.set.") ||
           Which.getName().starts_with("llvm.write_register")))
        Out.Does = SideEffects::Opaque;
    } else if (Callee) {
      Out.Callees.insert(Callee);
      if (Call.arg_size() == 0 || !Callee->getName().ends_with("atexit"))
        return;
      // A lambda arrives as the result of its conversion.
      if (isa<GlobalValue>(Call.getArgOperand(0)))
        Out.Callees.insert(Call.getArgOperand(0));
      else
        Out.Does = std::max(Out.Does, SideEffects::CallsPointer);
    } else if (!Call.isInlineAsm()) {
      Out.Does = std::max(Out.Does, SideEffects::CallsPointer);
      addSlotsCalled(Call, Out.Slots);
    }
  }

  void addPhi(const PHINode &Phi) {
    for (unsigned I = 0; I < Phi.getNumIncomingValues(); ++I) {
      const BasicBlock *From = Phi.getIncomingBlock(I);
      if (!Flow.isLive(From))
        continue;
      addBlockName(Flow.chainStart(From));
      addValue(Phi.getIncomingValue(I));
    }
  }

  static const ConstantInt *asLine(const Value *V) {
    const auto *Number = dyn_cast<ConstantInt>(V);
    bool Fits = Number && (Number->getType()->isIntegerTy(32) ||
                           Number->getType()->isIntegerTy(64));
    return Fits ? Number : nullptr;
  }

  /// Catch2 3 and Boost.Test pass an assertion's text with its length.
  bool isLengthOfAssertionText(const CallBase &Call, const Use &Argument,
                               uint64_t Value) const {
    unsigned Position = Argument.getOperandNo();
    const auto *Literal =
        Position > 0 ? dyn_cast<GlobalVariable>(Call.getOperand(Position - 1))
                     : nullptr;
    const auto *Data =
        Literal && isHashedByContent(*Literal)
            ? dyn_cast<ConstantDataArray>(Literal->getInitializer())
            : nullptr;
    return Data && Data->isCString() && Data->getAsCString().size() == Value &&
           Facts.AssertionTexts.contains(Data->getAsCString());
  }

  bool addAsAssertionLine(const CallBase &Call, const Use &Argument) {
    const ConstantInt *Line = asLine(Argument);
    if (!Line || !isa<GlobalValue>(Call.getCalledOperand()))
      return false;
    if (isLengthOfAssertionText(Call, Argument, Line->getZExtValue())) {
      Out.Body.add('T');
      return true;
    }
    StringRef Callee = Call.getCalledOperand()->getName();
    // The AST walk skips system headers, and they assert too.
    if (Callee != "__assert_fail" || Argument.getOperandNo() != 2) {
      auto Lines = Facts.AssertionLines.find(factKey(Callee));
      if (Lines == Facts.AssertionLines.end() ||
          !Lines->second.contains(Line->getZExtValue()))
        return false;
    }
    Out.Body.add('A');
    Out.AssertionLines.add(Line->getValue());
    return true;
  }

  bool addAsOtherLine(const Value *V) {
    const ConstantInt *Line = OwnLines ? asLine(V) : nullptr;
    if (!Line || !OwnLines->contains(Line->getZExtValue()))
      return false;
    Out.Body.add('L', Line->getBitWidth());
    Out.OtherLines.add(Line->getValue());
    return true;
  }

  void addValue(const Value *V) {
    if (isa<Instruction>(V)) {
      addLocal(V);
    } else if (const auto *C = dyn_cast<Constant>(V)) {
      Constants.add(Out, *C);
    } else if (const auto *Parameter = dyn_cast<Argument>(V)) {
      Out.Body.add('a', Parameter->getArgNo());
    } else if (const auto *Block = dyn_cast<BasicBlock>(V)) {
      addBlockName(Block);
    } else if (const auto *Asm = dyn_cast<InlineAsm>(V)) {
      Out.Body.add('m', Asm->getAsmString(), Asm->getConstraintString(),
                   Asm->hasSideEffects(), Asm->isAlignStack(),
                   Asm->getDialect(), Asm->canThrow());
      Out.Assembly.emplace_back(Asm->getAsmString());
    } else if (const auto *Wrapped = dyn_cast<MetadataAsValue>(V)) {
      Out.Body.add('!', Shapes.metadata(Wrapped->getMetadata()));
    } else {
      Out.Unhashable = true;
    }
  }

  void addLocal(const Value *V) {
    auto [Number, IsFirst] = Locals.try_emplace(V, Locals.size());
    Out.Body.add('v', Number->second);
    if (const AllocaInst *Slot = IsFirst ? asSlot(V) : nullptr) {
      addSlot(*Slot);
      addValue(Slot->getArraySize());
    }
  }

  /// Also queues the chain that starts at Block, the first time.
  void addBlockName(const BasicBlock *Block) {
    auto [Number, IsFirst] = Chains.try_emplace(Block, Pending.size());
    if (IsFirst)
      Pending.push_back(Block);
    Out.Body.add('b', Number->second);
  }

  PartialHash &Out;
  const Function &Body;
  ConstantHasher &Constants;
  ShapeHasher &Shapes;
  const SourceFacts &Facts;
  const std::set<uint64_t> *OwnLines = nullptr;
  ControlFlow Flow;
  SmallDenseMap<const Value *, unsigned, 64> Locals;
  SmallDenseMap<const AllocaInst *, bool, 16> NeverRead;
  SmallDenseMap<const BasicBlock *, unsigned, 16> Chains;
  SmallVector<const BasicBlock *, 16> Pending;
};

} // namespace

void hashFunction(PartialHash &Out, const Function &Body,
                  ConstantHasher &Constants, const Unwinding &Calls,
                  const SourceFacts &Facts) {
  FunctionHasher(Out, Body, Constants, Calls, Facts).run();
}

} // namespace tia
