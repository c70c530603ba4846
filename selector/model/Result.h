// What is remembered about one run of one test.
#ifndef TIA_SELECTOR_MODEL_RESULT_H
#define TIA_SELECTOR_MODEL_RESULT_H

#include "indexer/record/Fields.h"
#include "selector/model/Digest.h"
#include <memory>

namespace tia {

struct TestId {
  std::string Program;
  std::string Name;
  auto operator<=>(const TestId &) const = default;
};

/// What about an input counts. The first three also cover its type, and a
/// symbolic link's target.
enum class Aspect : uint8_t {
  Existence,
  /// Its mode and size.
  Status,
  /// Its mode and bytes.
  Content,
  /// The names in a folder.
  Listing,
  /// The fingerprint of a whole program or module of the build.
  Code,
  /// The value of an environment variable.
  Variable,
  Last = Variable
};

/// The input that stands for the processor's model and features. Each result
/// has it, by Content if the test may ask about those, and else by Existence.
/// Those of the first release with results lack it, and so are never shared.
constexpr llvm::StringLiteral ProcessorInput = "/proc/cpuinfo";

/// The input that stands for the folder in which the checkout lies. A test has
/// it if it has found something from there, which another checkout would not.
constexpr llvm::StringLiteral PlaceInput = "<place>";

struct Input {
  /// No input ever has this state. It changed while the tests ran.
  static constexpr Hash Unstable = 0;

  Aspect Kind = Aspect::Existence;
  /// A portable path, or a variable's name.
  std::string Name;
  /// For a listing, the names that the test made itself.
  Strings Unlisted;
  Hash State = Unstable;

  auto operator<=>(const Input &) const = default;
};

/// All that a run was seen to use.
struct Inputs {
  /// Sorted.
  std::vector<Input> Items;
  /// The test can ask for variables. So each counts that its program, its
  /// command or one of Items names, also one that was not set at the time.
  bool ReadsVariables = false;
};

enum class ResultKind : uint8_t {
  /// The only kind that spares a test.
  Pass,
  /// It passed, but may have used more than its inputs or its key show.
  UnprovenPass,
  Skip,
  /// It outranks a pass on the same inputs.
  Failure,
  Last = Failure
};

struct Result {
  TestId Test;
  /// The test's fingerprint, with those of its prerequisites.
  Digest Key;
  ResultKind Kind = ResultKind::Pass;
  /// Never null. The cases of one process share theirs.
  std::shared_ptr<const Inputs> Used;
  uint64_t Microseconds = 0;
  /// When its run began, in seconds since 1970.
  uint64_t Time = 0;
  /// In a build with probes: the encoded sets of the functions that it entered,
  /// and a key that covers no others. Else empty.
  std::string Entered;
  Digest TracedKey;
  /// For an entry that must print something, a Replay (ExecSession.h). Output
  /// may hold secrets, so it stays in the local store.
  std::string Replay;
};

void fields(auto &Visit, Is<Digest> auto &D) { Visit(D.Low, D.High); }

void fields(auto &Visit, Is<Input> auto &I) {
  Visit(I.Kind, I.Name, I.Unlisted, I.State);
}

void fields(auto &Visit, Is<Inputs> auto &I) {
  Visit(I.Items, I.ReadsVariables);
}

/// Without Used and Replay.
void fields(auto &Visit, Is<Result> auto &R) {
  Visit(R.Test.Program, R.Test.Name, R.Key, R.Kind, R.Microseconds, R.Time,
        R.Entered, R.TracedKey);
}

} // namespace tia

#endif
