#include "selector/model/Remote.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace tia {

/// A secret that is pasted into a CI system often ends in a line break.
static StringRef variable(const char *Name) {
  return StringRef(std::getenv(Name)).trim();
}

static std::string withoutEscapes(StringRef Text) {
  std::string Plain;
  for (uint8_t Byte = 0; !Text.empty(); Text = Text.drop_front())
    if (Text.size() > 2 && Text[0] == '%' &&
        llvm::tryGetHexFromNibbles(Text[1], Text[2], Byte)) {
      Plain += static_cast<char>(Byte);
      Text = Text.drop_front(2);
    } else {
      Plain += Text[0];
    }
  return Plain;
}

static Expected<Remote> parseFolder(StringRef Path, StringRef Root) {
  if (Path.consume_front("//") && !Path.starts_with("/") &&
      !Path.starts_with("~") &&
      !(Path.consume_front("localhost") && Path.starts_with("/")))
    return failure("takes a folder as file:///absolute or file:relative");
  if (Path.empty())
    return failure("names no folder");
  llvm::SmallString<128> Expanded;
  llvm::sys::fs::expand_tilde(withoutEscapes(Path), Expanded);
  return Remote{"file", joinPath(Root, Expanded)};
}

static Expected<Remote> parseAddress(StringRef Text, StringRef Root) {
  auto [Scheme, Rest] = Text.split(':');
  if (Text.starts_with("/") || Scheme.equals_insensitive("file"))
    return parseFolder(Text.starts_with("/") ? Text : Rest, Root);
  Remote Found{Scheme.lower()};
  if (!llvm::is_contained({"http", "https", "redis", "rediss"}, Found.Scheme) ||
      !Rest.consume_front("//"))
    return failure("must start with file:, http://, https://, redis:// or "
                   "rediss://");
  if (size_t At = Rest.rfind('@'); At != StringRef::npos) {
    StringRef Login = Rest.take_front(At);
    if (Login.find_first_of("/?") != StringRef::npos)
      return failure("has an @ after a / or a ?. In a password, write those as "
                     "%2F and %3F; in a path, write @ as %40");
    Found.User = withoutEscapes(Login.split(':').first);
    Found.Password = withoutEscapes(Login.split(':').second);
    // ccache reads redis://PASSWORD@host so.
    if (Found.Scheme.starts_with("redis") && !Login.contains(':'))
      std::swap(Found.User, Found.Password);
    Rest = Rest.substr(At + 1);
  }
  Found.Query = Rest.substr(Rest.find('?'));
  Found.Place = Rest.split('?').first.rtrim('/');
  // What follows a | in ccache's spelling may be a token.
  if (Found.Place.empty() || Rest.starts_with("/") ||
      Rest.find_first_of(" \t\r\n|#") != StringRef::npos)
    return failure("must be one address with a host, and without a space, a | "
                   "or a #");
  return Found;
}

static bool isGitHubFork() {
  StringRef Event = variable("GITHUB_EVENT_NAME");
  llvm::json::Value Payload =
      llvm::expectedToOptional(
          parseJson(readText(variable("GITHUB_EVENT_PATH"))))
          .value_or(nullptr);
  auto Find = [&](StringRef Path) -> const llvm::json::Value * {
    const llvm::json::Value *At = &Payload;
    for (StringRef Key : llvm::split(Path, '.'))
      At = At && At->getAsObject() ? At->getAsObject()->get(Key) : nullptr;
    return At;
  };
  auto IsSame = [&](StringRef Own, StringRef Other) {
    return Find(Own) && Find(Other) && *Find(Own) == *Find(Other);
  };
  if (Event == "workflow_run")
    return !IsSame("workflow_run.head_repository.full_name",
                   "repository.full_name");
  // Such a job can check out any pull request, and does not say which.
  if (Event == "issue_comment")
    return true;
  return (Event.starts_with("pull_request") || Find("pull_request")) &&
         !IsSame("pull_request.head.repo.full_name",
                 "pull_request.base.repo.full_name") &&
         !IsSame("pull_request.head.repo.full_name", "repository.full_name") &&
         (!Find("pull_request.head.repo.fork") ||
          *Find("pull_request.head.repo.fork") != false ||
          Find("pull_request.head.repo.full_name"));
}

static bool isForFork() {
  auto Differ = [](const char *Source, const char *Target) {
    return !variable(Source).empty() && variable(Source) != variable(Target);
  };
  return isGitHubFork() ||
         Differ("CI_MERGE_REQUEST_SOURCE_PROJECT_ID",
                "CI_MERGE_REQUEST_PROJECT_ID") ||
         Differ("CI_EXTERNAL_PULL_REQUEST_SOURCE_REPOSITORY",
                "CI_EXTERNAL_PULL_REQUEST_TARGET_REPOSITORY") ||
         variable("SYSTEM_PULLREQUEST_ISFORK").equals_insensitive("true") ||
         // CircleCI and Jenkins set these only for forks.
         !variable("CIRCLE_PR_NUMBER").empty() ||
         !variable("CHANGE_FORK").empty();
}

Expected<Remote> chooseRemote(StringRef Setting, StringRef Root) {
  StringRef Named = variable("TIA_REMOTE");
  // Azure leaves it so where a fork gets no secret.
  if (Named.starts_with("$("))
    Named = "";
  if (Named == "none" || (Named.empty() && Setting.empty()))
    return Remote();
  Expected<Remote> Found = parseAddress(Named.empty() ? Setting : Named, Root);
  if (!Found)
    return failure((Named.empty() ? "`remote:` in .tia.yaml " : "TIA_REMOTE ") +
                   toString(Found.takeError()) + ".");
  // Any branch can edit the settings, and would get the credentials.
  if (Named.empty() && !(Found->User + Found->Password).empty())
    return failure("`remote:` in .tia.yaml must hold no credentials. Put the "
                   "whole address into TIA_REMOTE.");
  if (!Named.empty())
    Found->Token = variable("TIA_REMOTE_TOKEN");
  if (!llvm::all_of(Found->Token, llvm::isPrint))
    return failure("TIA_REMOTE_TOKEN must be one line of ASCII.");

  std::string Mode = variable("TIA_REMOTE_READ_ONLY").lower();
  Found->IsReadOnly =
      Mode.empty() ? isForFork()
                   : !llvm::is_contained({"0", "false", "no", "off"}, Mode);
  constexpr double Hour = 3600;
  if (StringRef Seconds = variable("TIA_REMOTE_TIMEOUT");
      !Seconds.empty() &&
      !(llvm::to_float(Seconds, Found->TimeoutSeconds) &&
        Found->TimeoutSeconds > 0 && Found->TimeoutSeconds <= Hour))
    return failure("TIA_REMOTE_TIMEOUT takes seconds, up to 3600.");
  return Found;
}

} // namespace tia
