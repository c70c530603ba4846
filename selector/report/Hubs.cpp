#include "selector/report/Hubs.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/GraphCache.h"
#include "selector/graph/SymbolNames.h"
#include "selector/graph/Walk.h"
#include "selector/select/GraphDiff.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

namespace {

constexpr size_t MostHubs = 10;

/// The tests that reach one function or file.
struct Audience {
  size_t Tests = 0;
  double Time = 0;
  /// Equal for equal sets of tests.
  Hash Identity = 0;
  /// Those of Tests that reach it because start-up does.
  size_t ByStartUp = 0;

  bool isMostlyStartUp() const { return 2 * ByStartUp > Tests; }
};

class HubSearch {
public:
  explicit HubSearch(const Session &Active)
      : Active(Active), Past(Active.Base.Results),
        Graphs(Active.Opened.Config, Active.Opened.Places) {}

  Hubs run() {
    Hubs Found;
    for (const Program &P : Active.Current.Programs)
      for (const TestCase &Test : P.Tests) {
        ++Found.Tests;
        TotalTime += timeOf(P, Test);
      }
    Found.IsTimed = IsTimed = TotalTime > 0;
    TotalTime = IsTimed ? TotalTime : static_cast<double>(Found.Tests);
    for (const Program &P : Active.Current.Programs)
      if (!P.isScript() && !P.Tests.empty())
        addProgram(P);
    Found.Functions = functionHubs();
    Found.Files = fileHubs();
    for (std::vector<Hub> *List : {&Found.Functions, &Found.Files}) {
      llvm::sort(*List, [](const Hub &A, const Hub &B) {
        return std::tie(B.Share, B.Tests, A.File, A.Line, A.Name) <
               std::tie(A.Share, A.Tests, B.File, B.Line, B.Name);
      });
      List->resize(std::min(List->size(), MostHubs));
    }
    return Found;
  }

private:
  /// A line of source, and so all instances of a template.
  using Place = std::pair<StringRef, uint32_t>;
  struct Function {
    StringRef Name;
    /// Those near the tests have low ones.
    size_t Rank = 0;
    Audience Reached;
  };

  double timeOf(const Program &P, const TestCase &Test) const {
    auto Known = Past.find({P.Path, Test.Name});
    return !IsTimed ? 1
           : Known == Past.end()
               ? 0
               : static_cast<double>(Known->second.Microseconds);
  }

  /// Null unless the node is one of the project's own functions, and no test.
  Function *functionAt(const Node &N) {
    if (!N.defines(SymbolKind::Function) || N.file().empty() ||
        N.file().starts_with("/") || isFrameworkFile(N.file()) ||
        N.Named.has(Trait::TestBody) || isMachinery(N))
      return nullptr;
    return &Functions
                .try_emplace({N.file(), N.definition().Line},
                             Function{N.name(), Functions.size()})
                .first->second;
  }

  void addProgram(const Program &P) {
    ProgramGraph Code = Graphs.graphOf(P, Active.Current, finestView(P));
    Walk Forward(Code);
    llvm::DenseMap<NodeId, std::pair<Audience *, Audience *>> Owners;
    auto Gather = [&] {
      llvm::DenseMap<Audience *, Walk::Mask> Masks;
      for (auto [Id, Tests] : Forward.reached()) {
        auto [Known, IsNew] = Owners.try_emplace(Id);
        if (Function *Own = IsNew ? functionAt(Code[Id]) : nullptr)
          Known->second = {&Own->Reached, &Files[Code[Id].file()]};
        for (Audience *Owner : {Known->second.first, Known->second.second})
          if (Owner)
            Masks[Owner] |= Tests;
      }
      Masks[&AnyData] = Forward.at(Code.escape(Escape::Files));
      return Masks;
    };
    for (size_t Done = 0; Done < P.Tests.size(); Done += Walk::Width) {
      Forward.runFrom(Walk::batch(Code.Tests, Done));
      std::vector<double> Times;
      for (const TestCase &Test : Walk::batch(P.Tests, Done))
        Times.push_back(timeOf(P, Test));
      ++Batches;
      for (auto [Owner, Tests] : Gather()) {
        Owner->Identity = combine(Owner->Identity, combine(Batches, Tests));
        Owner->Tests += llvm::popcount(Tests);
        Walk::forEachBit(
            Tests, [&, &Sum = Owner->Time](size_t Bit) { Sum += Times[Bit]; });
      }
    }
    Forward.runFrom(Code.StartUp);
    for (auto [Owner, Tests] : Gather())
      Owner->ByStartUp += Tests && !P.Framework.empty() ? P.Tests.size() : 0;
  }

  Hub hubOf(const Audience &Reached, StringRef File, std::string Advice) const {
    return {"",
            File.str(),
            0,
            Reached.Tests,
            Reached.Time / TotalTime,
            std::move(Advice)};
  }

