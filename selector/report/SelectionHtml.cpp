// The data for pages/Selection.js. Many tests share a program, a reason or a
// step of their chain, so each of those is written once and named by number.
#include "selector/report/Formats.h"
#include "selector/report/Page.h"
#include "selector/report/RunSummary.h"
#include "selector/select/ChangeReach.h"

namespace tia {
namespace {

constexpr llvm::StringLiteral SelectionScript =
#include "Selection.js.inc"
    ;

/// In the order of `states` in the script.
enum class Fate : uint8_t {
  Failed,
  NotRun,
  /// The runner accepts its entry, but no report shows that it ran.
  Unconfirmed,
  Flaky,
  Passed,
  OptedOut,
  Selected,
  AlreadyPassed,
  Unaffected,
  /// By a plan, or for another shard.
  LeftOut
};

Fate fateOf(const Decision &Test, const CaseResult *Result) {
  if (Result)
    return Result->Outcome == Verdict::Failed   ? Fate::Failed
           : Result->isBad()                    ? Fate::NotRun
           : Result->Outcome == Verdict::NotRun ? Fate::Unconfirmed
           : Result->IsFlaky                    ? Fate::Flaky
           : Result->Outcome == Verdict::Passed ? Fate::Passed
                                                : Fate::OptedOut;
  return Test.IsSelected                           ? Fate::Selected
         : Test.Spared && Test.Spared->WasSelected ? Fate::AlreadyPassed
         : Test.Why.selects()                      ? Fate::LeftOut
                                                   : Fate::Unaffected;
}

/// Some words, and the place that they are about, if any.
using PlacedText = std::pair<std::string, std::string>;

llvm::json::Value pageValue(const std::string &Text) { return jsonText(Text); }
llvm::json::Value pageValue(const PlacedText &Item) {
  return llvm::json::Array{jsonText(Item.first), jsonText(Item.second)};
}

/// Numbers distinct values in the order of their arrival.
template <class T> class PageTable {
public:
  size_t of(T Value) {
    auto [Known, IsNew] = Numbers.try_emplace(std::move(Value), Order.size());
    if (IsNew)
      Order.push_back(&Known->first);
    return Known->second;
  }
  void write(llvm::json::OStream &Out, StringRef Name) const {
    Out.attributeArray(Name, [&] {
      for (const T *Value : Order)
        Out.value(pageValue(*Value));
    });
  }

private:
  std::map<T, size_t> Numbers;
  std::vector<const T *> Order;
};

class SelectionPage {
public:
  SelectionPage(const Selection &Chosen, const History &Past,
                const Workspace &Paths, llvm::json::OStream &Out)
      : Chosen(Chosen), Past(Past), Paths(Paths), Out(Out) {}

  void write(const RunReport *Report, const std::optional<ChangeReach> &Reach) {
    Out.attribute("headline", jsonText(headline(Chosen, Paths)));
    Out.attribute("fellBack", Chosen.RunAll);
    Out.attribute("isShard", Chosen.ShardCount > 1);
    Out.attribute("isRun", Report != nullptr);
    if (Report)
      Out.attribute("time", static_cast<int64_t>(Report->Seconds * 1e6));
    Out.attributeArray("tests", [&] {
      for (size_t I = 0; I < Chosen.Tests.size(); ++I) {
        const std::optional<CaseResult> *Own =
            Report ? &Report->Results[I] : nullptr;
        const CaseResult *Result = Own && *Own ? &**Own : nullptr;
        Out.array([&] { writeRow(Chosen.Tests[I], Result); });
      }
    });
    Out.attribute("hasAllPairs", Reach.has_value());
    Out.attributeArray("pairs", [&] {
      if (Reach)
        writePairs(*Reach);
    });
    Texts.write(Out, "texts");
    Steps.write(Out, "steps");
    Changes.write(Out, "changes");
    writeUnlistedChanges();
  }

private:
  void writeRow(const Decision &Test, const CaseResult *Result) {
    Fate State = fateOf(Test, Result);
    Out.value(jsonText(label(Paths, Test)));
    Out.value(Texts.of(binaryLabel(Paths, Test)));
    Out.value(static_cast<int>(State));
    Out.value(Result && Result->Outcome != Verdict::NotRun
                  ? std::max<uint64_t>(Result->Microseconds, 1)
                  : lastKnownMicroseconds(Test, Past));
    Out.value(Texts.of(reasonText(Test, State)));
    if (Test.IsSelected || State == Fate::AlreadyPassed ||
        (State == Fate::LeftOut && Test.Why.Kind != Cause::Planned))
      Out.value(changeBehind(Test));
    else
      Out.value(nullptr);
    writeChain(Test.Chain);
    if (Result)
      Out.value(Texts.of(outputText(*Result)));
  }

