#include "clang-plugin/ir/ConstantHasher.h"
#include "clang-plugin/ir/Dispatch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/GlobalIFunc.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace tia {

bool isHashedByContent(const GlobalValue &Global) {
  return isa<GlobalVariable>(Global) && Global.hasPrivateLinkage();
}

unsigned labelNumber(const BasicBlock &Block) {
  return std::count_if(Block.getParent()->begin(), Block.getIterator(),
                       [](const BasicBlock &B) { return B.hasAddressTaken(); });
}

void ConstantHasher::add(PartialHash &Out, const Constant &Root) {
  addOne(Out, Root);
  while (!Stack.empty())
    addOne(Out, *Stack.pop_back_val());
}

static bool addIfSeen(PartialHash &Out, const Constant &C) {
  auto [First, IsFirst] = Out.Seen.try_emplace(&C, Out.Seen.size());
  if (!IsFirst)
    Out.Body.add('r', First->second);
  return !IsFirst;
}

/// Whether C is a struct of some pointers followed by a line and a column.
static bool isLocation(const Constant &C, unsigned Pointers) {
  return isa<ConstantStruct>(C) && C.getNumOperands() == Pointers + 2 &&
         isa<GlobalVariable>(C.getOperand(0)) &&
         isa<ConstantInt>(C.getOperand(Pointers)) &&
         isa<ConstantInt>(C.getOperand(Pointers + 1));
}

static void addLineAndColumn(HashStream &Lines, const Constant &Location) {
  for (const Use &Field :
       drop_begin(Location.operands(), Location.getNumOperands() - 2))
    Lines.add(cast<ConstantInt>(Field)->getValue());
}

/// The field of a test's description that holds its line, or -1.
static int lineFieldOf(const Constant &C) {
  const auto *Type = dyn_cast<StructType>(C.getType());
  if (!isa<ConstantStruct>(C) || !Type->hasName() ||
      !is_contained({"struct.TTest", "struct.criterion_test_extra_data"},
                    Type->getName()))
    return -1;
  // It follows the name of the file.
  for (unsigned Field = 3; Field < C.getNumOperands(); ++Field)
    if (StringRef File; isa<ConstantInt>(C.getOperand(Field)) &&
                        getConstantStringInfo(C.getOperand(Field - 1), File))
      return static_cast<int>(Field);
  return -1;
}

static bool isMadeOfOperands(const Constant &C) {
#if LLVM_VERSION_MAJOR >= 19
  if (isa<ConstantPtrAuth>(C))
    return true;
#endif
  return isa<ConstantAggregate, DSOLocalEquivalent, NoCFIValue>(C);
}

void ConstantHasher::pushOperands(PartialHash &Out, const Constant &C) {
  Out.Body.add(C.getNumOperands());
  for (const Use &Operand : reverse(C.operands()))
    Stack.push_back(cast<Constant>(Operand));
}

void ConstantHasher::addOne(PartialHash &Out, const Constant &C) {
  if (const auto *Global = dyn_cast<GlobalValue>(&C))
    return addGlobal(Out, *Global);
  const auto *Data = dyn_cast<ConstantDataSequential>(&C);
  if (Data && Data->isCString())
    return addString(Out, Data->getAsCString());
  if (C.getNumOperands() > 0 && addIfSeen(Out, C))
    return;

  Out.Body.add('c', C.getValueID(), Shapes.type(C.getType()));
  if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    Out.Body.add(Integer->getValue());
  } else if (const auto *Real = dyn_cast<ConstantFP>(&C)) {
    Out.Body.add(Real->getValueAPF().bitcastToAPInt());
  } else if (Data) {
    Out.Body.add(Data->getRawDataValues());
  } else if (const auto *Expression = dyn_cast<ConstantExpr>(&C)) {
    addExpression(Out, *Expression);
  } else if (const auto *Label = dyn_cast<BlockAddress>(&C)) {
    Out.Body.add(labelNumber(*Label->getBasicBlock()));
    Stack.push_back(Label->getFunction());
  } else if (isLocation(C, 1) &&
             C.getOperand(0)->getName().starts_with(".src")) {
    // What UBSan passes to its handlers.
    addLineAndColumn(Out.AssertionLines, C);
    Stack.push_back(cast<Constant>(C.getOperand(0)));
  } else if (int Line = lineFieldOf(C); Line >= 0) {
    Out.AssertionLines.add(cast<ConstantInt>(C.getOperand(Line))->getValue());
    for (const Use &Field : reverse(C.operands()))
      if (static_cast<int>(Field.getOperandNo()) != Line)
        Stack.push_back(cast<Constant>(Field));
  } else if (isMadeOfOperands(C)) {
    if (const auto *Pair = dyn_cast<ConstantStruct>(&C))
      addSlotsNamed(*Pair, Out.Slots);
    pushOperands(Out, C);
  } else if (!isa<ConstantPointerNull, ConstantAggregateZero, UndefValue,
                  ConstantTokenNone, ConstantTargetNone>(C)) {
    Out.Unhashable = true;
  }
}

void ConstantHasher::addExpression(PartialHash &Out,
                                   const ConstantExpr &Expression) {
  Out.Body.add(Expression.getOpcode(), Expression.getRawSubclassOptionalData());
  if (const auto *Address = dyn_cast<GEPOperator>(&Expression)) {
    auto Left = Shapes.addAddress(Out.Body, *Address);
    for (const Value *Operand : reverse(Left))
      Stack.push_back(cast<Constant>(Operand));
    return;
  }
  if (Expression.getOpcode() == Instruction::ShuffleVector)
    Out.Body.addAll(Expression.getShuffleMask());
#if LLVM_VERSION_MAJOR < 19
  else if (Expression.isCompare())
    Out.Body.add(Expression.getPredicate());
#endif
  pushOperands(Out, Expression);
}

