#include "selector/snapshot/Revision.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

namespace tia {
namespace {

std::optional<std::string> lineOf(const Command &Run) {
  std::optional<std::string> Text = outputOf(Run);
  return Text ? std::optional(StringRef(*Text).rtrim('\n').str()) : Text;
}

struct Repository {
  std::string Top;
  decltype(Command::Environment) Environment;

  Command git(const Strings &Arguments) const {
    Command Run{{"git", "-c", "diff.autoRefreshIndex=true", "-c",
                 "core.splitIndex=false", "-c", "core.fsmonitor=false"},
                Top,
                Environment};
    llvm::append_range(Run.Words, Arguments);
    return Run;
  }
};

class Differ {
public:
  Differ(Workspace &Paths, const ScratchFolder &Scratch)
      : Paths(Paths), Scratch(Scratch) {}

  Expected<RevisionDiff> run(const BaseRequest &Request) && {
    StringRef Name = Request.Revision;
    if (Name.size() >= 7 && Name.trim('0').empty())
      return giveUp(
          "the base revision is all zeros, as on the first push of a branch. "
          "Pass the default branch instead, as in --base origin/main.");
    if (Name.starts_with("-"))
      return failure(Name + " is not a revision.");

    std::optional<std::string> JjTop = enclosingJj();
    bool IsShallow = false;
    if (Paths.UsesGit && (!JjTop || JjTop->size() <= Paths.Top.size())) {
      Repository Repo{Paths.Top};
      IsShallow =
          lineOf(Repo.git({"rev-parse", "--is-shallow-repository"})) == "true";
      if (auto Commit = lineOf(Repo.git({"rev-parse", "--verify", "--quiet",
                                         (Name + "^{commit}").str()}))) {
        std::optional<std::string> Base =
            lineOf(Repo.git({"merge-base", *Commit, "HEAD"}));
        if (!Base && IsShallow)
          return giveUp(
              "this clone is too shallow to hold the merge base with " + Name +
              ". " + Deepen);
        if (!Base)
          return giveUp("HEAD has no history in common with " + Name +
                        ". Name another base.");
        return compare(withOwnIndex(Repo), *Base, Name);
      }
    } else if (!JjTop) {
      if (Request.IsFromCi)
        return giveUp("the base of this pull request is " + Name + ", but " +
                      Paths.Root +
                      " is in no repository that git will read. Check it out "
                      "with git, or pass --snapshot. If another user owns it, "
                      "as in a container, add it to git's safe.directory.");
      return failure("comparing with " + Name + " needs git or jj, and " +
                     Paths.Root +
                     " is in no repository that they will read. Try `git "
                     "status` there, or pass --snapshot.");
    }
    if (JjTop)
      if (std::optional<std::string> Base = jjForkPoint(*JjTop, Name))
        return compareInJj(*JjTop, *Base, Name);

    // After a force push, the CI system may name a commit that is gone.
    bool IsCommitId = Name.size() >= 40 && llvm::all_of(Name, llvm::isHexDigit);
    if (IsShallow || IsCommitId || Request.IsFromCi)
      return giveUp("this clone does not have " + Name + ". " +
                    (IsShallow ? Deepen : "Get it with `git fetch`.") +
                    (Name.starts_with("origin/")
                         ? " A clone of one branch first needs `git remote "
                           "set-branches origin '*'`."
                         : ""));
    return failure("there is no revision " + Name +
                   ". Check its spelling, or fetch it.");
  }

private:
  static constexpr const char *Deepen =
      "Fetch all history: `git fetch --unshallow`, `fetch-depth: 0` on GitHub, "
      "`GIT_DEPTH: 0` on GitLab, or `fetchDepth: 0` on Azure.";

  RevisionDiff giveUp(const Twine &Why) { return {"", Why.str()}; }

  std::optional<std::string> enclosingJj() const {
    for (StringRef At = Paths.Root; !At.empty();
         At = llvm::sys::path::parent_path(At))
      if (statusOf(At + "/.jj"))
        return At.str();
    return std::nullopt;
  }

  /// Otherwise jj would first commit the work tree, except its large files.
  static std::optional<std::string> jj(const std::string &Top,
                                       const Strings &Arguments) {
    Command Run{{"jj", "--ignore-working-copy", "--color=never"}, Top};
    llvm::append_range(Run.Words, Arguments);
    return lineOf(Run);
  }

  static std::optional<std::string> jjForkPoint(const std::string &Top,
                                                StringRef Name) {
    std::string Set = Name == "HEAD" ? "@-" : Name.str();
    auto CommitOf = [&](const std::string &Revisions) {
      return jj(Top, {"log", "--no-graph", "--limit=1", "-T", "commit_id", "-r",
                      Revisions});
    };
    if (CommitOf(Set).value_or("").empty())
      return std::nullopt;
    // What jj last saw of the work tree is no base for it.
    return CommitOf("fork_point((" + Set + ") | @-)");
  }

