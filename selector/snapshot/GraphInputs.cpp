#include "selector/snapshot/GraphInputs.h"
#include "indexer/platform/LinkInputs.h"
#include "indexer/platform/ObjectFiles.h"
#include "indexer/systems/InputGraph.h"
#include "selector/graph/Escapes.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace tia {

/// CMake's Makefiles keep a target's compile options in a file of their own.
static std::string commandOf(StringRef File, const BuildRules &Rules) {
  if (auto Step = Rules.Steps.find(File); Step != Rules.Steps.end())
    return Step->second.Command;
  return llvm::sys::path::filename(File) == "flags.make" ? readText(File) : "";
}

/// By file, the calls that open files or start programs. Nothing for a file
/// that cannot be read.
using EscapingImports = std::map<std::string, std::optional<Strings>>;

/// A program seems to start others when it links a framework that can.
static void dropFrameworkEscapes(ForeignObject &Whole, const LinkInputs &Link,
                                 EscapingImports &Known) {
  llvm::StringSet<> Own;
  for (const LinkInput &Input : Link.Code) {
    if (isRuntimeLibrary(Input.Path) || isFrameworkFile(Input.Path))
      continue;
    auto [Entry, IsNew] = Known.try_emplace(Input.Path);
    if (auto File = IsNew ? llvm::expectedToOptional(readInputFile(
                                Input.Path, DebugInformation::Hash))
                          : std::nullopt) {
      Entry->second.emplace();
      for (const Member &Object : File->Members)
        llvm::copy_if(
            Object.Code.Imports, std::back_inserter(*Entry->second),
            [](StringRef Name) { return escapeThrough(Name).has_value(); });
    }
    if (!Entry->second)
      return;
    Own.insert(Entry->second->begin(), Entry->second->end());
  }
  llvm::erase_if(Whole.Imports, [&](StringRef Name) {
    return Link.IsComplete && escapeThrough(Name) && !Own.contains(Name);
  });
}

void addGraphInputs(Snapshot &State, BuildRules &Rules, Workspace &Paths,
                    Cache &Memos) {
  std::map<std::string, std::shared_ptr<Binary>> Copies;
  Strings Products;
  for (const Program &P : State.Programs)
    for (const auto &B : P.Binaries)
      if (std::string Path = Paths.absolute(B->Path);
          Rules.Outputs.contains(Path) && !Copies.contains(B->Path)) {
        Copies[B->Path] = std::make_shared<Binary>(*B);
        Products.push_back(std::move(Path));
      }

  InputGraph Graph(Products, Rules);
  EscapingImports Escapes;
  for (const auto &[Path, Copy] : Copies) {
    Hash Commands = 0;
    for (StringRef Input : Graph.inputsOf(Paths.absolute(Path))) {
      if (std::string Portable = Paths.portable(Input);
          !Portable.starts_with('/'))
        Copy->OtherInputs.push_back(std::move(Portable));
      if (std::string Line = commandOf(Input, Rules); !Line.empty())
        Commands += hashOf(Paths.portableText(Line));
    }
    if (!Copy->Units.empty())
      continue;
    Copy->Linked.Options.push_back(std::to_string(Commands));
    if (Copy->Kind != BinaryKind::Archive && Copy->Problem.empty())
      dropFrameworkEscapes(
          Copy->Foreign.front(),
          findLinkInputs(Paths.absolute(Path), Rules.Steps, Paths, Memos),
          Escapes);
  }
  for (Program &P : State.Programs)
    for (auto &B : P.Binaries)
      if (auto Found = Copies.find(B->Path); Found != Copies.end())
        B = Found->second;
}

} // namespace tia
