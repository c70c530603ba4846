#include "indexer/platform/FileHashes.h"
#include "tests/unit/Must.h"
#include <future>
#include <gtest/gtest.h>

namespace tia {

TEST(FileHashes, KeepOnlyWhatCannotHaveChanged) {
  auto Folder = must(ScratchFolder::create());
  const std::string A = Folder->Path + "/a", B = Folder->Path + "/b";
  const FileStatus Old{.Stamp = 1, .IsRegular = true},
      Edited{.Stamp = 2, .IsRegular = true},
      JustWritten{.Touched = INT64_MAX, .Stamp = 3, .IsRegular = true};
  FileHashes First("");
  cantFail(writeAtomically(A, "old"));
  for (const FileStatus &Status : {Old, JustWritten})
    EXPECT_EQ(First.of(A, Status), hashOf("old"));

  for (const std::string &Path : {A, B})
    cantFail(writeAtomically(Path, "new"));
  FileHashes Next(First.save().value_or(""));
  EXPECT_EQ(Next.of(A, Old), hashOf("old"));
  EXPECT_FALSE(Next.save());
  EXPECT_EQ(Next.of(A, Edited), hashOf("new"));
  EXPECT_EQ(Next.of(A, JustWritten), hashOf("new"));
  EXPECT_EQ(Next.of(B, Old), hashOf("new"));
}

TEST(FileHashes, AreSavedWhileAnotherThreadAsks) {
  constexpr Hash States = 5000;
  auto Folder = must(ScratchFolder::create());
  const std::string Path = Folder->Path + "/a";
  cantFail(writeAtomically(Path, "old"));
  FileHashes First("");
  auto Asker = std::async(std::launch::async, [&] {
    for (Hash Stamp = 0; Stamp < States; ++Stamp)
      First.of(Path, FileStatus{.Stamp = Stamp, .IsRegular = true});
  });
  std::string Saved;
  for (bool IsLast = false; !IsLast; Saved = First.save().value_or(Saved))
    IsLast =
        Asker.wait_for(std::chrono::seconds(0)) == std::future_status::ready;

  cantFail(writeAtomically(Path, "new"));
  FileHashes Next(Saved);
  for (Hash Stamp = 0; Stamp < States; ++Stamp)
    ASSERT_EQ(Next.of(Path, FileStatus{.Stamp = Stamp, .IsRegular = true}),
              hashOf("old"));
}

} // namespace tia
