#include "clang-plugin/ir/Probes.h"
#include "indexer/record/Probes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace tia {
namespace {

/// The kernel is called directly, since a test may replace or wrap `open`, and
/// a sanitizer may not be ready yet.
struct Kernel {
  StringRef Instruction;
  /// For the result, the number and six arguments.
  StringRef Registers;
  uint64_t OpenAt, Write, Map, Close;
  uint32_t LargestPage;
};
constexpr Kernel X86{
    "syscall",
    "={rax},{rax},{rdi},{rsi},{rdx},{r10},{r8},{r9},~{rcx},~{r11},~{memory}",
    257,
    1,
    9,
    3,
    4096};
constexpr Kernel Arm{
    "svc #0", "={x0},{x8},{x0},{x1},{x2},{x3},{x4},{x5},~{memory}",
    56,       64,
    222,      57,
    65536};

/// One per binary, and the first thing that it runs.
void addSharing(Module &Unit, const Kernel &Linux) {
  LLVMContext &Context = Unit.getContext();
  IRBuilder<> Code(Context);
  auto *Share = Function::Create(FunctionType::get(Code.getVoidTy(), false),
                                 GlobalValue::LinkOnceODRLinkage,
                                 "__tia_share_probes_1", Unit);
  Share->setVisibility(GlobalValue::HiddenVisibility);
  Share->setComdat(Unit.getOrInsertComdat(Share->getName()));
  Share->addFnAttr(Attribute::NoUnwind);
  Share->addFnAttr(Attribute::NoProfile);
  appendToGlobalCtors(Unit, Share, 0, Share);

  Type *Word = Code.getInt64Ty();
  auto Number = [&](int64_t N) -> Value * { return Code.getInt64(N); };
  auto Call = [&](uint64_t Which, SmallVector<Value *, 7> Arguments) {
    Arguments.insert(Arguments.begin(), Code.getInt64(Which));
    Arguments.resize(7, Number(0));
    auto *Prototype =
        FunctionType::get(Word, SmallVector<Type *, 7>(7, Word), false);
    return Code.CreateCall(InlineAsm::get(Prototype, Linux.Instruction,
                                          Linux.Registers,
                                          /*hasSideEffects=*/true),
                           Arguments);
  };
  auto Bound = [&](StringRef Edge) {
    auto *Marker = cast<GlobalVariable>(
        Unit.getOrInsertGlobal((Edge + ProbeSection).str(), Code.getInt8Ty()));
    Marker->setVisibility(GlobalValue::HiddenVisibility);
    return Marker;
  };
  Code.SetInsertPoint(BasicBlock::Create(Context, "", Share));
  auto *Close = BasicBlock::Create(Context, "", Share);
  auto *Done = BasicBlock::Create(Context, "", Share);
  auto ContinueIf = [&](Value *Condition, BasicBlock *Otherwise) {
    auto *Next = BasicBlock::Create(Context, "", Share, Close);
    Code.CreateCondBr(Condition, Next, Otherwise);
    Code.SetInsertPoint(Next);
  };

  constexpr int Here = -100, ReadAndWrite = 2, Writable = 3,
                SharedAndFixed = 0x11;
  GlobalVariable *First = Bound("__start_");
  Value *Start = Code.CreatePtrToInt(First, Word);
  Value *Size =
      Code.CreateSub(Code.CreatePtrToInt(Bound("__stop_"), Word), Start);
  Value *Path =
      Code.CreatePtrToInt(Code.CreateGlobalString(ProbeRequest), Word);
  Value *File = Call(Linux.OpenAt, {Number(Here), Path, Number(ReadAndWrite)});
  ContinueIf(Code.CreateICmpSGE(File, Number(0)), Done);
  ContinueIf(Code.CreateICmpEQ(Call(Linux.Write, {File, Start, Size}), Size),
             Close);
  Value *Mapped = Call(
      Linux.Map, {Start, Size, Number(Writable), Number(SharedAndFixed), File});
  ContinueIf(Code.CreateICmpEQ(Mapped, Start), Close);
  Code.CreateStore(
      Code.getInt32(1),
      Code.CreateIntToPtr(
          Code.CreateAdd(Mapped, Number(offsetof(ProbeHeader, IsShared))),
          Code.getPtrTy()),
      /*isVolatile=*/true);
  Code.CreateBr(Close);
  Code.SetInsertPoint(Close);
  Call(Linux.Close, {File});
  Code.CreateBr(Done);
  Code.SetInsertPoint(Done);
  Code.CreateRetVoid();
}

/// Nothing before it can fail, and at -O0 no argument has to be spilled twice.
Instruction *afterPrologue(Function &Body) {
  BasicBlock &Entry = Body.getEntryBlock();
  Instruction *First = &*find_if(Entry, [](const Instruction &I) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    return Store ? !isa<AllocaInst>(Store->getPointerOperand())
                 : !isa<AllocaInst, DbgInfoIntrinsic>(I);
  });
  // Slots of fixed size must stay in the entry block.
  for (Instruction &I :
       make_early_inc_range(make_range(First->getIterator(), Entry.end())))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slot->moveBefore(Entry, First->getIterator());
  return First;
}

