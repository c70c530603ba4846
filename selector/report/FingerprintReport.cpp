#include "selector/report/FingerprintReport.h"
#include "selector/select/Fingerprint.h"
#include "selector/select/GraphDiff.h"
#include "selector/select/Selection.h"

namespace tia {

static StringRef kindOf(const Leaf &Own, const ProgramGraph *Code) {
  constexpr StringRef Kinds[] = {"",
                                 "inline-options",
                                 "compiler",
                                 "hash-version",
                                 "global-file",
                                 "declared-file",
                                 "declared-binary",
                                 "entry",
                                 "assertion-lines"};
  constexpr StringRef NodeKinds[] = {
      "symbol", "foreign",      "link",    "root",
      "root",   "registration", "exports", "declared-symbol"};
  return Own.Kind == LeafKind::Code
             ? NodeKinds[static_cast<int>((*Code)[Own.Id].Kind)]
             : Kinds[static_cast<int>(Own.Kind)];
}

namespace {
/// Paths stay portable, so that two checkouts compare.
struct ListedLeaf {
  StringRef Kind;
  std::string Name, Value;
  bool operator<(const ListedLeaf &Other) const {
    return std::tie(Kind, Name, Value) <
           std::tie(Other.Kind, Other.Name, Other.Value);
  }
};
} // namespace

static std::vector<ListedLeaf> listLeaves(ArrayRef<Leaf> Leaves,
                                          const ProgramGraph *Code) {
  std::vector<ListedLeaf> Listed;
  for (const Leaf &Own : Leaves)
    Listed.push_back(
        {kindOf(Own, Code),
         Own.Id != NoIndex ? subjectOf((*Code)[Own.Id]) : Own.Name.str(),
         Own.Value.hex()});
  llvm::sort(Listed);
  return Listed;
}

static llvm::json::Object jsonFingerprint(llvm::json::Object Item,
                                          const Fingerprint &Sum,
                                          ArrayRef<ListedLeaf> Leaves) {
  llvm::json::Array Lines;
  for (const ListedLeaf &Own : Leaves)
    Lines.push_back(llvm::json::Array{Own.Kind, jsonText(Own.Name), Own.Value});
  Item["fingerprint"] = Sum.Value.hex();
  Item["trusted"] = Sum.isTrusted();
  Item["leaves"] = std::move(Lines);
  return Item;
}

Expected<std::string> reportFingerprints(const Snapshot &Current,
                                         const Settings &Config,
                                         const Layout &Places,
                                         const Workspace &Paths,
                                         StringRef Subject, Format Form) {
  std::vector<Decision> Tests = listTestsOf(Current).Tests;
  auto IsNamed = [&](const Decision &Test) {
    return label(Paths, Test) == Subject;
  };
  std::optional<Glob> Pattern =
      llvm::any_of(Tests, IsNamed)
          ? std::nullopt
          : llvm::expectedToOptional(Glob::forNames(Subject));
  llvm::erase_if(Tests, [&](const Decision &Test) {
    return Pattern ? !Pattern->matches(Test.Test->Name) : !IsNamed(Test);
  });
  if (Tests.empty())
    return failure(
        "no enabled test is called " + Subject +
        ". Give a test's full name, or a pattern such as 'Suite.*'.");

  GraphCache Graphs(Config, Places);
  Fingerprinter Prints(Current, Graphs);
  const Program *Owner = nullptr;
  std::optional<ProgramGraph> Graph;
  std::vector<Fingerprint> Sums;
  std::string Text;
  llvm::json::Array Items;
  for (const Decision &Test : Tests) {
    bool IsNext = std::exchange(Owner, Test.Owner) != Test.Owner;
    if (IsNext && !Owner->isScript())
      Graph.emplace(Graphs.graphOf(*Owner, Current, finestView(*Owner)));
    const ProgramGraph *Code = Owner->isScript() ? nullptr : &*Graph;
    size_t Position = Test.Test - Owner->Tests.data();
    std::vector<ListedLeaf> Leaves =
        listLeaves(Prints.leavesOf(*Owner, Code, Position), Code);
    if (Form == Format::Json) {
      if (IsNext)
        Sums = Prints.ofTests(*Owner, Code);
      Items.push_back(
          jsonFingerprint(jsonTest(Paths, Test), Sums[Position], Leaves));
      continue;
    }
    if (Tests.size() > 1)
      Text +=
          printable("# " + label(Paths, Test) + " in " + Owner->Path) + "\n";
    for (const auto &[Kind, Name, Value] : Leaves)
      Text += printable(Kind.str() + (Name.empty() ? "" : " ") + Name + "  " +
                        Value) +
              "\n";
  }
  return Form == Format::Json
             ? jsonDocument(llvm::json::Object{{"tests", std::move(Items)}})
             : Text;
}

} // namespace tia
