#include "clang-plugin/ast/FilesRead.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Serialization/ASTReader.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace tia {

// Judged by folder. Whether Clang calls a header "system" is no guide: CMake's
// precompiled headers turn the project's own into such.
static bool belongsToSystem(StringRef Path, StringRef ResourceDirectory) {
  if (!ResourceDirectory.empty() && Path.starts_with(ResourceDirectory))
    return true;
  llvm::SmallString<128> Plain(Path);
  llvm::sys::path::remove_dots(Plain, /*remove_dot_dot=*/true);
  return Plain.starts_with("/usr/include/") || Plain.starts_with("/include/") ||
         Plain.starts_with("/usr/local/include/") ||
         Plain.str().contains("/include/c++/") ||
         Plain.str().contains("/sysroot/usr/include/");
}

static std::vector<FileEntryRef> allFiles(CompilerInstance &Compiler) {
  SourceManager &Sources = Compiler.getSourceManager();
  std::vector<FileEntryRef> All;
  for (auto It = Sources.fileinfo_begin(); It != Sources.fileinfo_end(); ++It)
    All.push_back(It->first);
  if (auto Reader = Compiler.getASTReader())
    for (serialization::ModuleFile &Precompiled : Reader->getModuleManager())
      Reader->visitInputFiles(Precompiled, /*IncludeSystem=*/true,
                              /*Complain=*/false,
                              [&](const serialization::InputFile &Input, bool) {
                                if (OptionalFileEntryRef File = Input.getFile())
                                  All.push_back(*File);
                              });
  llvm::sort(All, [](FileEntryRef A, FileEntryRef B) {
    return A.getName() < B.getName();
  });
  return All;
}

FilesRead::FilesRead(CompilerInstance &Compiler)
    : Sources(Compiler.getSourceManager()) {
  auto Add = [&](FileEntryRef File) {
    if (!Indices.try_emplace(&File.getFileEntry(), Files.size()).second)
      return;
    std::optional<llvm::MemoryBufferRef> Text =
        Sources.getMemoryBufferForFileOrNone(File);
    Files.push_back(
        {File.getName().str(), Text ? hashOf(Text->getBuffer()) : 0});
    Texts.push_back(Text ? Text->getBuffer() : "");
  };
  if (auto Main = Sources.getFileEntryRefForID(Sources.getMainFileID()))
    Add(*Main);
  else
    Files.push_back({"-", 0});
  Texts.resize(Files.size());

  for (FileEntryRef File : allFiles(Compiler)) {
    llvm::SmallString<128> Name(File.getName());
    if (!belongsToSystem(Name, Compiler.getHeaderSearchOpts().ResourceDir))
      Add(File);
    Compiler.getLangOpts().remapPathPrefix(Name);
    FileNames.emplace_back(Name);
  }
}

std::optional<uint32_t> FilesRead::indexOf(SourceLocation Place) {
  auto Known = Indices.find(Sources.getFileEntryForID(
      Sources.getFileID(Sources.getExpansionLoc(Place))));
  if (Known == Indices.end())
    return std::nullopt;
  return Known->second;
}

bool FilesRead::isRecorded(SourceLocation Place) {
  return indexOf(Place).has_value();
}

std::optional<Position> FilesRead::positionOf(SourceLocation Place) {
  std::optional<uint32_t> File = indexOf(Place);
  if (!File)
    return std::nullopt;
  return Position{*File, Sources.getExpansionLineNumber(Place)};
}

} // namespace tia