/// It writes only the first time, so threads do not fight over the cache line.
void addProbe(Function &Body, GlobalVariable &Block, uint64_t Offset) {
  LLVMContext &Context = Body.getContext();
  auto Unchecked = [&](Instruction *Access) {
    Access->setMetadata(LLVMContext::MD_nosanitize, MDNode::get(Context, {}));
    return Access;
  };
  Instruction *First = afterPrologue(Body);
  IRBuilder<> Code(First);
  Value *Byte =
      Code.CreateConstInBoundsGEP1_64(Code.getInt8Ty(), &Block, Offset);
  Value *Entered = Code.getInt8(static_cast<uint8_t>(Probe::Entered));
  Value *IsFirst = Code.CreateICmpNE(
      Unchecked(Code.CreateLoad(Code.getInt8Ty(), Byte)), Entered);
  Code.SetInsertPoint(SplitBlockAndInsertIfThen(
      IsFirst, First->getIterator(), /*Unreachable=*/false,
      MDBuilder(Context).createBranchWeights(1, 1 << 20)));
  Unchecked(Code.CreateStore(Entered, Byte));
  // As from `__attribute__((const))`.
  Body.removeFnAttr(Attribute::Memory);
}

} // namespace

void addProbes(Module &Unit, const Record &Recorded, const Bodies &Defined) {
  Triple Target(Unit.getTargetTriple());
  const Kernel *Linux = Target.getArch() == Triple::x86_64    ? &X86
                        : Target.getArch() == Triple::aarch64 ? &Arm
                                                              : nullptr;
  if (!Linux || Unit.getDataLayout().getPointerSize() != 8)
    return;
  ProbeHeader Head{Recorded.Key};
  Head.Size =
      alignTo(sizeof(Head) + Recorded.Symbols.size(), Linux->LargestPage);
  std::string Bytes(reinterpret_cast<const char *>(&Head), sizeof(Head));
  Bytes.resize(Head.Size, static_cast<char>(Probe::Missing));
  Bodies Probed;
  for (auto [Body, Index] : Defined)
    if (const Symbol &S = Recorded.Symbols[Index];
        S.Line && !traitsOf(S.Name).has(Trait::InFramework) &&
        !Body->hasFnAttribute(Attribute::Naked)) {
      Probed.emplace_back(Body, Index);
      Bytes[sizeof(Head) + Index] = static_cast<char>(Probe::Waiting);
    }

  Constant *Content =
      ConstantDataArray::getString(Unit.getContext(), Bytes, /*AddNull=*/false);
  auto *Block =
      new GlobalVariable(Unit, Content->getType(), /*isConstant=*/false,
                         GlobalValue::PrivateLinkage, Content, "tia.probes");
  Block->setSection(ProbeSection);
  Block->setAlignment(Align(Linux->LargestPage));
  GlobalValue::SanitizerMetadata Exempt;
  Exempt.NoAddress = Exempt.NoHWAddress = true;
  Block->setSanitizerMetadata(Exempt);
  appendToUsed(Unit, {Block});
  for (auto [Body, Index] : Probed)
    addProbe(*const_cast<Function *>(Body), *Block, sizeof(Head) + Index);
  addSharing(Unit, *Linux);
}

} // namespace tia
