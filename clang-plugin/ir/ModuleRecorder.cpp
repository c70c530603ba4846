#include "clang-plugin/ir/ModuleRecorder.h"
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/ir/Assembly.h"
#include "clang-plugin/ir/Dispatch.h"
#include "clang-plugin/ir/StableNames.h"
#include "clang-plugin/ir/StartUp.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace tia {
namespace {

Linkage linkageOf(const GlobalValue &Global) {
  if (Global.isDeclaration())
    return Linkage::Undefined;
  if (Global.hasLocalLinkage())
    return Linkage::Local;
  if (Global.hasLinkOnceODRLinkage() || Global.hasWeakODRLinkage() ||
      Global.hasAvailableExternallyLinkage())
    return Linkage::Inline;
  return Global.isWeakForLinker() ? Linkage::Weak : Linkage::Strong;
}

SymbolKind kindOf(const GlobalValue &Global) {
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Global))
    return Variable->isConstant() ? SymbolKind::Constant : SymbolKind::Variable;
  return isa<Function>(Global) ? SymbolKind::Function : SymbolKind::Alias;
}

bool mightNameFile(StringRef Text) {
  return !Text.empty() && Text.size() <= 4096 &&
         (Text.find_first_of("./") != StringRef::npos ||
          Text.find_first_of("(\n") == StringRef::npos);
}

/// What Body asks `dlsym` for. Empty unless each name is a literal.
Strings namesLookedUp(const Function &Body) {
  const Function *Lookup = Body.getParent()->getFunction("dlsym");
  if (!Lookup || Body.getParent()->getFunction("dlvsym"))
    return {};
  Strings Names;
  for (const Use &U : Lookup->uses()) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    if (!Call || !Call->isCallee(&U) || Call->arg_size() != 2)
      return {};
    if (Call->getFunction() != &Body)
      continue;
    // dlsym(RTLD_DEFAULT, Reads ? "preadv" : "pwritev")
    SmallVector<const Value *> Choices = {Call->getArgOperand(1)};
    if (const auto *Choice = dyn_cast<SelectInst>(Choices.front()))
      Choices = {Choice->getTrueValue(), Choice->getFalseValue()};
    for (const Value *Choice : Choices) {
      StringRef Text;
      if (!getConstantStringInfo(Choice, Text))
        return {};
      Names.emplace_back(Text);
    }
  }
  return Names;
}

class ModuleRecorder {
public:
  ModuleRecorder(const Module &Unit, const SourceFacts &Facts,
                 const Strings &IncludeDirectories, Record &Result)
      : Unit(Unit), Facts(Facts), IncludeDirectories(IncludeDirectories),
        Result(Result), Symbols(Result.Symbols.edit()), Shapes(Unit),
        Calls(Unit), StartUp(startUpCalls(Unit)),
        Tests(findTests(Unit, StartUp)),
        Names(stableNames(Unit, Shapes, Calls, Facts, labelCounters(Tests))),
        Constants(Shapes, Names, Facts) {}

  Bodies run(const Strings &FileNames) {
    Symbols.reserve(Names.size());
    for (const FoundTest &Test : Tests) {
      Result.Registrations.push_back(
          {Test.Kind, Test.Suite, Test.Name, indexOf(*Test.Root)});
      if (isCutOut(Test.Kind))
        TestRoots.insert(Test.Root);
    }
    for (const StartUpCall &Call : StartUp)
      if (!TestRoots.contains(Call.Callee))
        Result.Initializers.push_back(
            {indexOf(*Call.Callee), Call.Priority, Call.AtExit});

    for (const GlobalValue &Global : Unit.global_values())
      if (!Global.isDeclaration() && Names.contains(&Global) &&
          !gathersInitializers(Global))
        recordDefinition(Global);
    recordFileScopeAssembly();

    StringSet<> Sources;
    Sources.insert(FileNames.begin(), FileNames.end());
    for (StringRef Text : Constants.strings())
      if (mightNameFile(Text) && !Sources.contains(Text))
        Result.Literals.emplace_back(Text);
    return std::move(Defined);
  }

private:
  SymbolIndex addSymbol(StringRef Name) {
    Symbols.emplace_back().Name = Name;
    return Symbols.size() - 1;
  }