  /// jj keeps its commits in a git repository, which can read them.
  RevisionDiff compareInJj(const std::string &Top, const std::string &Base,
                           StringRef Name) {
    if (StringRef(Base).trim('0').empty())
      return giveUp("only jj's root commit is common to " + Name +
                    " and this change. Name another base.");
    Repository Repo{Top,
                    {{"GIT_DIR", jj(Top, {"git", "root"})},
                     {"GIT_WORK_TREE", Top},
                     {"GIT_INDEX_FILE", newIndex()}}};
    if (!outputOf(Repo.git({"read-tree", Base})))
      return giveUp("git cannot read jj's repository. Install git, and jj 0.27 "
                    "or later.");
    return compare(Repo, Base, Name);
  }

  std::string newIndex() {
    return Scratch.Path + "/index" + llvm::utostr(Indices++);
  }

  /// A copy may be refreshed, and told to look at files that it would skip.
  Repository withOwnIndex(Repository Repo) {
    namespace disk = std::filesystem;
    std::string Real = joinPath(
        Repo.Top,
        lineOf(Repo.git({"rev-parse", "--git-path", "index"})).value_or(""));
    std::string Copy = newIndex();
    std::error_code Code;
    // git distrusts the entries that are as new as the index.
    if (disk::copy_file(Real, Copy, Code))
      disk::last_write_time(Copy, disk::last_write_time(Real, Code), Code);
    Repo.Environment["GIT_INDEX_FILE"] = Copy;

    std::string Listing =
        outputOf(Repo.git({"ls-files", "-v", "-z"})).value_or("");
    for (StringRef Line : llvm::split(Listing, '\0'))
      if (!Line.empty() && Line.front() != 'H' &&
          statusOf(joinPath(Repo.Top, Line.substr(2))))
        for (const char *Flag : {"--no-assume-unchanged", "--no-skip-worktree"})
          outputOf(
              Repo.git({"update-index", Flag, "--", Line.substr(2).str()}));
    return Repo;
  }

  RevisionDiff compare(const Repository &Repo, const std::string &Base,
                       StringRef Name) {
    Result.Name = (Name + " (" + StringRef(Base).take_front(7) + ")").str();
    addChanges(Repo, Base);
    return std::move(Result);
  }

  void addChanges(const Repository &Repo, const std::string &Base) {
    std::optional<std::string> Changed = outputOf(Repo.git(
        {"diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative",
         "--no-ext-diff", "--ignore-submodules=none", Base, "--"}));
    std::optional<std::string> Untracked = outputOf(Repo.git(
        {"ls-files", "-z", "--others", "--exclude-standard", "-x", ".jj"}));
    if (!Changed || !Untracked) {
      Result.Problem = "git cannot compare " + Repo.Top + " with " + Base +
                       ". Fetch that commit there.";
      return;
    }
    for (StringRef Name : llvm::split(*Untracked, '\0'))
      if (!Name.empty())
        Result.Files[Paths.canonical(Repo.Top, Name.rtrim('/'))].IsUntracked =
            true;

    // ":oldmode newmode oldblob newblob status", and then the path.
    for (StringRef Rest = *Changed; !Rest.empty();) {
      llvm::SmallVector<StringRef> Fields(
          llvm::split(Rest.split('\0').first.substr(1), ' '));
      Rest = Rest.split('\0').second;
      StringRef Name = Rest.split('\0').first;
      std::string Path = Paths.canonical(Repo.Top, Name);
      Rest = Rest.split('\0').second;
      Fields.resize(3);
      StringRef OldMode = Fields[0], NewMode = Fields[1], Old = Fields[2];
      if (OldMode == "160000")
        addSubmodule(Path, Old.str());
      else if (OldMode == "000000")
        Result.Files[Path] = {.IsLink = NewMode == "120000",
                              .IsUntracked = NewMode == "160000"};
      else
        Result.Files[Path] = {
            .Show = Repo.git({"cat-file", "blob", Old.str()}),
            .IsLink = OldMode == "120000" || NewMode == "120000",
            .IsExecutable = OldMode == "100755",
            .Compare = Repo.git(
                {"--literal-pathspecs", "diff", "-U0", "--inter-hunk-context=0",
                 "--text", "--ignore-space-at-eol", "--no-color",
                 "--no-ext-diff", "--no-textconv", Base, "--", Name.str()})};
    }
    if (StringRef(*Changed).contains(".gitattributes") ||
        StringRef(*Untracked).contains(".gitattributes"))
      if (!addConvertedFiles(Repo, Base))
        Result.Problem = "git cannot tell what .gitattributes did at " + Base +
                         ". Use --snapshot.";
  }

