#include "indexer/systems/CompileCommands.h"
#include "support/Files.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace tia {

using llvm::sys::path::filename;

bool usesPlugin(const CompileStep &Step) {
  return llvm::any_of(Step.Words, [](StringRef Word) {
    return Word.starts_with("-fplugin=") && Word.ends_with("libtia.so");
  });
}

static CompileStep compileStep(StringRef Directory, Strings Words,
                               StringRef Source, StringRef Object,
                               Workspace &Paths) {
  auto Start = llvm::find_if(Words, isCompilerDriver);
  if (Start == Words.end())
    Start = llvm::find_if_not(Words, [](StringRef Word) {
      return llvm::is_contained({"ccache", "sccache", "distcc", "icecc"},
                                filename(Word));
    });
  Words = Strings(Start, std::find(Start, Words.end(), "&&"));
  Strings All = expandResponseFiles(Words, Directory);
  if (auto Flag = llvm::find(All, "-o"); All.end() - Flag > 1)
    Object = Flag[1];
  if (auto Named = llvm::find_if(llvm::reverse(All), isSourceFile);
      Source.empty() && Named != All.rend())
    Source = *Named;
  std::string Default = llvm::sys::path::stem(Source).str() + ".o";
  return {Directory.str(), std::move(Words),
          Source.empty() ? "" : Paths.canonical(Directory, Source),
          Paths.canonical(Directory, Object.empty() ? Default : Object)};
}

static Expected<std::vector<CompileStep>> readDatabase(const std::string &File,
                                                       Workspace &Paths) {
  auto Bad = [&](const Twine &Why) {
    return failure(Paths.display(Paths.portable(File)) +
                   " cannot be used: " + Why + ". Generate it again.");
  };
  Expected<llvm::json::Value> All = parseJson(readText(File));
  if (!All)
    return Bad(toString(All.takeError()));
  if (!All->getAsArray())
    return Bad("it is not a list");
  std::vector<CompileStep> Steps;
  for (const llvm::json::Value &Item : *All->getAsArray()) {
    llvm::json::Path::Root Place;
    llvm::json::ObjectMapper Fields(Item, Place);
    std::string Directory, Source, Object, Line;
    Strings Words;
    if (!Fields || !Fields.map("directory", Directory) ||
        !Fields.map("file", Source) || !Fields.mapOptional("output", Object) ||
        !Fields.mapOptional("command", Line) ||
        !Fields.mapOptional("arguments", Words))
      return Bad(
          "each entry needs `directory`, `file`, and `command` or `arguments`");

    CompileStep Step = compileStep(
        joinPath(llvm::sys::path::parent_path(File), Directory),
        Words.empty() ? splitWords(Line) : Words, Source, Object, Paths);
    // `ninja -t compdb` lists links and phony steps too.
    if (!Step.Words.empty() && isSourceFile(Step.Source))
      Steps.push_back(std::move(Step));
  }
  return Steps;
}

Expected<std::vector<CompileStep>> readCompileSteps(const BuildRules &Rules,
                                                    Workspace &Paths) {
  // The build tool's own answer is never out of date.
  std::vector<CompileStep> Steps;
  if (Rules.HasAllSteps)
    for (const auto &[Output, Rule] : Rules.Steps)
      if (Output.ends_with(".o"))
        if (CompileStep Step = compileStep(
                Rule.Directory, splitWords(Rule.Command), "", Output, Paths);
            !Step.Source.empty())
          Steps.push_back(std::move(Step));
  llvm::sort(Steps,
             [](const auto &A, const auto &B) { return A.Object < B.Object; });
  for (const std::string &Folder : {Paths.BuildDirectory, Paths.Root})
    if (std::string File = Folder + "/compile_commands.json";
        Steps.empty() && isRegularFile(File))
      return readDatabase(File, Paths);
  return Steps;
}

} // namespace tia
