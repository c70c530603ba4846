// Why a test is selected or skipped, as data. Only report/Reasons.cpp turns it
// into words, such as these:
//
//   parse(int) changed, and start-up reaches it, but its trace shows ...
//   \______Cause_____/  \_______Route_________/  \______Exemption______/
//
//   rates.csv changed, and any test that opens files may read it
//   \_____Cause_____/  \________________Use____________________/
#ifndef TIA_SELECTOR_MODEL_REASON_H
#define TIA_SELECTOR_MODEL_REASON_H

#include "selector/model/ClassifiedFile.h"

namespace tia {

/// What a node of a program's graph stands for.
enum class NodeKind : uint8_t {
  Symbol,
  /// An object or library without a record.
  Foreign,
  /// How one binary was linked.
  Link,
  StartUp,
  /// Start-up, every test's registration and a library's interface.
  WholeProgram,
  Test,
  Escape,
  /// A marker or a `depends:` pattern.
  Dependency,
  /// Whatever can call this slot of a vtable leads here.
  Slot,
  /// An entry of a vtable. It leads to its method only for the tests that also
  /// reach its slot.
  VtableEntry,
  /// A library in use, and the data that is registered with it.
  Registry
};

/// Each comment says which fields of Reason hold the particulars.
enum class Cause : uint8_t {
  // The test is skipped.
  NothingReached,
  NotNamedAfterChange,
  NothingDeclaredChanged,
  NothingAScriptUsesChanged,
  NothingBuilt,

  // The test is selected, whatever changed.
  AllRequested,
  Planned,
  PlanHasOtherArguments,
  AlwaysRun,
  DidNotPass,
  NewTest,
  EntryChanged,
  /// The last run vouches for it no more, since its result is gone.
  NoResult,
  /// There is no baseline, and a shared store is the only memory.
  NoSharedResult,
  Withdrawn,
  SkippedItself,
  /// Subject is what the test was seen to use, for these four.
  InputChanged,
  InputUnstable,
  ListingChanged,
  VariableChanged,
  /// Subject is the prerequisite.
  Prerequisite,
  /// Subject is a clause from elsewhere, such as a plan or the build tool.
  Quoted,

  // tia cannot compare the two states of the program.
  /// Subject is the Problem of a program, a binary or a baseline.
  Problem,
  /// Subject and Detail.
  GlobalFile,
  /// Subject is the program, for these two.
  OtherKindOfFile,
  NewProgram,
  /// Base and Current.
  OtherCompiler,
  /// Subject is the binary and Object the symbol, for these two.
  UnexplainedCode,
  UnexplainedCodeOfUnknownLink,

  /// Subject is the first file, What its edit, and More counts the others.
  File,
  /// Subject is the binary, for these three.
  BinaryChanged,
  BinaryRemoved,
  CommandsChanged,

  // Node and Subject say which node of the graph it is.
  NodeChanged,
  NodeAdded,
  NodeRecompiled,
  NodeUnhashable,
  NodeNowReached,
  NodeNoLongerReached,
  AssertionMoved,
  /// The compile options that inline functions may get are not the same.
  InlineOptions,
  /// Subject is a library or a foreign object, for these three.
  LibraryAdded,
  LibraryRemoved,
  LibraryMoved
};

/// How a changed file or binary concerns the test.
enum class Use : uint8_t {
  /// A declaration, the test's command or its code names it.
  Direct,
  /// Its command or environment names it, and a runtime may read it.
  IsGiven,
  MayBeOpened,
  MayBeStarted,
  MayBeReadByChild,
  MayBeLoaded,
  MayBeUsedByScript,
  WasOpened,
  WasStarted,
  MayAffectBuild,
  // For the rest, Object is a folder, a unit, a binary or a test file.
  WasListed,
  ReadByUnit,
  GoesInto,
  GoesIntoWithoutNamesake,
  MayAffectLink,
  HasNamesake
};

/// What lies between the test and a change, if it makes more tests depend on
/// the change than need to.
enum class Route : uint8_t {
  Direct,
  StartUp,
  WholeProgram,
  /// Via is the object.
  Foreign,
  RunTimeLookup,
  /// Via is the library.
  Registry
};

/// Why the test is skipped although it leads to the change.
enum class Exemption : uint8_t {
  None,
  /// Via is the root.
  CompositionRoot,
  UncalledVirtual,
  Trace,
  /// A stored pass holds.
  Passed
};

/// Paths are portable, and symbols are demangled.
struct Reason {
  Cause Kind = Cause::NothingReached;
  std::string Subject;
  Use Usage = Use::Direct;
  std::string Object;
  NodeKind Node = NodeKind::Symbol;
  Edit What = Edit::Changed;
  FileDetail Detail = FileDetail::None;
  uint32_t More = 0;
  Strings Base, Current;
  Route Through = Route::Direct;
  Exemption Unless = Exemption::None;
  std::string Via;

  /// Whether it speaks for running the test.
  bool selects() const {
    return Kind >= Cause::AllRequested && Unless == Exemption::None;
  }
  bool isAboutLinking() const {
    return Kind == Cause::LibraryAdded || Kind == Cause::LibraryRemoved ||
           Kind == Cause::LibraryMoved;
  }
  Reason usedAs(Use How, StringRef By = "") const {
    Reason Result = *this;
    Result.Usage = How;
    Result.Object = By;
    return Result;
  }
  auto operator<=>(const Reason &) const = default;
};

enum class NoteKind : uint8_t {
  /// Subject is a whole message from elsewhere, such as a Problem.
  Quoted,
  /// Subject is the symbol.
  IgnoredSymbol,
  /// Base and Current are the options.
  OptionsChanged,
  // File and Line hold the pattern or the marker, and Subject is its text.
  /// Object is the parser's complaint.
  BadPattern,
  /// Object is the program.
  MarkerNamesNothing,
  MatchesNoFile,
  MatchesNoTest,
  MatchesNoFunction,
  MatchesNoSymbol,
  /// Subject is the program, and Current the cases.
  UnusedCases,
  // Subject is the file.
  MissingTraceMap,
  MisnamedSettings,
  /// Object is the database's complaint, for these two.
  UnusableIndex,
  UnusableResults,
  // Subject is the shared store, and Object the cause or the damaged key.
  DamagedStore,
  UnwritableStore,
  UnreadableStore,
  SplitUnknown,
  /// Current has the functions, and Subject a test that may run them.
  PerhapsUntested
};

/// A remark that is about no test in particular.
struct Note {
  NoteKind Kind = NoteKind::Quoted;
  std::string Subject, Object;
  std::string File;
  uint32_t Line = 0;
  Strings Base, Current;

  auto operator<=>(const Note &) const = default;
};

} // namespace tia

#endif
