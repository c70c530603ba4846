// Compiles a snippet with the real Clang and the real plugin.
#ifndef TIA_TESTS_UNIT_COMPILE_H
#define TIA_TESTS_UNIT_COMPILE_H

#include "indexer/platform/ObjectFiles.h"
#include "indexer/record/RecordCodec.h"
#include "support/Files.h"
#include "support/Process.h"
#include "tests/unit/Must.h"
#include <gtest/gtest.h>

namespace tia {

inline Record recordOfObject(const std::string &Path) {
  InputFile Object = must(readInputFile(Path, DebugInformation::Hash));
  return must(
      decodeRecord(must(splitFrames(Object.Members[0].Records)).front()));
}

inline Record compile(const std::string &Source,
                      const std::string &Flags = "") {
  std::unique_ptr<ScratchFolder> Folder = must(ScratchFolder::create());
  must(writeAtomically(Folder->Path + "/a.cpp", Source));
  Command Run{splitWords("-std=c++20 -w -c a.cpp " + Flags), Folder->Path};
  Run.Words.insert(Run.Words.begin(), {TIA_CLANG, "-fplugin=" TIA_PLUGIN});
  Outcome Result = must(runProcess(Run));
  EXPECT_EQ(Result.Output, "") << Source;
  if (!Result.succeeded())
    return {};
  return recordOfObject(Folder->Path + "/a.o");
}

} // namespace tia

#endif
