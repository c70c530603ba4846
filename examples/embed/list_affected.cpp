// Prints each test that the changes since a snapshot can affect, and why.

#include <iostream>
#include <tia/selector.h>

int main(int Count, char **Words) {
  if (Count != 3) {
    std::cerr << "usage: list_affected BUILD_DIR SNAPSHOT\n";
    return 1;
  }
  tia::Question Asked;
  Asked.BuildDirectory = Words[1];
  Asked.SnapshotFile = Words[2];

  tia::Answer Found = tia::affectedTests(Asked);
  if (!Found.Error.empty()) {
    std::cerr << Found.Error << "\n";
    return 1;
  }
  for (const tia::AffectedTest &Test : Found.Tests)
    std::cout << Test.Name << ": " << Test.Reason << "\n";
}
