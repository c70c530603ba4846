// A made-up project with the shape of a real one's records.
//
// It grows in clusters of 500 units: a chain of 5 shared libraries with 60
// units each, and 20 test programs with 10 units of 25 tests. A program loads
// its cluster's libraries and the first two of the project, which all share.
#ifndef TIA_BENCH_SCALE_SYNTHETIC_H
#define TIA_BENCH_SCALE_SYNTHETIC_H

#include "indexer/record/Record.h"

namespace tia {

constexpr unsigned ClusterSize = 500, LibrariesInCluster = 5,
                   CommonLibraries = 2;
constexpr unsigned UnitsInLibrary = 60, UnitsInProgram = 10, TestsInUnit = 25;

struct SyntheticUnit {
  explicit SyntheticUnit(unsigned Number);
  /// For example "lib3" or "test7".
  std::string binary() const;
  std::string source() const;
  /// The libraries that its binary links, highest first.
  std::vector<unsigned> librariesBelow() const;
  /// Root is absolute. An edit changes the body of one function.
  Record record(const std::string &Root, bool IsEdited) const;

  unsigned Number;
  unsigned Cluster;
  bool IsTest;
  /// Among all libraries, or among all programs.
  unsigned Binary;
};

constexpr unsigned HeadersInLibrary = UnitsInLibrary;
std::string syntheticHeader(unsigned Library, unsigned Position);
std::string syntheticText(const std::string &Path, bool IsEdited);

} // namespace tia

#endif
