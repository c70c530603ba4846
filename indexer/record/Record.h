// What the plugin observes in one translation unit.
#ifndef TIA_INDEXER_RECORD_RECORD_H
#define TIA_INDEXER_RECORD_RECORD_H

#include "indexer/record/SymbolTable.h"

namespace tia {

/// Raise this whenever unchanged code may get another hash, name or edge.
/// Records, snapshots and trace maps of any other version are refused.
/// tests/unit/PinnedHashTest.cpp holds values of this one.
constexpr uint32_t CurrentHashVersion = 2;

constexpr bool isUsableHashVersion(int64_t Version) {
  return Version == CurrentHashVersion;
}

struct SourceFile {
  /// As the compiler spelled it, so perhaps relative to the working directory.
  std::string Path;
  Hash Content = 0;
  bool operator==(const SourceFile &) const = default;
};

/// Code that runs before or after `main`, in the unit's own order.
struct Initializer {
  SymbolIndex Symbol = 0;
  uint32_t Priority = 0;
  bool AtExit = false;
};

enum class RegistrationKind : uint8_t {
  /// `TEST` and `TEST_F`.
  Test,
  /// `TEST_P`.
  ValuePattern,
  /// `INSTANTIATE_TEST_SUITE_P`. Name is the prefix.
  ValueInstance,
  /// `TYPED_TEST`.
  TypedTest,
  /// `TYPED_TEST_P`, and each of its bodies.
  TypePattern,
  /// `INSTANTIATE_TYPED_TEST_SUITE_P`. Name is the prefix.
  TypeInstance,
  /// The factory of a `RegisterTest` call. A computed name is empty.
  Dynamic,
  /// Book-keeping for the whole of Suite.
  SuiteState,
  /// Catch2's `TEST_CASE` and its relatives.
  CatchCase,
  /// `TEMPLATE_TEST_CASE`. Name is how the names of its cases begin.
  CatchTemplate,
  /// doctest's `TEST_CASE`, also as a template.
  DoctestCase,
  /// Suite holds the enclosing namespaces, joined by `/`.
  BoostCase,
  /// `BOOST_DATA_TEST_CASE`, whose cases make up the suite Name.
  BoostData,
  BoostSuite,
  /// Decides only what tests are called.
  Bookkeeping,
  CppUTestCase,
  /// A test or a fixture of the TCase Name. Suite is empty if it is not known.
  CheckCase,
  CmockaCase,
  CriterionCase,
  UnityCase,
  /// It mentions the symbol of the registration before it, and only to
  /// register that.
  CaseTable,
  /// A call that decides how the framework Suite runs. Name holds a detail.
  RunnerCall,
  /// It gives the framework Suite cases or options that tia cannot follow.
  UnknownCases,
  Last = UnknownCases
};

/// Whether the plugin has cut such code out of start-up, so that nothing else
/// may lead to it.
constexpr bool isCutOut(RegistrationKind Kind) {
  return Kind <= RegistrationKind::CppUTestCase;
}

/// Code that runs on behalf of certain tests only.
struct Registration {
  RegistrationKind Kind = RegistrationKind::Test;
  std::string Suite;
  std::string Name;
  SymbolIndex Symbol = 0;
};

enum class MarkerKind : uint8_t {
  Symbol,
  File,
  Glob,
  CompositionRoot,
  /// The plugin's own: a name that the function passes to `dlsym`. The function
  /// has one for each name, or none.
  Lookup,
  Last = Lookup
};

/// A statement from <tia/markers.h> in the body of Symbol.
struct Marker {
  MarkerKind Kind = MarkerKind::Symbol;
  std::string Argument;
  SymbolIndex Symbol = 0;
};

struct Record {
  uint32_t HashVersion = CurrentHashVersion;
  /// For example "Clang 19.1.7".
  std::string Compiler;
  std::string WorkingDirectory;
  /// Where the plugin took the build to be. A compiler cache can deliver the
  /// record to another build, in which relative paths lead elsewhere.
  std::string BuildDirectory;
  /// The options that can still act once the IR exists.
  Strings Options;
  /// The main file first. Headers of the toolchain and system are left out.
  std::vector<SourceFile> Files;
  SymbolTable Symbols;
  std::vector<Initializer> Initializers;
  std::vector<Registration> Registrations;
  std::vector<Marker> Markers;
  /// Strings that may hold a path. They are hashed only once the
  /// checkout's own path is known and can be taken out.
  Strings Paths;
  /// Strings that might name a file or a program, `__FILE__` aside.
  Strings Literals;

  /// What only reports read, in an encoding of its own, so that selection need
  /// not decode it. Snapshots leave it out.
  std::string Declarations;
  /// In its place, if the record was decoded without it.
  Frame PackedDeclarations;
  BufferOwner Owner;

  /// The key of the frame that it was read from. Not saved.
  Hash Key = 0;

  StringRef mainFile() const { return Files.front().Path; }
};

} // namespace tia

#endif
