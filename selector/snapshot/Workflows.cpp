#include "selector/snapshot/Workflows.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <cstdlib>
#include <filesystem>

namespace tia {

static Strings startingWorkflow() {
  auto Variable = [](const char *Name) { return StringRef(std::getenv(Name)); };
  if (!Variable("GITHUB_ACTIONS").empty()) {
    // owner/repository/.github/workflows/ci.yml@refs/heads/main
    StringRef File = Variable("GITHUB_WORKFLOW_REF")
                         .split("/.github/")
                         .second.split('@')
                         .first;
    return {(".github/" + (File.empty() ? "workflows" : File)).str(),
            ".github/actions"};
  }
  if (!Variable("GITLAB_CI").empty()) {
    StringRef File = Variable("CI_CONFIG_PATH");
    return {File.empty() ? ".gitlab-ci.yml" : File.str(), ".gitlab/ci"};
  }
  // These do not say which of their files is running.
  if (!Variable("TF_BUILD").empty())
    return {"azure-pipelines.yml", "azure-pipelines.yaml", ".azure-pipelines"};
  if (!Variable("CIRCLECI").empty())
    return {".circleci"};
  if (!Variable("BUILDKITE").empty())
    return {".buildkite"};
  if (!Variable("JENKINS_URL").empty())
    return {"Jenkinsfile"};
  if (!Variable("TRAVIS").empty())
    return {".travis.yml"};
  if (!Variable("APPVEYOR").empty())
    return {".appveyor.yml", "appveyor.yml"};
  return {};
}

static bool isYaml(StringRef Path) {
  return Path.ends_with(".yml") || Path.ends_with(".yaml");
}

/// What a workflow may call, from the top of the repository. It goes by lines,
/// since templates with expressions are often no valid YAML.
static Strings calledBy(StringRef File, StringRef Text) {
  bool IsOfGitHub = !StringRef(std::getenv("GITHUB_ACTIONS")).empty();
  Strings Called;
  for (StringRef Line : llvm::split(Text, '\n')) {
    llvm::SmallVector<StringRef> Words;
    llvm::SplitString(Line.split('#').first, Words, " \t\r\"'[]{},:");
    for (auto [Position, Word] : llvm::enumerate(Words)) {
      StringRef Path = Word.split('@').first;
      bool IsUsed = Position > 0 && Words[Position - 1] == "uses";
      if (IsUsed && Path.consume_front("./")) {
        // An action at the top would be the whole repository.
        llvm::append_range(Called, Path.empty()
                                       ? Strings{"action.yml", "action.yaml"}
                                       : Strings{Path.rtrim('/').str()});
      } else if (IsUsed && Path.contains("/.github/")) {
        Called.emplace_back(Path.substr(Path.find("/.github/") + 1));
      } else if (!IsOfGitHub && isYaml(Path)) {
        // GitLab includes from the top, and Azure from the file's own folder.
        Called.emplace_back(Path.ltrim('/'));
        Called.push_back(joinPath(llvm::sys::path::parent_path(File), Path));
      }
    }
  }
  return Called;
}

template <class Iterator>
static void addYamlIn(StringRef Top, StringRef Folder, Strings &Files) {
  std::error_code Code;
  for (Iterator It(joinPath(Top, Folder), Code), End; It != End && !Code;
       It.increment(Code))
    if (isYaml(It->path().native()))
      Files.push_back(It->path().lexically_relative(Top.str()));
}

Strings runningWorkflow(StringRef Top) {
  namespace disk = std::filesystem;
  Strings Found;
  bool HasListedTop = false;
  for (Strings Work = startingWorkflow(); !Work.empty();) {
    std::string Path = disk::path(Work.back()).lexically_normal();
    Work.pop_back();
    // `ci/*.yml` counts as its folder.
    if (size_t Star = Path.find('*'); Star != std::string::npos) {
      size_t Slash = StringRef(Path).rfind('/', Star);
      Path.resize(Slash == StringRef::npos ? 0 : Slash);
      if (Path.empty() && !std::exchange(HasListedTop, true))
        addYamlIn<disk::directory_iterator>(Top, "", Work);
    }
    if (Path.empty() || Path.starts_with("..") || Path.starts_with('/') ||
        llvm::is_contained(Found, Path))
      continue;
    Found.push_back(Path);
    if (isRegularFile(joinPath(Top, Path)))
      llvm::append_range(Work, calledBy(Path, readText(joinPath(Top, Path))));
    else
      addYamlIn<disk::recursive_directory_iterator>(Top, Path, Work);
  }
  return Found;
}

} // namespace tia