  SymbolIndex indexOf(const GlobalValue &Global) {
    auto [Known, IsNew] = Indices.try_emplace(&Global);
    if (IsNew)
      Known->second = addSymbol(Names.lookup(&Global));
    return Known->second;
  }

  void recordDefinition(const GlobalValue &Global) {
    PartialHash Out;
    if (const auto *Body = dyn_cast<Function>(&Global))
      hashFunction(Out, *Body, Constants, Calls, Facts);
    else
      Constants.addDefinition(Out, Global);
    // Only the framework calls through these slots, for the tests concerned.
    if (Global.getName().starts_with("_ZTV"))
      Out.Mentions.remove_if(
          [&](const GlobalValue *Slot) { return TestRoots.contains(Slot); });

    SymbolIndex Index = indexOf(Global);
    fill(Index, Out);
    Symbol &S = Symbols[Index];
    S.Kind = kindOf(Global);
    S.Link = linkageOf(Global);
    if (isa<GlobalObject>(Global) && !Global.getName().starts_with("__cxx_"))
      S.Section = Global.getSection();

    const GlobalValue *Variable = initializedVariable(Global);
    StringRef Name = (Variable ? *Variable : Global).getName();
    auto Where = Facts.Positions.find(Name);
    if (Where == Facts.Positions.end())
      Where = Facts.Positions.find(factKey(Name));
    if (Where != Facts.Positions.end()) {
      S.File = Where->second.File;
      S.Line = Where->second.Line;
    }
    if (!isa<GlobalAlias, GlobalIFunc>(Global) && Out.Assembly.empty())
      tagEdges(S, Global, Out);
    if (const auto *Body = dyn_cast<Function>(&Global)) {
      recordMarkers(Global, Index);
      for (std::string &Name : namesLookedUp(*Body))
        Result.Markers.push_back({MarkerKind::Lookup, std::move(Name), Index});
      Defined.emplace_back(Body, Index);
    }
  }

  void tagEdges(Symbol &S, const GlobalValue &Global, const PartialHash &Out) {
    DenseMap<const Value *, EdgeTag> Slots;
    if (const auto *Table = dyn_cast<GlobalVariable>(&Global);
        Table && Facts.ClosedTables.contains(Global.getName()))
      Slots = slotsOf(*Table);
    for (auto [Position, Target] : enumerate(Out.Mentions)) {
      if (!Target->getValueType()->isFunctionTy() ||
          Out.Callees.contains(Target))
        continue;
      // Unwinding calls it, and it has no effect of its own.
      if (const auto *Body = dyn_cast<Function>(&Global);
          Body && Body->hasPersonalityFn() &&
          Body->getPersonalityFn() == Target)
        continue;
      S.Tags.resize(S.Edges.size(), PlainEdge);
      S.Tags[Position] = std::max(Slots.lookup(Target), AddressEdge);
    }
  }

  void recordMarkers(const GlobalValue &Global, SymbolIndex Index) {
    auto Own = Facts.Definitions.find(factKey(Global.getName()));
    if (Own == Facts.Definitions.end())
      return;
    // Two lambdas of one function share their facts. A dependency too many is
    // safe; a composition root too many is not.
    for (const auto &[Kind, Argument] : Own->second.Markers)
      if (Kind != MarkerKind::CompositionRoot || !Own->second.HasOrdinaryBody)
        Result.Markers.push_back({Kind, Argument, Index});
  }

