#include "selector/snapshot/Project.h"
#include "indexer/systems/CTestPresets.h"
#include "selector/snapshot/Workflows.h"
#include "support/Files.h"
#include <filesystem>

namespace tia {

static Layout layoutOf(const Workspace &Paths, StringRef TraceMapPath) {
  Layout Places{std::filesystem::path(Paths.BuildDirectory)
                    .lexically_relative(Paths.Root)};
  for (const std::string &Path : runningWorkflow(Paths.Top))
    Places.Workflow.push_back(Paths.portable(joinPath(Paths.Top, Path)));
  Places.Traces = Paths.portable(realPath(TraceMapPath));
  if (StringRef File = Paths.cmakeVariable("CMAKE_TOOLCHAIN_FILE");
      !File.empty())
    Places.Toolchain = Paths.portable(realPath(joinPath(Paths.Root, File)));
  return Places;
}

Project::Project(ProjectOptions Chosen, Workspace Found, Settings Config)
    : Options(std::move(Chosen)), Paths(std::move(Found)),
      Config(std::move(Config)),
      TraceMapPath(Options.TraceMapPath.empty() ? Paths.display(TraceMapFile)
                                                : Options.TraceMapPath),
      Places(layoutOf(Paths, TraceMapPath)), Memos(Paths.BuildDirectory),
      Rules(readBuildRules(Paths, Options.Filter.Config, &Memos)),
      Reader(Paths, *Rules, Memos, Options.Extraction) {
  if (Options.Way == Strategy::Symbol)
    SharedProblem = toString(
        chooseRemote(this->Config.Remote, Paths.Root).moveInto(Shared));
}

Expected<std::unique_ptr<Project>> openProject(ProjectOptions Options) {
  if (Error Failed =
          applyTestPreset(Options.Root, Options.Filter, Options.BuildDirectory))
    return Failed;
  Expected<Workspace> Paths =
      Workspace::find(Options.BuildDirectory, Options.Root);
  if (!Paths)
    return Paths.takeError();
  Expected<Settings> Config = loadSettings(Paths->display(SettingsFile));
  if (!Config)
    return Config.takeError();
  return std::make_unique<Project>(std::move(Options), std::move(*Paths),
                                   std::move(*Config));
}

} // namespace tia
