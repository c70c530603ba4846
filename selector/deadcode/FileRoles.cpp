#include "selector/deadcode/FileRoles.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia::dead {

static bool isOneOf(StringRef Word, StringRef List) {
  return llvm::is_contained(llvm::split(List, ' '), Word);
}

bool Ownership::isVendoredFolder(StringRef Folder) {
  auto [Known, IsNew] = Folders.try_emplace(Folder);
  if (IsNew)
    Known->second =
        isOneOf(llvm::sys::path::filename(Folder).lower(),
                "third_party third-party thirdparty 3rdparty 3rd_party vendor "
                "vendored external externals extern deps subprojects") ||
        llvm::any_of(llvm::split(".git LICENSE LICENSE.txt LICENSE.TXT "
                                 "LICENSE.md LICENCE COPYING COPYING.txt",
                                 ' '),
                     [&](StringRef Name) {
                       return statusOf(Root + "/" + Folder + "/" + Name);
                     });
  return Known->second;
}

bool Ownership::isVendored(StringRef Path) {
  if (Path.starts_with(BuildPrefix))
    return Path.contains("/_deps/");
  if (Path.starts_with("/") || Path.starts_with("../"))
    return true;
  while (!(Path = llvm::sys::path::parent_path(Path)).empty())
    if (isVendoredFolder(Path))
      return true;
  return false;
}

bool Ownership::isOwn(StringRef Path) {
  return !Path.starts_with(BuildPrefix) && !isVendored(Path);
}

bool looksLikeTest(StringRef Path) {
  std::string Words = llvm::convertToSnakeFromCamelCase(Path);
  llvm::SmallVector<StringRef> Parts;
  llvm::SplitString(Words, Parts, "/_-. 0123456789");
  return llvm::any_of(Parts, [](StringRef Word) {
    return isOneOf(Word, "test tests testing testsuite testdata testutil "
                         "testutils testharness testlib unittest unittests "
                         "gtest mock mocks");
  });
}

bool isSourceFile(StringRef Path) {
  return isOneOf(llvm::sys::path::extension(Path).lower(),
                 ".c .cc .cpp .cxx .c++ .cppm .ixx .m .mm .cu");
}

bool isCodeFile(StringRef Path) {
  return isSourceFile(Path) ||
         isOneOf(llvm::sys::path::extension(Path).lower(),
                 ".h .hh .hpp .hxx .h++ .cuh .inc .inl .ipp .tcc .tpp .def .s "
                 ".asm .y .yy .l .i .pyx .pxd");
}

} // namespace tia::dead
