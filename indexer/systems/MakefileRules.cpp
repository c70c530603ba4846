// Reads the Makefiles that CMake generates. `make -q` is of no use with them,
// since their top targets are all phony.
#include "indexer/systems/BuildRules.h"
#include "support/Files.h"
#include "support/Strings.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {
namespace {

bool isMadeByCompiler(StringRef Output) {
  return Output.ends_with(".o") || Output.ends_with(".gch") ||
         Output.ends_with(".pch");
}

class MakefileRules : public BuildRules {
public:
  explicit MakefileRules(Workspace &Paths) : Paths(Paths) {
    Tool = "Makefiles";
    HasAll = true;
    Manifest = canonical("CMakeFiles/Makefile.cmake");
    std::string Text = readText(Manifest);
    StringRef List = StringRef(Text).split("set(CMAKE_MAKEFILE_DEPENDS").second;
    for (const std::string &Script : splitWords(List.split("\n  )").first))
      Scripts.push_back(canonical(Script));

    std::string Folders =
        readText(canonical("CMakeFiles/TargetDirectories.txt"));
    for (StringRef Directory : llvm::split(StringRef(Folders).trim(), '\n')) {
      readPrerequisites(Directory);
      readLinkStep(Directory);
    }
  }

  std::vector<Outdated> outdated(const Strings &Wanted) override {
    std::vector<Outdated> Found;
    llvm::StringSet<> Seen;
    for (Strings Work = Wanted; !Work.empty();) {
      std::string Output = std::move(Work.back());
      Work.pop_back();
      if (!Outputs.contains(Output) || !Seen.insert(Output).second)
        continue;
      bool IsCode = isCompiledFile(Output) || isMadeByCompiler(Output) ||
                    Steps.contains(Output);
      std::optional<FileStatus> Made = statusOf(Output);
      if (!Made && IsCode)
        Found.push_back({Output});
      for (const std::string &Input : prerequisitesOf(Output)) {
        std::optional<FileStatus> Status = statusOf(Input);
        if (Made && Status && Status->Modified > Made->Modified)
          Found.push_back({Output, Input, IsCode});
        Work.push_back(Input);
      }
      // In the build directory, it may be a name that stands for no file.
      for (const std::string &Input : Prerequisites.lookup(Output))
        if (!Outputs.contains(Input) &&
            !pathBelow(Paths.BuildDirectory, Input) && !statusOf(Input))
          Found.push_back({Output, Input, false, true});
    }
    return Found;
  }

  Strings sourcesOf(const Strings &Objects) override {
    Strings Sources;
    for (const std::string &Object : Objects)
      llvm::append_range(Sources, prerequisitesOf(Object));
    return Sources;
  }

  llvm::StringMap<Strings> inputsOf(const Strings &Files) override {
    llvm::StringMap<Strings> Inputs;
    for (const std::string &File : Files)
      if (Outputs.contains(File) || Recipes.contains(File)) {
        Inputs[File] = prerequisitesOf(File);
        llvm::append_range(
            Inputs[File],
            filesNamedBy({Paths.BuildDirectory, Recipes.lookup(File)}, Paths));
      }
    return Inputs;
  }

  std::map<std::string, BuildStep> customSteps() override {
    std::map<std::string, BuildStep> Found;
    for (const auto &[Output, Recipe] : Recipes)
      if (!isMadeByCompiler(Output) && runsCustomCommand(Recipe))
        Found[Output.str()] = {Paths.BuildDirectory, Recipe};
    return Found;
  }

private:
  /// CMake writes one `output: input` on each line.
  void readPrerequisites(StringRef Directory) {
    std::string Text = readText(Directory + "/build.make");
    std::string Path;
    for (StringRef Line : llvm::split(Text, '\n')) {
      if (Line.empty())
        Path.clear();
      else if (Line.front() == '\t' && !Path.empty())
        Recipes[Path] +=
            ("\t&& cd " + Twine('"') + Paths.BuildDirectory + "\" &&" + Line)
                .str();
      // A custom target that depends on no file.
      if (Line.ends_with(":") && Line.contains("CMakeFiles/") &&
          !Line.contains(".dir/") && !StringRef("#\t").contains(Line.front()))
        Path = unescape(Line.drop_back());
      auto [Output, Input] = Line.split(": ");
      if (Input.empty() || StringRef("#\t.").contains(Line.front()) ||
          Input.ends_with("/compiler_depend.ts"))
        continue;
      Path = unescape(Output);
      Outputs.insert(Path);
      Prerequisites[Path].push_back(unescape(Input));
    }
  }

  void readLinkStep(StringRef Directory) {
    using llvm::sys::path::parent_path;
    std::string Line = readText(Directory + "/link.txt");
    Strings Words = splitWords(Line);
    auto Flag = llvm::find(Words, "-o");
    if (Words.end() - Flag < 2)
      return;
    StringRef From = parent_path(parent_path(Directory));
    std::string Output = Paths.canonical(From, Flag[1]);
    Targets[Output] = llvm::sys::path::stem(Directory);
    Steps[Output] = {From.str(),
                     replaceAll(StringRef(Line).trim(), "\n", " && ")};
  }

  Strings prerequisitesOf(const std::string &Output) {
    Strings Inputs = Prerequisites.lookup(Output);
    if (isMadeByCompiler(Output)) {
      // The compiler ran in the folder that holds CMakeFiles.
      StringRef From = StringRef(Output).rsplit("/CMakeFiles/").first;
      for (const std::string &Header : readDependencyFile(Output + ".d"))
        Inputs.push_back(Paths.canonical(From, Header));
    }
    return Inputs;
  }

  std::string unescape(StringRef Path) {
    std::string Plain;
    for (; !Path.empty(); Path = Path.substr(1)) {
      if (Path.size() > 1 && (Path.front() == '\\' || Path.starts_with("$$")))
        Path = Path.substr(1);
      Plain += Path.front();
    }
    return canonical(Plain);
  }

  std::string canonical(StringRef Path) {
    return Paths.canonical(Paths.BuildDirectory, Path);
  }

  Workspace &Paths;
  llvm::StringMap<Strings> Prerequisites;
  llvm::StringMap<std::string> Recipes;
};

} // namespace

std::unique_ptr<BuildRules> readMakefileRules(Workspace &Paths) {
  if (!isRegularFile(Paths.BuildDirectory + "/CMakeFiles/Makefile.cmake"))
    return nullptr;
  return std::make_unique<MakefileRules>(Paths);
}

} // namespace tia
