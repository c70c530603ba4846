#include "selector/GraphInputs.h"
#include "indexer/build/Files.h"
#include "indexer/build/InputGraph.h"
#include "llvm/Support/Path.h"

namespace tia {

/// CMake's Makefiles keep a target's compile options in a file of their own.
static std::string commandOf(StringRef File, const BuildRules &Rules) {
  if (auto Step = Rules.Steps.find(File); Step != Rules.Steps.end())
    return Step->second.Command;
  return llvm::sys::path::filename(File) == "flags.make" ? readText(File) : "";
}

void addGraphInputs(Snapshot &State, BuildRules &Rules,
                    const Workspace &Paths) {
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
  for (const auto &[Path, Copy] : Copies) {
    Hash Commands = 0;
    for (StringRef Input : Graph.inputsOf(Paths.absolute(Path))) {
      if (std::string Portable = Paths.portable(Input);
          !Portable.starts_with('/'))
        Copy->OtherInputs.push_back(std::move(Portable));
      if (std::string Line = commandOf(Input, Rules); !Line.empty())
        Commands += hashOf(Paths.portableText(Line));
    }
    if (Copy->Units.empty())
      Copy->Linked.Options.push_back(std::to_string(Commands));
  }
  for (Program &P : State.Programs)
    for (auto &B : P.Binaries)
      if (auto Found = Copies.find(B->Path); Found != Copies.end())
        B = Found->second;
}

} // namespace tia
