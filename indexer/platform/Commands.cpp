#include "indexer/platform/Commands.h"
#include "support/Files.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace tia {

using llvm::sys::path::filename;

Strings filesNamedBy(const BuildStep &Step, Workspace &Paths) {
  Strings Words = splitWords(Step.Command), Files;
  std::string Directory = Step.Directory;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (Word == "cd" && I + 1 < Words.size())
      Directory = joinPath(Directory, Words[++I]);
    else if (Word.contains('=') || !Word.starts_with("-"))
      Files.push_back(Paths.canonical(
          Directory, Word.substr(Word.rfind('=') + 1).ltrim("@<")));
  }
  return Files;
}

Strings expandResponseFiles(const Strings &Words, StringRef Directory) {
  llvm::BumpPtrAllocator Memory;
  llvm::cl::ExpansionContext Expander(Memory, llvm::cl::TokenizeGNUCommandLine);
  llvm::SmallVector<const char *> Pointers;
  for (const std::string &Word : Words)
    Pointers.push_back(Word.c_str());
  if (llvm::errorToBool(
          Expander.setCurrentDir(Directory).expandResponseFiles(Pointers)))
    return Words;
  return {Pointers.begin(), Pointers.end()};
}

bool isCompilerDriver(StringRef Word) {
  static const llvm::Regex Name(
      "^(.*-)?(clang|clang\\+\\+|gcc|g\\+\\+|cc|c\\+\\+|gfortran)(-[0-9.]+)?$");
  return !Word.starts_with("-") && Name.match(filename(Word));
}

bool isSourceFile(StringRef Path) {
  return llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cppm",
                             ".ixx", ".m", ".mm", ".s", ".S", ".asm"},
                            llvm::sys::path::extension(Path));
}

bool isAssemblyFile(StringRef Path) {
  return llvm::is_contained({".s", ".S", ".asm"},
                            llvm::sys::path::extension(Path));
}

bool isCompiledFile(StringRef Path) {
  StringRef Name = filename(Path);
  return Name.ends_with(".o") || Name.ends_with(".a") ||
         Name.rtrim(".0123456789").ends_with(".so");
}

} // namespace tia