  /// Functions that the same tests reach stand as one: the nearest to the
  /// tests.
  std::vector<Hub> functionHubs() const {
    std::map<Hash, std::vector<const std::pair<const Place, Function> *>>
        Groups;
    for (const auto &Item : Functions)
      Groups[Item.second.Reached.Identity].push_back(&Item);
    std::vector<Hub> All;
    for (const auto &Group : llvm::make_second_range(Groups)) {
      const auto &[Where, First] = **std::ranges::min_element(
          Group, {}, [](auto *Item) { return Item->second.Rank; });
      constexpr size_t Many = 10;
      std::string Advice =
          First.Reached.isMostlyStartUp()
              ? "Start-up reaches it, and start-up is part of every test. Call "
                "it on first use instead, as "
                "from a static variable inside a function."
          : Group.size() > Many
              ? "If it only wires them together, mark it with "
                "TIA_COMPOSITION_ROOT(). Otherwise `tia trace` "
                "finds the tests that really enter each."
              : "`tia trace` finds the tests that really enter it. If most do, "
                "move what you often edit out of it.";
      if (Group.size() > 1)
        Advice = "The same tests reach " +
                 counted(Group.size() - 1, "more function") + ". " + Advice;
      Hub &Added = All.emplace_back(hubOf(First.Reached, Where.first, Advice));
      Added.Name = readableName(First.Name);
      Added.Line = Where.second;
    }
    return All;
  }

  std::vector<Hub> fileHubs() const {
    std::vector<Hub> All;
    for (const auto &[File, Reached] : Files) {
      std::vector<double> Times;
      for (auto It = Functions.lower_bound({File, 0});
           It != Functions.end() && It->first.first == File; ++It)
        Times.push_back(It->second.Reached.Time);
      llvm::sort(Times);
      double Typical = Times[Times.size() / 2];
      All.push_back(
          hubOf(Reached, File,
                llvm::formatv("Its median function selects {0:P0}. ",
                              Typical / TotalTime)
                        .str() +
                    (Reached.isMostlyStartUp() ? "Start-up reaches some of it: "
                                                 "initialise that on first use."
                     : 2 * Typical < Reached.Time
                         ? "Edits to single functions are cheap, but a change "
                           "of a type's layout or of the file's options is not."
                         : "Most of it is shared by these tests: use `tia "
                           "trace`, or test its users against a fake.")));
    }
    if (AnyData.Tests)
      All.push_back(hubOf(
          AnyData, "",
          "These tests can open files. Use `tia trace`, declare each file's "
          "readers with "
          "TIA_DEPENDS_ON_FILE, or list what no test reads under `ignore:`."));
    return All;
  }

  const Session &Active;
  const History &Past;

  GraphCache Graphs;
  bool IsTimed = true;
  double TotalTime = 0;
  Hash Batches = 0;
  std::map<Place, Function> Functions;
  std::map<StringRef, Audience> Files;
  Audience AnyData;
};

} // namespace

Hubs findHubs(const Session &Active) { return HubSearch(Active).run(); }

std::string reportHubs(const Hubs &Found, const Workspace &Paths, Format Form) {
  std::string Text = Found.IsTimed
                         ? ""
                         : "No durations are known, so each test counts the "
                           "same. `tia run --all` measures them.\n";
  llvm::json::Object Top{{"total", Found.Tests}, {"timed", Found.IsTimed}};
  for (auto [Key, Title, List] :
       {std::tuple("functions", "Functions", &Found.Functions),
        std::tuple("files", "Files", &Found.Files)}) {
    llvm::json::Array Items;
    Text += llvm::formatv(
        "{0} whose change selects the most {1}, by the static graph\n", Title,
        Found.IsTimed ? "test time" : "tests");
    for (const Hub &H : *List) {
      std::string What = H.File.empty() ? "any data file"
                         : H.Name.empty()
                             ? Paths.display(H.File)
                             : H.Name + "  " + location(Paths, H.File, H.Line);
      Text += llvm::formatv("  {0,4:P0} {1,11}  {2}\n{3,20}{4}\n", H.Share,
                            counted(H.Tests, "test"), printable(What), "",
                            H.Advice);
      Items.push_back(llvm::json::Object{
          {"name", H.Name.empty() ? nullptr : jsonText(H.Name)},
          {"file", H.File.empty() ? nullptr : jsonText(Paths.display(H.File))},
          {"line", H.Line ? llvm::json::Value(H.Line) : nullptr},
          {"tests", H.Tests},
          {"share", H.Share},
          {"advice", H.Advice}});
    }
    Top[Key] = std::move(Items);
  }
  return Form == Format::Json ? jsonDocument(std::move(Top)) : Text;
}

} // namespace tia
