#include "selector/graph/Escapes.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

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

bool isFrameworkCode(Traits Named, uint32_t Line, StringRef File) {
  return Named.has(Trait::InFramework) &&
         (Line == 0 ? !Named.has(Trait::TestBody) : isFrameworkFile(File));
}

bool isFrameworkCode(const Symbol &Definition, const Record &Unit) {
  return isFrameworkCode(traitsOf(Definition.Name), Definition.Line,
                         Unit.Files[Definition.File].Path);
}

/// These open only their own logs. They are not among isFrameworkFile, since
/// the variables that they read, such as CK_FORK, can change a verdict.
static bool isPlainFramework(StringRef Path) {
  return Path.starts_with("/usr/") &&
         llvm::is_contained({"libcheck", "libcheck_pic", "libsubunit",
                             "libcmocka", "libCppUTest", "libCppUTestExt"},
                            stemOf(Path));
}

bool canEscape(const ForeignObject &Object) {
  return !isRuntimeLibrary(Object.Name) && !isFrameworkFile(Object.Name) &&
         !isPlainFramework(Object.Name);
}

bool canCallSlots(const ForeignObject &Object) {
  // The plugin takes CppUTest's classes for the project's if -I finds them.
  return canEscape(Object) || (isPlainFramework(Object.Name) &&
                               !Object.Name.starts_with("/usr/lib"));
}

bool isInstalledLibrary(const Binary &Code, const ForeignObject &Object) {
  return Code.Kind == BinaryKind::SharedLibrary && Code.Units.empty() &&
         canEscape(Object) &&
         (startsWithAny(Object.Name, {"/usr/lib", "/lib"}) ||
          (Object.Name.starts_with('/') &&
           knownLibrary(Object.Name) != KnownLibrary::None));
}

KnownLibrary knownLibrary(StringRef Path) {
  StringRef Stem = stemOf(Path);
  if (llvm::is_contained(
          {"libQt5Core", "libQt5Test", "libQt6Core", "libQt6Test"}, Stem))
    return KnownLibrary::Qt;
  return Stem == "libcriterion" ? KnownLibrary::Criterion : KnownLibrary::None;
}

bool leavesThroughQt(StringRef Symbol) {
  constexpr StringRef Classes[] = {"QProcess", "8QLibrary", "QPluginLoader",
                                   "QFactoryLoader", "QLibraryPrivate"};
  return llvm::any_of(Classes,
                      [&](StringRef Class) { return Symbol.contains(Class); });
}

static llvm::DenseMap<Hash, CallEffect> makeEffectTable() {
  llvm::DenseMap<Hash, CallEffect> Table;
  auto Add = [&](CallEffect Effect, const Twine &Names) {
    for (std::string Text = Names.str();
         StringRef Name : llvm::split(Text, ' '))
      Table[hashOf(Name) >> 1] = Effect;
  };
  for (StringRef Constructor : {"C1", "C2"})
    Add(CallEffect::OpensFile, "_ZN5boost10test_tools18output_test_stream" +
                                   Constructor +
                                   "ENS_9unit_test13basic_cstringIKcEEbb");
  Add(CallEffect::OpensFile,
      "_ZNK7testing8internal8FilePath21FileOrDirectoryExistsEv "
      "_ZNK7testing8internal8FilePath15DirectoryExistsEv");
  // Each of GoogleTest's death tests calls LastMessage.
  Add(CallEffect::CapturesErrors,
      "_ZN7testing8internal9DeathTest11LastMessageEv "
      "_ZN7testing8internal13CaptureStderrEv dup2 dup3 freopen freopen64 "
      "__ubsan_get_current_report_data __sanitizer_set_report_fd "
      "__sanitizer_set_report_path");
  Add(CallEffect::ReportsLine, "__assert_fail __assert_perror_fail __assert");
  for (StringRef Check : llvm::split(
           "add_overflow sub_overflow mul_overflow negate_overflow "
           "divrem_overflow alignment_assumption builtin_unreachable "
           "cfi_check_fail dynamic_type_cache_miss float_cast_overflow "
           "function_type_mismatch function_type_mismatch_v1 "
           "implicit_conversion invalid_builtin load_invalid_value "
           "missing_return nonnull_arg nonnull_return_v1 nullability_arg "
           "nullability_return_v1 out_of_bounds pointer_overflow "
           "shift_out_of_bounds type_mismatch_v1 vla_bound_not_positive",
           ' '))
    for (StringRef Ending : {"", "_abort"})
      Add(CallEffect::ReportsLine, "__ubsan_handle_" + Check + Ending);
  return Table;
}

CallEffect effectOfCall(Hash Callee) {
  static const llvm::DenseMap<Hash, CallEffect> Table = makeEffectTable();
  return Table.lookup(Callee >> 1);
}

static void addEscapesOf(const Record &Unit, EscapeSet &Found) {
  // A marker that names nothing stands for every export.
  for (const Marker &Declared : Unit.Markers)
    if (Declared.Kind == MarkerKind::Symbol)
      Found.add(Escape::Exports);
  if (SymbolSummary All = Unit.Symbols.summary(); !All.has(Escape::Programs) &&
                                                  !All.has(Escape::Modules) &&
                                                  !All.has(Escape::Exports))
    return;
  Outline Shape = Unit.Symbols.outline();
  for (const SymbolOutline &S : Shape.Symbols)
    for (SymbolIndex Edge : S.Edges)
      if (std::optional<Escape> Kind = Shape.Symbols[Edge].Named.escape();
          Kind && !isFrameworkCode(S.Named, S.Line, Unit.Files[S.File].Path))
        Found.add(Kind);
}

EscapeSet possibleEscapes(const Binary &Code) {
  EscapeSet Found;
  if (!Code.Unexplained.empty() || !Code.Problem.empty())
    for (Escape Kind : {Escape::Programs, Escape::Modules, Escape::Exports})
      Found.add(Kind);
  for (const auto &Unit : Code.Units)
    addEscapesOf(*Unit, Found);
  for (const ForeignObject &Object : Code.Foreign)
    if (canEscape(Object))
      for (const std::string &Name : Object.Imports)
        Found.add(escapeThrough(Name));
  for (const std::string &Name : Code.Linked.Wrapped)
    Found.add(escapeThrough(Name));
  return Found;
}

} // namespace tia
