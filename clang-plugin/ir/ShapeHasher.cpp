#include "clang-plugin/ir/ShapeHasher.h"
#include "clang-plugin/SourceFacts.h"
#include "clang-plugin/frameworks/Counters.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace tia {

ShapeHasher::ShapeHasher(const Module &Unit) : Layout(Unit.getDataLayout()) {
  Unit.getMDKindNames(KindNames);
}

static void addOwnFields(HashStream &Out, Type *T) {
  Out.add(T->getTypeID(), T->getNumContainedTypes());
  if (T->isIntegerTy())
    Out.add(T->getIntegerBitWidth());
  else if (T->isPointerTy())
    Out.add(T->getPointerAddressSpace());
  else if (T->isArrayTy())
    Out.add(T->getArrayNumElements());
  else if (T->isFunctionTy())
    Out.add(T->isFunctionVarArg());
  else if (auto *Vector = dyn_cast<VectorType>(T))
    Out.add(Vector->getElementCount().getKnownMinValue());
  else if (auto *Struct = dyn_cast<StructType>(T))
    Out.add(Struct->isPacked(), Struct->isOpaque());
  else if (auto *Target = dyn_cast<TargetExtType>(T)) {
    Out.add(Target->getName());
    Out.addAll(Target->int_params());
  }
}

Hash ShapeHasher::type(Type *Root) {
  if (auto Known = Types.find(Root); Known != Types.end())
    return Known->second;
  // Pointers are opaque, so no type contains itself.
  SmallVector<Type *> Stack = {Root};
  while (!Stack.empty()) {
    Type *T = Stack.back();
    size_t Depth = Stack.size();
    for (Type *Part : T->subtypes())
      if (!Types.contains(Part))
        Stack.push_back(Part);
    if (Stack.size() > Depth)
      continue;
    HashStream Out;
    addOwnFields(Out, T);
    for (Type *Part : T->subtypes())
      Out.add(Types.lookup(Part));
    Types[T] = Out.finish();
    Stack.pop_back();
  }
  return Types.lookup(Root);
}

Hash ShapeHasher::attributes(AttributeList List) {
  auto [Known, IsNew] = Attributes.try_emplace(List);
  if (!IsNew)
    return Known->second;
  HashStream Out;
  for (unsigned Index : List.indexes())
    for (Attribute A : List.getAttributes(Index)) {
      // Clang infers it in emission order. ControlFlow.h keeps its effect.
      if (A.hasAttribute(Attribute::NoUnwind))
        continue;
      // Its number is the size of whatever a reference refers to.
      if (A.hasAttribute(Attribute::Dereferenceable) ||
          A.hasAttribute(Attribute::DereferenceableOrNull))
        Out.add(Index, A.getKindAsEnum());
      else if (A.isTypeAttribute())
        Out.add(Index, A.getKindAsEnum(), type(A.getValueAsType()));
      else if (A.isStringAttribute())
        Out.add(Index, A.getKindAsString(), A.getValueAsString());
      else
        Out.add(Index, A.getKindAsEnum(), A.getAsString());
    }
  return Known->second = Out.finish();
}

SmallVector<const Value *, 2>
ShapeHasher::addAddress(HashStream &Out, const GEPOperator &Address) const {
  SmallVector<const Value *, 2> Left = {Address.getPointerOperand()};
  for (auto Step = gep_type_begin(Address), End = gep_type_end(Address);
       Step != End; ++Step) {
    const auto *Fixed = dyn_cast<Constant>(Step.getOperand());
    if (Fixed && Fixed->isNullValue())
      continue;
    TypeSize Bytes =
        Step.isStruct()
            ? Layout.getStructLayout(Step.getStructType())
                  ->getElementOffset(cast<Constant>(Step.getOperand())
                                         ->getUniqueInteger()
                                         .getZExtValue())
            : Step.getSequentialElementStride(Layout);
    Out.add(Step.isStruct() ? '+' : '*', Bytes.getKnownMinValue(),
            Bytes.isScalable());
    if (!Step.isStruct())
      Left.push_back(Step.getOperand());
  }
  Out.add(';');
  return Left;
}

static bool isDebugInformation(const Metadata *Node) {
  return isa_and_nonnull<DINode, DILocation, DIAssignID, DIExpression,
                         DIGlobalVariableExpression>(Node);
}

