#include "selector/report/Summary.h"
#include "selector/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

static size_t countWithCause(const Selection &Chosen, Cause Kind) {
  return llvm::count_if(Chosen.Tests,
                        [&](const Decision &D) { return D.Why.Kind == Kind; });
}

static std::string describeChanges(const Selection &Chosen,
                                   const Workspace &Paths) {
  std::map<StringRef, size_t> Counts;
  for (const SymbolChange &Change : Chosen.Symbols)
    ++Counts[nameOf(Change.Kind)];
  // A compile input counts through its symbols.
  for (const ClassifiedFile &File : Chosen.Files)
    if (File.Classes != std::vector{FileClass::CompileInput} ||
        (Chosen.Symbols.empty() && Chosen.Way != Strategy::Symbol))
      ++Counts[Chosen.Symbols.empty() ? "file" : "other file"];
  Strings Things, Clauses;
  for (const auto &[Kind, Count] : Counts)
    Things.push_back(counted(Count, Kind));
  if (!Things.empty())
    Clauses.push_back(llvm::join(Things, ", ") + " changed");
  if (size_t Count = countWithCause(Chosen, Cause::NewTest))
    Clauses.push_back(counted(Count, "new test"));
  if (size_t Count = countWithCause(Chosen, Cause::DidNotPass))
    Clauses.push_back(counted(Count, "test") + " did not pass last time");
  // The baseline knows nothing of these.
  for (const Decision &Test : Chosen.Tests)
    if (Test.Why.Kind >= Cause::NoResult &&
        Test.Why.Kind <= Cause::VariableChanged &&
        llvm::none_of(Chosen.Files,
                      [&](const ClassifiedFile &File) {
                        return File.Path == Test.Why.Subject;
                      }) &&
        Test.Why.Usage != Use::WasStarted) {
      Clauses.push_back(describe(Test.Why, Paths));
      break;
    }
  if (!Clauses.empty())
    return llvm::join(Clauses, "; ");
  for (const Decision &Test : Chosen.Tests)
    if (Test.Why.selects() && Test.Why.Kind != Cause::AlwaysRun)
      return describe(Test.Why, Paths);
  return Chosen.Files.empty() ? "nothing changed" : "no code changed";
}

static bool isChosenByName(const Selection &Chosen) {
  return Chosen.Way == Strategy::Convention && !Chosen.Summary;
}

std::string summaryOf(const Selection &Chosen, const Workspace &Paths) {
  std::string Text = Chosen.Summary ? describeWidening(*Chosen.Summary, Paths)
                                    : describeChanges(Chosen, Paths);
  if (Text.empty())
    Text = describe(*Chosen.Summary, Paths);
  if (isChosenByName(Chosen))
    Text += "; unsafe: chosen by file names";
  if (size_t Count = Chosen.countSkippedByTrace())
    Text += "; traces skip " + std::to_string(Count) + " more";
  if (size_t Count = Chosen.countSpared())
    Text = asClause(Text) + "; " + std::to_string(Count) + " already passed";
  if (Chosen.ShardCount)
    return llvm::formatv("shard {0} of {1}; {2}", Chosen.ShardIndex,
                         Chosen.ShardCount, Text);
  return Text;
}

std::string headline(const Selection &Chosen, const Workspace &Paths) {
  std::string Total = counted(Chosen.Tests.size(), "test");
  std::string Why = printable(asClause(summaryOf(Chosen, Paths)));
  if (Chosen.RunAll && Chosen.Tests.size() > 1)
    return "All " + Total + " selected: " + Why + ".";
  return llvm::formatv("{0} of {1} selected: {2}.", Chosen.countSelected(),
                       Total, Why);
}

/// For example "-O0 became -O2".
static std::string describeOptions(const Strings &Base,
                                   const Strings &Current) {
  auto Only = [](Strings In, const Strings &NotIn) {
    llvm::erase_if(In, [&](const std::string &Option) {
      return llvm::is_contained(NotIn, Option);
    });
    return llvm::join(In, " ");
  };
  std::string Gone = Only(Base, Current), Come = Only(Current, Base);
  if (Gone.empty())
    return Come.empty() ? "their order changed" : Come + " was added";
  return Come.empty() ? Gone + " was dropped" : Gone + " became " + Come;
}