/// Catch2's `GENERATE` names each use after `__COUNTER__`: "generator25".
static bool namesCatchGenerator(const GlobalVariable &Literal) {
  const auto *Data = dyn_cast<ConstantDataArray>(Literal.getInitializer());
  return Data && Data->isCString() &&
         Data->getAsCString().rtrim("0123456789") == "generator" &&
         all_of(Literal.users(), [](const User *Use) {
           const auto *Call = dyn_cast<CallBase>(Use);
           StringRef Callee = Call ? Call->getCalledOperand()->getName() : "";
           return Callee.starts_with("_ZN5Catch9StringRefC") ||
                  Callee.starts_with("_Zli9_catch_sr");
         });
}

void ConstantHasher::addGlobal(PartialHash &Out, const GlobalValue &Global) {
  if (!isHashedByContent(Global)) {
    auto Name = Names.find(&Global);
    bool IsSymbol = Name != Names.end();
    Out.Body.add('g', IsSymbol ? StringRef(Name->second) : Global.getName(),
                 Global.hasLocalLinkage(), Global.hasExternalWeakLinkage());
    if (IsSymbol)
      Out.Mentions.insert(&Global);
    return;
  }
  const auto &Variable = cast<GlobalVariable>(Global);
  const Constant &Value = *Variable.getInitializer();
  if (namesCatchGenerator(Variable)) {
    Out.Body.add('n');
    Out.AssertionLines.add(cast<ConstantDataArray>(Value).getAsCString());
    return;
  }
  // State that no symbol stands for. UBSan's own has no name.
  if (!Variable.isConstant() && Variable.hasName())
    Out.Does = SideEffects::Opaque;
  // Whether equal literals are merged depends on the rest of the unit.
  bool IsLiteral = Variable.isConstant() && isa<ConstantData>(Value);
  if (!IsLiteral && addIfSeen(Out, Global))
    return;
  Out.Body.add('p', Variable.isConstant(), Variable.getSection(),
               Variable.getAlign().valueOrOne().value());
  if (Variable.getName().starts_with(".constant") && isLocation(Value, 2)) {
    // A std::source_location: file, function, line and column.
    addLineAndColumn(Out.OtherLines, Value);
    Out.Body.add('l');
    Stack.push_back(cast<Constant>(Value.getOperand(1)));
    Stack.push_back(cast<Constant>(Value.getOperand(0)));
    return;
  }
  Stack.push_back(&Value);
}

/// `__PRETTY_FUNCTION__` spells a closure's type "(lambda at a.cpp:3:14)".
/// Moves such lines and columns from Text to Lines.
static std::string withoutPositions(StringRef Text, HashStream &Lines) {
  std::string Kept;
  while (Text.contains(')')) {
    auto [Before, After] = Text.split(')');
    StringRef Opened = Before.rsplit('(').second;
    if ((Opened.starts_with("lambda ") || Opened.starts_with("unnamed ") ||
         Opened.starts_with("anonymous ")) &&
        Opened.contains(" at ")) {
      StringRef Bare = Before.rtrim("0123456789:");
      Lines.add(Before.substr(Bare.size()));
      Before = Bare;
    }
    Kept += Before;
    Kept += ')';
    Text = After;
  }
  return Kept + Text.str();
}

void ConstantHasher::addString(PartialHash &Out, StringRef Text) {
  // It is only a message. The numbers that matter are in the code as well.
  if (auto Bare = Facts.AssertionTexts.find(Text);
      Bare != Facts.AssertionTexts.end()) {
    std::string Words = Bare->second;
    erase_if(Words, isDigit);
    Out.Body.add('t', StringRef(Words));
    Out.AssertionLines.add(StringRef(Bare->second));
    return;
  }
  AllStrings.insert(Text);
  std::string Stable;
  if (Text.contains(" at "))
    Text = Stable = withoutPositions(Text, Out.AssertionLines);
  constexpr size_t LongestTextWithPath = 1 << 16;
  if (Text.contains('/') && Text.size() <= LongestTextWithPath) {
    Out.Body.add('/');
    Out.Paths.push_back(Text.str());
  } else {
    Out.Body.add('s', Text);
  }
}

void ConstantHasher::addProperties(PartialHash &Out,
                                   const GlobalValue &Global) {
  // One inline function is linkonce in a unit, weak where it is instantiated
  // explicitly, and available_externally elsewhere.
  bool IsCopy =
      Global.hasWeakODRLinkage() || Global.hasAvailableExternallyLinkage();
  Out.Body.add(Global.getValueID(),
               IsCopy ? GlobalValue::LinkOnceODRLinkage : Global.getLinkage(),
               Global.getVisibility(), Global.getThreadLocalMode(),
               Global.getUnnamedAddr(), Global.getAddressSpace());
  const auto *Object = dyn_cast<GlobalObject>(&Global);
  if (!Object)
    return;
  Out.Body.add(Object->getSection());
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  Object->getAllMetadata(Attached);
  Shapes.addAttachments(Out.Body, Attached);
}

void ConstantHasher::addDefinition(PartialHash &Out,
                                   const GlobalValue &Global) {
  addProperties(Out, Global);
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Global)) {
    Out.Body.add(Variable->isConstant(), Variable->isExternallyInitialized(),
                 Variable->getAlign().valueOrOne().value(),
                 Variable->getAttributes().getAsString());
    // The name of a type repeats the symbol's own, numbers included.
    if (Global.hasLocalLinkage() && Global.getName().starts_with("_ZTS"))
      return;
  }
  add(Out, *cast<Constant>(Global.getOperand(0)));
}

} // namespace tia
