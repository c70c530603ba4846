#include "selector/graph/Escapes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

namespace tia {

static bool startsWithAny(StringRef Text,
                          std::initializer_list<StringRef> Starts) {
  return llvm::any_of(Starts, [&](StringRef S) { return Text.starts_with(S); });
}

static llvm::StringMap<Escape> makeCTable() {
  llvm::StringMap<Escape> Table;
  auto Add = [&](Escape Kind, StringRef Names) {
    for (StringRef Name : llvm::split(Names, ' '))
      Table[Name] = Kind;
  };
  Add(Escape::Files,
      "open openat openat2 open_2 openat_2 creat fopen freopen opendir "
      "fdopendir scandir scandirat glob wordexp ftw nftw fts_open stat lstat "
      "fstatat statx xstat lxstat fxstatat access faccessat eaccess "
      "euidaccess readlink readlinkat realpath canonicalize_file_name chdir "
      "getxattr lgetxattr listxattr link linkat rename renameat renameat2 "
      "unlink unlinkat remove mkdir mkdirat rmdir truncate chmod chown "
      "inotify_add_watch name_to_handle_at catopen bindtextdomain setmntent "
      "syscall");
  Add(Escape::Programs, "execl execle execlp execv execve execveat execvp "
                        "execvpe fexecve posix_spawn posix_spawnp pidfd_spawn "
                        "pidfd_spawnp system popen");
  Add(Escape::Modules, "dlopen dlmopen");
  Add(Escape::Exports, "dlsym dlvsym");
  return Table;
}

static bool opensFileInCxx(StringRef Name) {
  if (startsWithAny(Name, {"_ZN7testing8internal5posix5FOpen",
                           "_ZN7testing8internal5posix4Stat"}))
    return true;
  if (!Name.consume_front("_ZNSt") && !Name.consume_front("_ZNKSt"))
    return false;
  // libc++'s inline namespaces, and the Filesystem TS.
  for (StringRef Scope : {"3__1", "4__fs", "12experimental"})
    Name.consume_front(Scope);
  if (Name.consume_front("10filesystem")) {
    for (StringRef Scope : {"2v1", "7__cxx11"})
      Name.consume_front(Scope);
    // Paths are only text, and these types only hold answers.
    return !startsWithAny(Name, {"4path", "16filesystem_error", "11file_status",
                                 "10hash_value", "8__detail", "dv", "eq", "ne",
                                 "lt", "ss", "ls"});
  }
  return startsWithAny(Name, {"13basic_filebuf", "14basic_ifstream",
                              "14basic_ofstream", "13basic_fstream",
                              "12__basic_file"}) &&
         (Name.contains("4open") || Name.contains("EC1") ||
          Name.contains("EC2"));
}

std::optional<Escape> escapeThrough(StringRef Symbol) {
  if (Symbol.starts_with("_Z"))
    return opensFileInCxx(Symbol) ? std::optional(Escape::Files) : std::nullopt;
  // glibc has `open64`, `__open64_2`, `__realpath_chk` and `__stat64_time64`.
  std::string Name = Symbol.ltrim('_').str();
  for (StringRef Variant : {"_time64", "64", "_chk"})
    if (size_t At = Name.find(Variant); At != std::string::npos)
      Name.erase(At, Variant.size());
  static const llvm::StringMap<Escape> Table = makeCTable();
  auto Found = Table.find(Name);
  return Found == Table.end() ? std::nullopt : std::optional(Found->second);
}

/// "/usr/lib/libc.a(open.o)" gives "libc".
static StringRef stemOf(StringRef Path) {
  if (Path.ends_with(")"))
    Path = Path.rsplit('(').first;
  return llvm::sys::path::filename(Path).split('.').first;
}

bool isRuntimeLibrary(StringRef Name) {
  // A project may have a libutil or a libm of its own.
  if (!Name.starts_with("/"))
    return false;
  StringRef Stem = stemOf(Name);
  return llvm::is_contained(
             {"libc",       "libc_nonshared", "libm",      "libmvec",
              "libpthread", "libdl",          "librt",     "libresolv",
              "libgcc",     "libgcc_s",       "libgcc_eh", "libatomic",
              "libstdc++",  "libstdc++fs",    "libc++",    "libc++abi",
              "libunwind",  "libasan",        "libtsan",   "libubsan",
              "liblsan",    "libclang_rt",    "crt1",      "Scrt1",
              "rcrt1",      "gcrt1",          "crti",      "crtn"},
             Stem) ||
         startsWithAny(Stem, {"ld-linux", "ld-musl", "ld64", "crtbegin",
                              "crtend", "libm-2", "libc-2"});
}

bool isFrameworkFile(StringRef Path) {
  StringRef Stem = stemOf(Path);
  Stem.consume_front("lib");
  if (llvm::is_contained({"catch.hpp", "doctest.h", "doctest.cpp"},
                         llvm::sys::path::filename(Path)) ||
      startsWithAny(Stem, {"Catch2", "boost_unit_test_framework",
                           "catch_amalgamated", "doctest_with_main"}) ||
      (Stem.starts_with("catch_") && Path.contains("catch2/")) ||
      Path.contains("boost/test/"))
    return true;
  if (!Stem.consume_front("gtest") && !Stem.consume_front("gmock"))
    return false;
  // A project's own `gtest_helpers.cpp` is not part of it.
  return llvm::is_contained({"", "d", "_main", "_maind", "-all"}, Stem) ||
         (Stem.starts_with("-") &&
          (Path.contains("google") || Path.contains("gtest/") ||
           Path.contains("gmock/")));
}

bool isFrameworkCode(const Symbol &Definition, const Record &Unit) {
  return startsWithAny(Definition.Name,
                       {"_ZN7testing", "_ZNK7testing", "_ZZN7testing",
                        "_ZN5Catch", "_ZNK5Catch", "_ZN7doctest",
                        "_ZN5boost9unit_test", "_ZN5boost5debug"}) &&
         (Definition.Line == 0
              ? !Definition.Name.ends_with("8TestBodyEv")
              : isFrameworkFile(Unit.Files[Definition.File].Path));
}

bool isCalledImplicitly(StringRef Symbol) {
  return (Symbol.starts_with("__") && !Symbol.starts_with("__wrap_")) ||
         llvm::is_contained({"memcpy", "memmove", "memset", "memcmp", "bcmp",
                             "_start", "_init", "_fini", "_Unwind_Resume"},
                            Symbol);
}

} // namespace tia
