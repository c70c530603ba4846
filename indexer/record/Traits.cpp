#include "indexer/record/Traits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tia {

bool startsWithAny(StringRef Text, std::initializer_list<StringRef> Starts) {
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

static bool isCalledImplicitly(StringRef Symbol) {
  return (Symbol.starts_with("__") && !Symbol.starts_with("__wrap_")) ||
         llvm::is_contained({"memcpy", "memmove", "memset", "memcmp", "bcmp",
                             "_start", "_init", "_fini", "_Unwind_Resume"},
                            Symbol);
}

static bool isHarmlessInC(StringRef Name) {
  return llvm::is_contained({"malloc",
                             "calloc",
                             "realloc",
                             "free",
                             "aligned_alloc",
                             "memcpy",
                             "memmove",
                             "memset",
                             "memcmp",
                             "memchr",
                             "bcmp",
                             "strlen",
                             "strcmp",
                             "strncmp",
                             "strchr",
                             "strrchr",
                             "strcpy",
                             "strncpy",
                             "strdup",
                             "abort",
                             "atexit",
                             "ceil",
                             "floor",
                             "sqrt",
                             "__assert_fail",
                             "__dso_handle",
                             "__libc_single_threaded",
                             "__gxx_personality_v0",
                             "__dynamic_cast",
                             "pthread_mutex_init",
                             "pthread_mutex_destroy",
                             "pthread_mutex_lock",
                             "pthread_mutex_unlock"},
                            Name) ||
         startsWithAny(
             Name, {"__cxa_atexit", "__cxa_guard_", "__cxa_allocate_exception",
                    "__cxa_free_exception", "__cxa_throw", "__cxa_rethrow",
                    "__cxa_begin_catch", "__cxa_end_catch", "__cxa_call_",
                    "__cxa_pure_virtual"});
}

static bool isHarmlessInCxx(StringRef Name) {
  if (!Name.consume_front("_ZNS") && !Name.consume_front("_ZNKS"))
    // `new` and `delete`, vtables, type information, and helpers of containers.
    return startsWithAny(Name, {"_Znw", "_Zna", "_Zdl", "_Zda",
                                "_ZTVN10__cxxabiv1", "_ZTI"}) ||
           (Name.consume_front("_ZSt") &&
            startsWithAny(Name.ltrim("0123456789"),
                          {"__throw_", "_Rb_tree_", "_Hash_bytes", "terminatev",
                           "nothrow"}));
  // Sa is std::allocator, and Ss the old std::string.
  if (!Name.consume_front("t"))
    return Name.starts_with("a") || Name.starts_with("s");
  for (StringRef Scope : {"7__cxx11", "3__1", "8__detail"})
    Name.consume_front(Scope);
  return startsWithAny(Name, {"12basic_stringI", "15_List_node_base",
                              "20_Prime_rehash_policy", "12__next_prime",
                              "11logic_error", "12length_error",
                              "13runtime_error", "18condition_variableC",
                              "18condition_variableD", "5mutexD"});
}

bool isOfStandardLibrary(StringRef Name) {
  Name = Name.ltrim("_ZNKTVIG");
  return Name.starts_with("St") || Name.starts_with("Sa") ||
         Name.starts_with("9__gnu_cxx");
}

std::optional<Escape> Traits::escape() const {
  unsigned Number = Bits & 7;
  if (Number == 0 || Number > static_cast<unsigned>(Escape::Last) + 1)
    return std::nullopt;
  return static_cast<Escape>(Number - 1);
}

Traits traitsOf(StringRef Name) {
  Traits Result;
  auto Set = [&](Trait One, bool Holds) {
    Result.Bits |= Holds ? static_cast<uint16_t>(One) : 0;
  };
  if (std::optional<Escape> Kind = escapeThrough(Name))
    Result.Bits = static_cast<uint16_t>(*Kind) + 1;
  if (!Name.starts_with("_Z")) {
    Set(Trait::Harmless, isHarmlessInC(Name));
    Set(Trait::CalledImplicitly, isCalledImplicitly(Name));
    Set(Trait::VariableInitializer, Name.starts_with("__cxx_global_var_init"));
    Set(Trait::Syscall, Name == "syscall");
    return Result;
  }
  Set(Trait::Mangled, true);
  Set(Trait::InStd, Name.starts_with("_ZNSt"));
  Set(Trait::Harmless, isHarmlessInCxx(Name));
  Set(Trait::InFramework,
      startsWithAny(Name, {"_ZN7testing", "_ZNK7testing", "_ZZN7testing",
                           "_ZN5Catch", "_ZNK5Catch", "_ZN7doctest",
                           "_ZN5boost9unit_test", "_ZN5boost5debug"}));
  Set(Trait::TestBody, Name.ends_with("8TestBodyEv"));
  Set(Trait::TypeId,
      startsWithAny(Name, {"_ZN7testing8internal9GetTypeId",
                           "_ZN7testing8internal13GetTestTypeId"}));
  Set(Trait::Guard, Name.starts_with("_ZGV"));
  return Result;
}

} // namespace tia