  /// As in `tia why`, the inside of frameworks is left out.
  void writeChain(const auto &Chain) {
    Out.array([&] {
      size_t Left = llvm::range_size(Chain);
      for (const Step &Link : Chain)
        if (--Left == 0 || !Link.IsMachinery)
          Out.value(Steps.of({describeNode(Link.Kind, Link.Name, Paths),
                              location(Paths, Link.File, Link.Line)}));
    });
  }

  void writePairs(const ChangeReach &Reach) {
    for (const ChangeReach::Pair &Own : Reach.Pairs) {
      const SymbolChange &Change = Chosen.Symbols[Own.Symbol];
      const Step &End = Reach.Steps[Own.Chain.back()];
      // What a framework's macro declares beside a new test is no news.
      if (End.IsMachinery) {
        Listed.try_emplace({Change.Name, Change.File, Change.Line});
        continue;
      }
      Out.array([&] {
        Out.value(numberOf(
            {Change.What == Edit::Added ? Cause::NodeAdded : Cause::NodeChanged,
             Change.Name},
            End));
        Out.value(Own.Test);
        writeChain(llvm::map_range(Own.Chain, [&](size_t I) -> const Step & {
          return Reach.Steps[I];
        }));
      });
    }
  }

  std::string reasonText(const Decision &Test, Fate State) const {
    if (!Test.IsSelected && Test.Why.Kind == Cause::Planned)
      return State != Fate::LeftOut  ? "it ran along with a planned test"
             : Chosen.ShardCount > 1 ? "it is not in this shard of the plan"
                                     : "it is not in the plan";
    std::string Why = describe(Test.Why, Paths);
    if (State == Fate::LeftOut)
      return Why + ", but it is in another shard";
    if (State < Fate::Selected && !Test.IsSelected)
      return "it ran along with a selected test, although " + Why;
    return Test.IsSelected && Test.Basis == Evidence::Trace ? Why + " (traced)"
                                                            : Why;
  }

  /// The reason, without how it concerns this one test.
  size_t changeBehind(const Decision &Test) {
    Reason Why = Test.Why;
    Why.Usage = Use::Direct;
    Why.Through = Route::Direct;
    Why.Unless = Exemption::None;
    bool EndsThere =
        !Test.Chain.empty() && Test.Chain.back().Name == Why.Subject;
    return numberOf(Why, EndsThere ? Test.Chain.back() : Step());
  }

  /// A symbol with a place is one change, whatever the reasons say of it.
  size_t numberOf(const Reason &Why, const Step &At) {
    std::optional<size_t> &Known = Listed[{Why.Subject, At.File, At.Line}];
    size_t Number = Known && !At.File.empty()
                        ? *Known
                        : Changes.of({describe(Why, Paths),
                                      location(Paths, At.File, At.Line)});
    Known = Number;
    return Number;
  }