/// The operands that mean something. A loop's node lists itself, and under -g
/// its locations too.
static SmallVector<const Metadata *> meaningfulOperands(const MDNode &Node) {
  SmallVector<const Metadata *> Operands;
  for (const MDOperand &Operand : Node.operands())
    if (Operand.get() != &Node && !isDebugInformation(Operand.get()))
      Operands.push_back(Operand.get());
  return Operands;
}

static std::string constantText(const Value &V) {
  std::string Text;
  raw_string_ostream Stream(Text);
  V.printAsOperand(Stream);
  return Text;
}

Hash ShapeHasher::metadata(const Metadata *Root) {
  auto [Known, IsNew] = Nodes.try_emplace(Root);
  if (!IsNew || isDebugInformation(Root))
    return Known->second;
  if (const auto *Node = dyn_cast<MDNode>(Root))
    if (Node->isDistinct() && Node->getNumOperands() > 0 &&
        meaningfulOperands(*Node).empty())
      return 0;

  HashStream Out;
  DenseMap<const Metadata *, unsigned> Seen;
  SmallVector<const Metadata *> Stack = {Root};
  while (!Stack.empty()) {
    const Metadata *Item = Stack.pop_back_val();
    if (!Item) {
      Out.add('0');
    } else if (const auto *Text = dyn_cast<MDString>(Item)) {
      // Type-based alias information names types by their mangled names.
      StringRef Name = Text->getString();
      Out.add('s', Name.starts_with("_ZTS") ? withoutCounters(factKey(Name))
                                            : Name.str());
    } else if (const auto *Wrapped = dyn_cast<ValueAsMetadata>(Item)) {
      if (const auto *Integer = dyn_cast<ConstantInt>(Wrapped->getValue()))
        Out.add('i', Integer->getBitWidth(), Integer->getValue());
      else
        Out.add('v', constantText(*Wrapped->getValue()));
    } else if (auto [First, IsFirst] = Seen.try_emplace(Item, Seen.size());
               !IsFirst) {
      Out.add('r', First->second);
    } else if (const auto *Node = dyn_cast<MDNode>(Item)) {
      SmallVector<const Metadata *> Operands = meaningfulOperands(*Node);
      Out.add('n', Operands.size());
      Stack.append(Operands);
    }
  }
  return Known->second = Out.finish();
}

/// A tag is a type, the type of the member that is accessed, and its offset. A
/// type is a name, and then each member's type and offset. Alias analysis only
/// follows the path to the accessed member.
Hash ShapeHasher::accessTag(const MDNode &Tag) {
  auto [Known, IsNew] = Tags.try_emplace(&Tag);
  if (!IsNew)
    return Known->second;
  auto NumberAt = [](const MDNode &Node, unsigned Position) {
    return mdconst::extract<ConstantInt>(Node.getOperand(Position))
        ->getZExtValue();
  };
  const auto *Type = dyn_cast<MDNode>(Tag.getOperand(0));
  // -new-struct-path-tbaa has another form.
  if (!Type || !isa<MDString>(Type->getOperand(0)))
    return Known->second = metadata(&Tag);
  HashStream Out;
  for (const MDOperand &Operand : drop_begin(Tag.operands()))
    Out.add(metadata(Operand));
  for (uint64_t Offset = NumberAt(Tag, 2); Type;) {
    // Only its members tell an unnamed struct of C from another.
    const auto *Name = dyn_cast<MDString>(Type->getOperand(0));
    Out.add(Offset,
            Name && Name->getLength() ? metadata(Name) : metadata(Type));
    const MDNode *Member = nullptr;
    uint64_t Start = 0;
    for (unsigned I = 2;
         I < Type->getNumOperands() && NumberAt(*Type, I) <= Offset; I += 2) {
      Member = cast<MDNode>(Type->getOperand(I - 1));
      Start = NumberAt(*Type, I);
    }
    Type = Member;
    Offset -= Start;
  }
  return Known->second = Out.finish();
}

void ShapeHasher::addAttachments(
    HashStream &Out, ArrayRef<std::pair<unsigned, MDNode *>> Attached) {
  for (auto [Kind, Node] : Attached) {
    // The offset of an asm statement in its file, for diagnostics.
    if (KindNames[Kind] == "srcloc")
      continue;
    if (Hash Content =
            Kind == LLVMContext::MD_tbaa ? accessTag(*Node) : metadata(Node))
      Out.add('!', KindNames[Kind], Content);
  }
}

} // namespace tia