static std::string describeNote(const Note &Own, const Workspace &Paths) {
  std::string Place = Own.File + ":" + std::to_string(Own.Line) + ": ";
  auto Unmatched = [&](const char *Thing) {
    return Place + "warning: `" + Own.Subject + "` matches no " + Thing + ".";
  };
  switch (Own.Kind) {
  case NoteKind::Quoted:
    return Own.Subject;
  case NoteKind::IgnoredSymbol:
    return Own.Subject + " changed, but `ignore_symbols:` lists it.";
  case NoteKind::OptionsChanged:
    return "Compile options changed, so all code compiled with them counts as "
           "changed: " +
           describeOptions(Own.Base, Own.Current) + ".";
  case NoteKind::BadPattern:
    return Place + "bad pattern `" + Own.Subject +
           "` in a marker: " + Own.Object + ".";
  case NoteKind::MarkerNamesNothing:
    return Place + "TIA_DEPENDS_ON(" + Own.Subject + ") names nothing in " +
           Own.Object +
           ", so it stands for the whole program. Check the spelling.";
  case NoteKind::MatchesNoFile:
    return Unmatched("file");
  case NoteKind::MatchesNoTest:
    return Unmatched("test");
  case NoteKind::MatchesNoFunction:
    return Unmatched("function");
  case NoteKind::MatchesNoSymbol:
    return Unmatched("symbol");

  case NoteKind::UnusedCases:
    return Paths.display(Own.Subject) + " lists " +
           counted(Own.Current.size(), "test") +
           " that no entry runs, such as " + Own.Current.front() +
           ". Check the filters of its entries.";
  case NoteKind::MissingTraceMap:
    return "the trace map " + Own.Subject +
           " does not exist, so the static graph decides.";
  case NoteKind::MisnamedSettings:
    return Own.Subject + " is not read. Rename it to .tia.yaml.";
  case NoteKind::UnusableIndex:
    return "The index " + Paths.display(Own.Subject) +
           " cannot be used: " + Own.Object +
           ". That only costs time; it is a cache, and safe to delete.";
  case NoteKind::UnusableResults:
    return "The results in " + Paths.display(Own.Subject) +
           " cannot be read: " + Own.Object + ". Their tests run again.";
  case NoteKind::DamagedStore:
    return "The shared store " + Own.Subject +
           " has damaged entries, such as " + Own.Object +
           ". Their tests run again, which replaces them.";
  case NoteKind::UnwritableStore:
    return "The shared store " + Own.Subject +
           " cannot be written: " + Own.Object +
           ". Other machines do not learn of this run.";
  case NoteKind::UnreadableStore:
    return "The shared store " + Own.Subject +
           " cannot be read: " + Own.Object + ". tia goes on without it.";
  case NoteKind::SplitUnknown:
    return "This shard cannot learn from " + Own.Subject +
           " how the others split the tests, so it takes them all.";
  case NoteKind::PerhapsUntested:
    return counted(Own.Current.size(), "function") + ", such as " +
           Own.Current.front() +
           ", may be untested. No test reaches such a function itself, but " +
           Own.Subject +
           " may run it in another program. A stored pass would tell.";
  }
  llvm_unreachable("unknown note");
}

Strings describe(ArrayRef<Note> Notes, const Workspace &Paths) {
  Strings Lines;
  llvm::StringSet<> Seen;
  for (const Note &Own : Notes)
    if (std::string Line = describeNote(Own, Paths); Seen.insert(Line).second)
      Lines.push_back(std::move(Line));
  return Lines;
}

Strings notesOf(const Selection &Chosen, const Workspace &Paths) {
  std::map<Reason, size_t> Reasons;
  size_t Stale = 0;
  for (const Decision &Test : Chosen.Tests) {
    if (Test.Why.Kind != Cause::NothingReached && Test.Why != Chosen.Summary)
      ++Reasons[Test.Why];
    Stale += Test.Basis == Evidence::StaleTrace;
  }
  // With the number of tests that each concerns, or 0.
  std::map<std::string, size_t> Counted;
  for (const auto &[Why, Tests] : Reasons)
    if (Why.Unless == Exemption::CompositionRoot)
      Counted
          ["skipped for reaching a change only through the composition root " +
           Why.Via + ". This can hide a failure."] += Tests;
    else if (std::string Text = describeWidening(Why, Paths); !Text.empty())
      Counted[Text] += Tests;
  for (const ClassifiedFile &File : Chosen.Files)
    if (File.is(FileClass::Declared) && !File.is(FileClass::Global))
      Counted[Paths.display(File.Path) +
              " is declared, so it selects only the tests that declare it."];
  if (isChosenByName(Chosen))
    Counted["--strategy convention is unsafe: it skips tests that a change can "
            "break. hybrid does not."];
  if (size_t Count = Chosen.countSkippedByTrace())
    Counted["skipped, since tracing shows no use of what changed. A path that "
            "depends on timing or the environment can be missed; --no-trace "
            "selects them."] = Count;
  if (Stale)
    Counted["selected by the static graph, for lack of a fresh trace. Run `tia "
            "trace`."] = Stale;

  Strings Lines;
  for (const auto &[Text, Tests] : Counted)
    Lines.push_back(Tests ? counted(Tests, "test") + ": " + Text : Text);
  llvm::append_range(Lines, describe(Chosen.Notes, Paths));
  return Lines;
}

} // namespace tia