  /// For each file, the attributes that decide which bytes a checkout writes.
  static std::optional<Strings> conversionsOf(const Repository &Repo,
                                              Strings Question,
                                              ArrayRef<std::string> Files) {
    const Strings Names = {"text",  "eol",    "crlf",
                           "ident", "filter", "working-tree-encoding"};
    llvm::append_range(Question, Names);
    Question.emplace_back("--");
    Strings Found;
    constexpr size_t PerCall = 1000;
    for (; !Files.empty();
         Files = Files.drop_front(std::min(PerCall, Files.size()))) {
      Command Run = Repo.git(Question);
      llvm::append_range(Run.Words, Files.take_front(PerCall));
      std::optional<std::string> Text = outputOf(Run);
      if (!Text)
        return std::nullopt;
      // A path, an attribute and its value, for each of them.
      size_t Field = 0;
      for (StringRef Word : llvm::split(StringRef(*Text).drop_back(), '\0'))
        (Field++ % (3 * Names.size()) ? Found.back() : Found.emplace_back()) +=
            Word;
    }
    return Found;
  }

  bool addConvertedFiles(const Repository &Repo, const std::string &Base) {
    Repository AtBase = Repo;
    AtBase.Environment["GIT_INDEX_FILE"] = newIndex();
    std::optional<std::string> Listing =
        outputOf(AtBase.git({"read-tree", Base}))
            ? outputOf(AtBase.git({"ls-files", "-z", "--stage"}))
            : std::nullopt;
    if (!Listing)
      return false;
    // "mode blob stage", a tab, and the path.
    Strings Files, Blobs;
    for (StringRef Line : llvm::split(*Listing, '\0'))
      if (Line.starts_with("100")) {
        Files.emplace_back(Line.split('\t').second);
        Blobs.emplace_back(Line.split(' ').second.split(' ').first);
      }
    auto Was = conversionsOf(AtBase, {"check-attr", "-z", "--cached"}, Files);
    auto Is = conversionsOf(Repo, {"check-attr", "-z"}, Files);
    if (!Was || !Is || Was->size() != Files.size() ||
        Is->size() != Files.size())
      return false;
    for (auto [File, Blob, Old, New] : llvm::zip(Files, Blobs, *Was, *Is))
      if (Old != New) {
        std::string Path = Paths.canonical(Repo.Top, File);
        Result.Files
            .try_emplace(
                Path, OldFile{.Show = Repo.git({"cat-file", "blob", Blob}),
                              .IsExecutable = llvm::sys::fs::can_execute(Path)})
            .first->second.HasOtherAttributes = true;
      }
    return true;
  }

  void addSubmodule(const std::string &Path, const std::string &Base) {
    // A hook of the outer repository sets these.
    Repository Inner{Path,
                     {{"GIT_DIR", std::nullopt},
                      {"GIT_WORK_TREE", std::nullopt},
                      {"GIT_INDEX_FILE", std::nullopt}}};
    std::error_code Code;
    if (statusOf(Path + "/.git"))
      addChanges(withOwnIndex(Inner), Base);
    // One that is not checked out is no part of this build.
    else if (!std::filesystem::is_empty(Path, Code) || Code)
      Result.Problem = "the submodule " + Paths.display(Paths.portable(Path)) +
                       " changed, and its history is not here. Use --snapshot.";
  }

  Workspace &Paths;
  const ScratchFolder &Scratch;
  RevisionDiff Result;
  unsigned Indices = 0;
};

} // namespace

LineRanges OldFile::editedLines() const {
  if (isNew())
    return {{1, UINT32_MAX}};
  LineRanges Edited;
  std::string Hunks =
      Compare.Words.empty() ? "" : outputOf(Compare).value_or("");
  // "@@ -7,2 +7,3 @@". A deletion has the line before it, with a count of 0.
  for (StringRef Line : llvm::split(Hunks, '\n')) {
    uint32_t First = 0, Count = 1;
    StringRef Rest = Line.split('+').second;
    if (Line.starts_with("@@ ") && !Rest.consumeInteger(10, First) &&
        !(Rest.consume_front(",") && Rest.consumeInteger(10, Count)))
      Edited.emplace_back(First + !Count, First + Count - !!Count);
  }
  return Edited;
}

BaseRequest baseFromCi() {
  if (StringRef Commit = std::getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA");
      !Commit.empty())
    return {Commit.str(), true};
  for (const char *Name :
       {"GITHUB_BASE_REF", "SYSTEM_PULLREQUEST_TARGETBRANCH"})
    if (StringRef Branch = std::getenv(Name); !Branch.empty()) {
      Branch.consume_front("refs/heads/");
      return {("origin/" + Branch).str(), true};
    }
  return {};
}

Expected<RevisionDiff> diffWithRevision(const BaseRequest &Request,
                                        Workspace &Paths,
                                        const ScratchFolder &Scratch) {
  return Differ(Paths, Scratch).run(Request);
}

} // namespace tia
