#include "indexer/platform/Commands.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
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
  // That of AUTOMOC lists every source of its target.
  if (!StringRef(Step.Command).contains("cmake_autogen"))
    for (StringRef File : Strings(Files))
      if (File.ends_with(".d") && !File.ends_with(".o.d"))
        for (const std::string &Input : readDependencyFile(File))
          Files.push_back(Paths.canonical(Step.Directory, Input));
  return Files;
}

bool runsCustomCommand(StringRef Line) {
  return llvm::any_of(llvm::split(Line, "&&"), [](StringRef Part) {
    Strings Words = splitWords(Part);
    if (Words.empty() || llvm::any_of(Words, isCompilerDriver))
      return false;
    auto Mode = llvm::find(Words, "-E");
    StringRef Action = Words.end() - Mode > 1 ? StringRef(Mode[1]) : "";
    StringRef Tool = filename(Words.front()).rtrim("-.0123456789");
    // Test discovery writes only the runner's own files.
    return !Action.starts_with("cmake_") &&
           !llvm::is_contained({"rm", "touch", "echo", "make_directory"},
                               Action) &&
           !llvm::is_contained({":", "cd", "rm", "ar", "ranlib"},
                               Tool.substr(Tool.rfind('-') + 1)) &&
           !Part.contains("TEST_EXECUTABLE=") &&
           !Part.contains("cmake_clean") && !Part.contains("VerifyGlobs.cmake");
  });
}

Strings optionFilesOf(const Strings &Words, StringRef Directory) {
  Strings Files;
  auto AddNamedBy = [&](const Strings &Own, StringRef From) {
    for (size_t I = 0; I < Own.size(); ++I) {
      auto [Option, Name] = StringRef(Own[I]).split('=');
      if (Option.starts_with("@"))
        Name = StringRef(Own[I]).substr(1);
      else if (!llvm::is_contained({"--config", "-specs", "--specs", "%include",
                                    "%include_noerr"},
                                   Option))
        continue;
      else if (Name.empty() && I + 1 < Own.size())
        Name = StringRef(Own[I + 1]).trim("<>");
      if (Name.consume_front("<CFGDIR>"))
        Name = Name.ltrim('/');
      // A configuration file includes from its own folder, and the others from
      // the current one.
      std::string Path = joinPath(From, Name);
      Path = realPath(isRegularFile(Path) ? Path : joinPath(Directory, Name));
      if (!llvm::is_contained(Files, Path))
        Files.push_back(std::move(Path));
    }
  };
  AddNamedBy(Words, Directory);
  // NOLINTNEXTLINE(modernize-loop-convert): Files grows.
  for (size_t Next = 0; Next < Files.size(); ++Next) {
    std::string Text = readText(Files[Next]),
                Folder = llvm::sys::path::parent_path(Files[Next]).str();
    for (StringRef Line : llvm::split(Text, '\n'))
      if (!Line.ltrim().starts_with("#"))
        AddNamedBy(splitWords(Line), Folder);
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
