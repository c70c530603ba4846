#include "bench/scale/Synthetic.h"
#include "indexer/record/Declarations.h"
#include "llvm/ADT/StringMap.h"
#include <cmath>
#include <random>
#include <set>

namespace tia {

namespace {

constexpr unsigned Functions = 50, Methods = 8, Helpers = 15, OwnFamilies = 12;
/// Inline functions come in families that call each other, as a container's do.
constexpr unsigned FamilySize = 10, SharedFamilies = 3000, FamiliesInUnit = 62;

std::string word(uint64_t Seed) {
  constexpr StringRef Words[] = {"Table",  "Block",  "Cache",  "Reader",
                                 "Writer", "Index",  "Node",   "Stream",
                                 "Parser", "Buffer", "Handle", "Filter",
                                 "Batch",  "Option", "Value",  "Range"};
  Hash Bits = combine(Seed, 1);
  return (Words[Bits % 16] + Words[Bits / 16 % 16]).str();
}

std::string mangled(StringRef Scope, uint64_t Class, unsigned Member) {
  auto Counted = [](const std::string &Name) {
    return std::to_string(Name.size()) + Name;
  };
  std::string Arguments = Scope == "St"
                              ? "I" + Counted(word(Class + 7)) +
                                    "SaISt4pairIKNSt7__cxx1112basic_"
                                    "stringIcSt11char_traitsIcESaIcEEEiEEE"
                              : "";
  return "_ZN" + Scope.str() + Counted(word(Class) + std::to_string(Class)) +
         Arguments +
         Counted("get" + word(Class * 64 + Member) + std::to_string(Member)) +
         "ERK" + Counted(word(Member));
}

std::string functionName(unsigned Unit, unsigned Position) {
  return mangled("3app", Unit, Position);
}

class UnitMaker {
public:
  UnitMaker(const SyntheticUnit &Plan, const std::string &Root, bool IsEdited)
      : Plan(Plan), Random(Plan.Number), Symbols(Unit.Symbols.edit()),
        IsEdited(IsEdited) {
    Unit.Compiler = "Clang 19.1.7";
    Unit.WorkingDirectory = Unit.BuildDirectory = Root + "/build";
    for (unsigned I = 0; I < 30; ++I)
      Unit.Options.emplace_back("-foption-" + word(I));
    auto AddFile = [&](const std::string &Path, bool Edited) {
      Unit.Files.push_back(
          {Root + "/" + Path, hashOf(syntheticText(Path, Edited))});
    };
    AddFile(Plan.source(), IsEdited);
    Libraries = Plan.librariesBelow();
    if (!Plan.IsTest)
      Libraries.insert(Libraries.begin(), Plan.Binary);
    std::set<std::string> Headers;
    for (unsigned I = 0; I < 30; ++I)
      Headers.insert(syntheticHeader(Libraries[below(Libraries.size())],
                                     skewed(HeadersInLibrary)));
    for (const std::string &Path : Headers)
      AddFile(Path, false);
    for (unsigned I = 0; I < 60; ++I)
      Unit.Literals.emplace_back(word(Random()) + " " + word(Random()));
  }

  Record make() && {
    for (unsigned I = 0; I < FamiliesInUnit; ++I)
      addFamily(skewed(SharedFamilies));
    for (unsigned I = 0; I < (Plan.IsTest ? 0 : OwnFamilies); ++I)
      addFamily(SharedFamilies + Plan.Number * OwnFamilies + I);
    if (Plan.IsTest)
      for (unsigned I = 0; I < TestsInUnit; ++I)
        addTest(I);
    else
      addLibraryCode();
    Found.Files.push_back({0, Plan.Number});
    Unit.Declarations = dead::encodeDeclarations(Found);
    return std::move(Unit);
  }

private:
  unsigned below(size_t Limit) { return Random() % Limit; }
  /// Low numbers are the popular ones.
  unsigned skewed(unsigned Limit) {
    return static_cast<unsigned>(
               std::pow(Limit + 1.0, below(10000) / 10000.0)) -
           1;
  }

  SymbolIndex indexOf(const std::string &Name) {
    auto [Known, IsNew] = Indices.try_emplace(Name, Symbols.size());
    if (IsNew)
      Symbols.push_back({Name});
    return Known->second;
  }

  SymbolIndex define(const std::string &Name, Linkage Link,
                     const Strings &Callees, bool IsPlaced = true) {
    Symbol S{.Name = Name,
             .Link = Link,
             .Body = hashOf(Name),
             .Does = SideEffects::Plain};
    S.Line = IsPlaced ? 10 * ++Placed : 0;
    for (const std::string &Callee : Callees)
      S.Edges.push_back(indexOf(Callee));
    if (IsPlaced) {
      dead::Entity &Own = Found.Entities.emplace_back(
          dead::Entity{Name.substr(3, 40), {wordOf(Name)}});
      Own.Extents.push_back({0, S.Line, S.Line, S.Line + 8, true});
      for (const std::string &Callee : Callees)
        Own.Used.Words.push_back(wordOf(Callee));
    }
    SymbolIndex Index = indexOf(Name);
    Symbols[Index] = std::move(S);
    return Index;
  }

  uint32_t wordOf(const std::string &Name) {
    auto [Known, IsNew] = Words.try_emplace(Name, Found.Words.size());
    if (IsNew)
      Found.Words.push_back(word(hashOf(Name)) +
                            std::to_string(hashOf(Name) % 100000));
    return Known->second;
  }

  void addFamily(unsigned Family) {
    if (Indices.contains(mangled("St", Family, 0)))
      return;
    Families.push_back(Family);
    for (unsigned I = 0; I < FamilySize; ++I) {
      Strings Callees;
      for (unsigned Later : {I + 1, 2 * I + 2})
        Callees.push_back(Later < FamilySize ? mangled("St", Family, Later)
                          : I % 2            ? "_Znwm"
                                             : "memcpy");
      define(mangled("St", Family, I), Linkage::Inline, Callees,
             /*IsPlaced=*/false);
    }
  }