  /// The end of what it printed, while the page has room for that.
  std::string outputText(const CaseResult &Result) {
    constexpr size_t MostBytes = 8 << 10, MostBytesInAll = 4 << 20;
    StringRef Shown = StringRef(Result.Output).rtrim();
    std::string Text = Result.Cause.empty() ? "" : Result.Cause + "\n";
    if (!Shown.empty() && OutputBytes > MostBytesInAll)
      return Text + "(This page has no room for more output. See the log.)";
    if (Shown.size() > MostBytes) {
      Text += "(The start of the output is only in the log.)\n";
      // These bytes continue a character.
      Shown = Shown.take_back(MostBytes).drop_while(
          [](char C) { return (C & 0xc0) == 0x80; });
    }
    OutputBytes += Shown.size();
    return Text + Shown.str();
  }

  void writeUnlistedChanges() {
    // They are named as in the source, which symbols need not be.
    std::set<std::pair<StringRef, uint32_t>> Untested;
    std::set<StringRef> WithSymbols;
    Out.attributeArray("untested", [&] {
      for (const UntestedFunction &Own : Chosen.Untested) {
        Untested.emplace(Own.File, Own.Line);
        WithSymbols.insert(Own.File);
        writeNamed(Own.Name, location(Paths, Own.File, Own.Line),
                   Own.IsPassedBy ? "tests can reach it, but none enters it"
                                  : "");
      }
    });
    Out.attributeArray("others", [&] {
      for (const SymbolChange &Change : Chosen.Symbols) {
        WithSymbols.insert(Change.File);
        if (!Untested.contains({Change.File, Change.Line}) &&
            !Listed.contains({Change.Name, Change.File, Change.Line}) &&
            !Listed.contains({Change.Name, "", 0}))
          writeNamed(describe(Change, Paths),
                     location(Paths, Change.File, Change.Line),
                     nameOf(Change.What));
      }
      for (const ClassifiedFile &File : Chosen.Files)
        if (!WithSymbols.contains(File.Path) &&
            !Listed.contains({File.Path, "", 0}))
          writeNamed(Paths.display(File.Path), describe(File.Detail),
                     nameOf(File.What));
    });
  }

  void writeNamed(StringRef Name, StringRef Place, StringRef Remark) {
    Out.value(llvm::json::Array{jsonText(Name), jsonText(Place), Remark});
  }

  const Selection &Chosen;
  const History &Past;
  const Workspace &Paths;
  llvm::json::OStream &Out;
  PageTable<std::string> Texts;
  PageTable<PlacedText> Steps, Changes;
  /// What is not among the other changes, by name, file and line, with its
  /// number in Changes.
  std::map<std::tuple<std::string, std::string, uint32_t>,
           std::optional<size_t>>
      Listed;
  size_t OutputBytes = 0;
};

std::string selectionPage(const Selection &Chosen, const RunReport *Report,
                          const std::optional<ChangeReach> &Reach,
                          const History &Past, const Workspace &Paths) {
  Strings Notes = notesOf(Chosen, Paths);
  if (Report)
    llvm::append_range(Notes, runNotes(Chosen, *Report, Paths));
  return makePage(SelectionScript, Paths, Notes, [&](llvm::json::OStream &Out) {
    SelectionPage(Chosen, Past, Paths, Out).write(Report, Reach);
  });
}

std::string selectionPage(const Printable &Subject, const RunReport *Report) {
  // Tests times changes can be more than a browser loads.
  constexpr size_t MostPairs = 100'000;
  const Project &Opened = Subject.Opened;
  GraphCache Graphs(Opened.Config, Opened.Places);
  return selectionPage(
      Subject.Chosen, Report,
      reachOfChanges(Subject.Chosen, Subject.Current, Graphs, MostPairs),
      Subject.Past, Opened.Paths);
}

} // namespace

std::string formatHtml(const Printable &Subject) {
  return selectionPage(Subject, nullptr);
}

std::string formatRunHtml(const Printable &Subject, const RunReport &Report) {
  return selectionPage(Subject, &Report);
}

std::string formatEmptyRunHtml(const Selection &None) {
  RunReport Nothing;
  return selectionPage(None, &Nothing, ChangeReach(), {}, Workspace());
}

} // namespace tia
