// Test selection for other tools. Link with tia::selector.
//
// This header is the library's whole interface. Later releases only add to it.

#ifndef TIA_SELECTOR_H
#define TIA_SELECTOR_H

#include <string>
#include <vector>

namespace tia {

/// The options of `tia affected`. An empty one is left out.
struct Question {
  std::string BuildDirectory;
  std::string Root;
  std::vector<std::string> Programs;
  std::string SnapshotFile;
  std::string Base;
  /// CTest's -C, -L and -LE.
  std::string Configuration;
  std::vector<std::string> Labels;
  std::vector<std::string> ExcludedLabels;
  /// A word for --strategy.
  std::string Strategy;
};

struct AffectedTest {
  /// Absolute.
  std::string Binary;
  /// Empty for a program that cannot list its tests and has no name in CTest.
  std::string Name;
  std::string Reason;
};

struct Answer {
  /// Unless this is empty, there is no answer: run every test.
  std::string Error;
  /// tia could narrow nothing down. Tests is complete all the same.
  bool RunAll = false;
  std::string Reason;
  /// Selected or not.
  std::size_t Total = 0;
  std::vector<AffectedTest> Tests;
  std::vector<std::string> Notes;
};

/// Reads the build and starts its programs to list their tests. It changes no
/// baseline and prints nothing.
__attribute__((visibility("default"))) Answer
affectedTests(const Question &Asked);

} // namespace tia

#endif