  /// In a unit before this one, so that there are no cycles.
  std::string lowerFunction() {
    unsigned Library = Libraries[skewed(Libraries.size())];
    unsigned Start = Library / LibrariesInCluster * ClusterSize +
                     Library % LibrariesInCluster * UnitsInLibrary;
    unsigned Count = std::min(UnitsInLibrary, Plan.Number - Start);
    return Count ? functionName(Start + below(Count), skewed(Functions))
                 : "strlen";
  }

  Strings withInlineCalls(Strings Callees, unsigned Count) {
    for (unsigned I = 0; I < Count; ++I)
      Callees.push_back(
          mangled("St", Families[NextFamily++ % Families.size()], 0));
    return Callees;
  }

  SlotCode slot(unsigned Position) { return slotCode(Position, 1 + below(16)); }

  void addLibraryCode() {
    std::string Table = "_ZTV" + functionName(Plan.Number, 0).substr(2);
    for (unsigned I = 0; I < Helpers; ++I)
      define(mangled("L", Plan.Number, I), Linkage::Local,
             withInlineCalls({}, 2));
    Strings Virtuals;
    for (unsigned I = 0; I < Functions + Methods; ++I) {
      Strings Callees = {mangled("L", Plan.Number, below(Helpers))};
      if (I + 1 < Functions && below(2))
        Callees.push_back(
            functionName(Plan.Number, I + 1 + below(Functions - I - 1)));
      if (below(10) < 7)
        Callees.push_back(lowerFunction());
      if (I == 1)
        Callees.push_back(Table);
      if (I >= Functions)
        Virtuals.push_back(functionName(Plan.Number, I));
      Symbol &S = Symbols[define(functionName(Plan.Number, I), Linkage::Strong,
                                 withInlineCalls(Callees, 4))];
      S.Body += IsEdited && I == Functions / 2;
      if (below(8) == 0)
        S.Slots = {slot(below(Methods))};
    }
    Symbol &Slots =
        Symbols[define(Table, Linkage::Strong, Virtuals, /*IsPlaced=*/false)];
    Slots.Kind = SymbolKind::Constant;
    for (unsigned I = 0; I < Methods; ++I)
      Slots.Tags.push_back(slot(I));
    if (Plan.Number % 4 == 0) {
      Symbols[define("_ZL5table", Linkage::Local, {})].Kind =
          SymbolKind::Variable;
      Unit.Initializers.push_back(
          {define("__cxx_global_var_init:_ZL5table", Linkage::Local,
                  withInlineCalls({"_ZL5table"}, 1)),
           65535});
    }
  }

  void addTest(unsigned Position) {
    // The factory, the fixture and their vtables lead to the body.
    auto Step = [&](unsigned I) {
      return mangled("4test", Plan.Number, Position * 8 + I);
    };
    Symbols[define(Step(7), Linkage::Strong,
                   withInlineCalls(
                       {lowerFunction(), lowerFunction(), lowerFunction()}, 8))]
        .Body += IsEdited && Position == 0;
    for (unsigned I = 1; I < 7; ++I)
      define(Step(I), Linkage::Inline, withInlineCalls({Step(I + 1)}, 2),
             /*IsPlaced=*/I > 4);
    Unit.Registrations.push_back(
        {RegistrationKind::Test, "Suite" + std::to_string(Plan.Number),
         "Case" + std::to_string(Position),
         define(Step(0), Linkage::Local, withInlineCalls({Step(1)}, 3))});
  }

  const SyntheticUnit &Plan;
  std::mt19937 Random;
  Record Unit;
  std::vector<Symbol> &Symbols;
  bool IsEdited;
  dead::Declarations Found;
  llvm::StringMap<uint32_t> Indices, Words;
  std::vector<unsigned> Libraries, Families;
  unsigned Placed = 0, NextFamily = 0;
};

} // namespace

SyntheticUnit::SyntheticUnit(unsigned Number)
    : Number(Number), Cluster(Number / ClusterSize) {
  constexpr unsigned LibraryUnits = LibrariesInCluster * UnitsInLibrary;
  unsigned Position = Number % ClusterSize;
  IsTest = Position >= LibraryUnits;
  Binary =
      IsTest
          ? (Cluster * (ClusterSize - LibraryUnits) + Position - LibraryUnits) /
                UnitsInProgram
          : Cluster * LibrariesInCluster + Position / UnitsInLibrary;
}

std::string SyntheticUnit::binary() const {
  return (IsTest ? "test" : "lib") + std::to_string(Binary);
}

std::string SyntheticUnit::source() const {
  return binary() + "/unit" + std::to_string(Number) + ".cpp";
}

std::vector<unsigned> SyntheticUnit::librariesBelow() const {
  std::vector<unsigned> Below;
  for (unsigned Library = IsTest ? (Cluster + 1) * LibrariesInCluster : Binary;
       Library-- > 0;)
    if (Library < CommonLibraries || Library >= Cluster * LibrariesInCluster)
      Below.push_back(Library);
  return Below;
}

Record SyntheticUnit::record(const std::string &Root, bool IsEdited) const {
  return UnitMaker(*this, Root, IsEdited).make();
}

std::string syntheticHeader(unsigned Library, unsigned Position) {
  return "lib" + std::to_string(Library) + "/header" +
         std::to_string(Position) + ".h";
}

std::string syntheticText(const std::string &Path, bool IsEdited) {
  return "// " + Path + (IsEdited ? ", edited" : "") + std::string(6000, ' ') +
         "\n";
}

} // namespace tia