  void recordFileScopeAssembly() {
    StringRef Text = Unit.getModuleInlineAsm();
    // From libstdc++ 13 on, this is what <iostream> brings instead of an
    // initialiser.
    if (Text.trim().empty() ||
        Text.trim() == ".globl _ZSt21ios_base_library_initv")
      return;
    PartialHash Out;
    Out.Body.add(Text);
    Out.Assembly.push_back(Text);
    SymbolIndex Index = addSymbol("file-scope assembly");
    fill(Index, Out);
    Symbols[Index].Kind = SymbolKind::Assembly;
    Symbols[Index].Link = Linkage::Local;
  }

  void fill(SymbolIndex Index, PartialHash &Out) {
    std::vector<SymbolIndex> Edges;
    Edges.reserve(Out.Mentions.size());
    for (StringRef Text : Out.Assembly) {
      for (StringRef Name : namesInAssembly(Text)) {
        const GlobalValue *Global = Unit.getNamedValue(Name);
        if (Global && Names.contains(Global))
          Out.Mentions.insert(Global);
        else
          Edges.push_back(assemblyName(Name));
      }
      for (StringRef File : filesInAssembly(Text))
        addAssemblerInput(Out, File);
    }
    for (const GlobalValue *Global : Out.Mentions)
      Edges.push_back(indexOf(*Global));

    Symbol &S = Symbols[Index];
    S.Body = Out.Body.finish();
    S.AssertionLines = Out.AssertionLines.finish();
    S.OtherLines = Out.OtherLines.finish();
    S.Unhashable = Out.Unhashable;
    S.Edges = std::move(Edges);
    S.Does = Out.Assembly.empty() ? Out.Does : SideEffects::Opaque;
    // Empty statements only keep the optimiser in check.
    if (any_of(Out.Assembly, [](StringRef Text) { return !Text.empty(); }))
      Out.Slots = {AnySlot};
    sort(Out.Slots);
    S.Slots.assign(Out.Slots.begin(),
                   std::unique(Out.Slots.begin(), Out.Slots.end()));
    for (const std::string &Path : Out.Paths) {
      auto [Known, IsNew] = PathIndices.try_emplace(Path, Result.Paths.size());
      if (IsNew)
        Result.Paths.push_back(Path);
      S.Paths.push_back(Known->second);
    }
  }

  SymbolIndex assemblyName(StringRef Name) {
    auto [Known, IsNew] = AssemblyNames.try_emplace(Name);
    if (IsNew)
      Known->second = addSymbol(Name);
    return Known->second;
  }

  void addAssemblerInput(PartialHash &Out, StringRef File) {
    Strings Candidates = {File.str()};
    for (const std::string &Directory : IncludeDirectories)
      Candidates.push_back(Directory + "/" + File.str());
    for (const std::string &Path : Candidates)
      if (auto Buffer = MemoryBuffer::getFile(Path)) {
        StringRef Content = (*Buffer)->getBuffer();
        Out.Body.add(Content);
        Result.Files.push_back({Path, hashOf(Content)});
        return;
      }
    Out.Unhashable = true;
  }

  const Module &Unit;
  const SourceFacts &Facts;
  const Strings &IncludeDirectories;
  Record &Result;
  std::vector<Symbol> &Symbols;
  Bodies Defined;
  ShapeHasher Shapes;
  Unwinding Calls;
  std::vector<StartUpCall> StartUp;
  FoundTests Tests;
  NameTable Names;
  ConstantHasher Constants;
  DenseSet<const GlobalValue *> TestRoots;
  DenseMap<const GlobalValue *, SymbolIndex> Indices;
  StringMap<SymbolIndex> AssemblyNames;
  StringMap<uint32_t> PathIndices;
};

} // namespace

Bodies recordModule(const Module &Unit, const SourceFacts &Facts,
                    const Strings &FileNames, const Strings &IncludeDirectories,
                    Record &Result) {
  return ModuleRecorder(Unit, Facts, IncludeDirectories, Result).run(FileNames);
}

} // namespace tia
