#include "selector/patch/FileMentions.h"
#include "selector/patch/CMakeScript.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia::dead {
namespace {

bool isInFileName(char C) {
  return llvm::isAlnum(C) || StringRef("_.+-").contains(C) || !llvm::isASCII(C);
}

/// How a file's name ends. Each language has its own way to write a space.
StringRef endOfName(StringRef Path) {
  size_t Size = 0;
  while (Size < Path.size() && isInFileName(Path.drop_back(Size).back()))
    ++Size;
  return Path.take_back(Size);
}

bool isCMakeScript(StringRef Path) {
  return llvm::sys::path::filename(Path) == "CMakeLists.txt" ||
         Path.ends_with(".cmake");
}

/// Reports of dead code are among these.
bool isDocument(StringRef Path) {
  StringRef Name = llvm::sys::path::filename(Path);
  return llvm::is_contained(
             llvm::split(".md .rst .txt .adoc .dox .html .sarif .patch .diff "
                         ".log",
                         ' '),
             llvm::sys::path::extension(Name).lower()) ||
         llvm::is_contained(
             llvm::split("readme changes changelog news todo authors "
                         "codeowners compile_commands.json",
                         ' '),
             Name.lower());
}

class MentionSearch {
public:
  MentionSearch(const Analysis &Done, const ProjectText &Project,
                ArrayRef<StringRef> Wanted)
      : Done(Done), Paths(Done.Builds.Paths), Project(Project), Wanted(Wanted) {
    for (StringRef Path : Wanted) {
      ByEnd[endOfName(Path)].push_back(Path);
      // A Makefile may name only the object.
      if (isSourceFile(Path))
        for (StringRef Suffix : {".o", ".lo", ".obj"})
          ByEnd[(endOfName(Path).rsplit('.').first + Suffix).str()].push_back(
              Path);
    }
  }

  FileMentions run() {
    std::set<StringRef> Files(Done.Builds.Sources.begin(),
                              Done.Builds.Sources.end());
    Files.insert(Done.Builds.OtherFiles.begin(), Done.Builds.OtherFiles.end());
    for (StringRef Path : Done.Graph.FileIndices.keys())
      Files.insert(Path);
    for (StringRef Path : Files)
      ByName[llvm::sys::path::filename(Path)].push_back(Path);
    for (StringRef Path : Files) {
      bool IsCode = isCodeFile(Path) || Done.Graph.FileIndices.contains(Path);
      if (Path.starts_with("/") ||
          !(IsCode || isCMakeScript(Path) ||
            (!isDocument(Path) &&
             (Project.isTracked(Path) || Path.starts_with("../")))))
        continue;
      if (auto File = llvm::expectedToOptional(readFile(Paths.absolute(Path))))
        search(Path, (*File)->getBuffer(), IsCode);
    }
    return std::move(Result);
  }

private:
  /// The wanted files that Part may name.
  std::vector<StringRef> namedIn(StringRef Part) const {
    std::vector<StringRef> Found;
    while (!(Part = Part.drop_until(isInFileName)).empty()) {
      StringRef Word = Part.take_while(isInFileName);
      Part = Part.substr(Word.size());
      if (auto Known = ByEnd.find(Word); Known != ByEnd.end())
        llvm::append_range(Found, Known->second);
    }
    return Found;
  }

  /// The project's files that the path may mean. If IsRelative, one beside the
  /// present file comes first.
  Strings filesMeant(StringRef Spelled, bool IsRelative) const {
    std::string Beside = joinPath(
        llvm::sys::path::parent_path(Paths.absolute(Present)), Spelled);
    if (IsRelative && isRegularFile(Beside))
      return {Paths.portable(realPath(Beside))};
    while (Spelled.consume_front("./") || Spelled.consume_front("../"))
      ;
    Strings Found;
    if (auto Known = ByName.find(llvm::sys::path::filename(Spelled));
        Known != ByName.end())
      for (StringRef Path : Known->second)
        if (Path == Spelled || Path.ends_with(("/" + Spelled).str()))
          Found.push_back(Path.str());
    return Found;
  }

  /// Part is a part of the present file that can mean only the files Meant, or
  /// any if there are none.
  void add(StringRef Part, const Strings &Meant, FileMention Found) {
    for (StringRef Path : namedIn(Part)) {
      if (!Meant.empty() && !llvm::is_contained(Meant, Path))
        continue;
      auto Line = llvm::partition_point(
          Lines, [&](StringRef Next) { return Next.end() <= Part.begin(); });
      if (Found.Lines.First == 0)
        Found.Lines.First = Found.Lines.Last = Line - Lines.begin() + 1;
      Found.Path = Present;
      Found.Column = Part.begin() - Line->begin();
      Found.Size = Part.size();
      if (Meant.size() != 1)
        Found.Kind = MentionKind::Other;
      Result.Of[Path].push_back(Found);
    }
  }

  void search(StringRef Path, StringRef Text, bool IsCode) {
    constexpr size_t Sample = 8000;
    bool IsScript = !IsCode && isCMakeScript(Path);
    if (!IsScript && ((!IsCode && Text.take_front(Sample).contains('\0')) ||
                      namedIn(Text).empty()))
      return;
    Present = Path;
    Lines = linesOf(Text);
    if (IsScript)
      llvm::for_each(readCMakeCalls(Text),
                     [&](const CMakeCall &Call) { searchCall(Call); });
    else if (IsCode)
      searchCode(lexSource(Text));
    else
      for (StringRef Line : Lines)
        add(Line, {}, {});
  }

  void searchCode(const SourceText &Text) {
    for (const Token &T : Text.Code)
      add(T.Text, {}, {});
    for (const Directive &Next : Text.Directives) {
      StringRef Name = Next.includedName();
      if (Name.empty()) {
        for (const Token &T : Next.Operands)
          add(T.Text, {}, {});
      } else if (!namedIn(Name).empty()) {
        // `<time.h>` may be the system's, though the project has one too.
        bool IsQuoted = Name.starts_with("\"");
        Strings Meant = filesMeant(Name.drop_front().drop_back(), IsQuoted);
        if (!Meant.empty())
          add(Name, Meant,
              {IsQuoted || Name.contains('/') ? MentionKind::Include
                                              : MentionKind::Other,
               "", Next.Lines});
      }
    }
  }

  /// The name of the target or variable that it fills. Empty if it does not.
  std::string listOf(const CMakeCall &Call) const {
    ArrayRef<StringRef> Words = Call.Arguments;
    StringRef Name = Call.Name;
    bool IsVariable = Name == "set" || Name == "list" || Name == "file";
    if (Name == "list" || Name == "file") {
      if (Words.empty() || (Words[0] != "APPEND" && Words[0] != "PREPEND" &&
                            !Words[0].starts_with("GLOB")))
        return "";
      Words = Words.drop_front();
    }
    if (Words.empty() ||
        !(IsVariable || Name.ends_with("_library") ||
          Name.ends_with("_executable") || Name == "target_sources"))
      return "";
    // Only the name of a target means the same in each script.
    bool IsGlobal = !IsVariable && !Words[0].contains('$');
    if (!IsVariable && Name != "add_library" && Name != "add_executable" &&
        Name != "target_sources")
      return (Present + ":" + Twine(Words[0].begin() - Lines[0].begin())).str();
    return ((IsGlobal ? "" : Present) + " " + Words[0]).str();
  }

  void searchCall(const CMakeCall &Call) {
    std::string List = listOf(Call);
    for (StringRef Argument : Call.Arguments) {
      StringRef Spelled = Argument.trim('"');
      bool IsRelative = Spelled.consume_front("${CMAKE_CURRENT_SOURCE_DIR}/") ||
                        Spelled.consume_front("${CMAKE_CURRENT_LIST_DIR}/") ||
                        !Spelled.starts_with("${");
      if (auto [Folder, Rest] = Spelled.split("}/");
          !IsRelative && !Folder.contains("BINARY") && !Folder.contains(';'))
        Spelled = Rest;
      if (Call.Name == "file" && !List.empty() && IsRelative &&
          llvm::is_contained(Call.Arguments, "CONFIGURE_DEPENDS") &&
          Spelled.contains('*'))
        addPattern(Spelled, Call.Arguments[0] == "GLOB_RECURSE", List);
      Strings Meant;
      if (isCodeFile(Spelled) &&
          Spelled.find_first_of("$;\\\n") == StringRef::npos)
        Meant = filesMeant(Spelled, IsRelative);
      if (Meant.size() == 1 && !List.empty())
        Result.Lists[List].push_back(Meant.front());
      add(Argument, Meant,
          {List.empty() || Call.Name == "file" ? MentionKind::Other
                                               : MentionKind::ListEntry,
           "",
           {},
           0,
           0,
           List});
    }
  }

  void addPattern(StringRef Spelled, bool Recurses, const std::string &List) {
    std::string Text = joinPath(llvm::sys::path::parent_path(Present), Spelled);
    if (Recurses)
      Text.insert(Text.size() - llvm::sys::path::filename(Text).size(), "**/");
    std::optional<Glob> Files = llvm::expectedToOptional(Glob::forPaths(Text));
    if (!Files)
      return;
    for (const std::string &Path : Done.Builds.Sources)
      if (Files->matches(Path))
        Result.Lists[List].push_back(Path);
    auto Line =
        static_cast<uint32_t>(llvm::count_if(Lines, [&](StringRef Next) {
          return Next.begin() <= Spelled.begin();
        }));
    for (StringRef Path : Wanted)
      if (Files->matches(Path))
        Result.Of[Path].push_back(
            {MentionKind::Pattern, Present.str(), {Line, Line}, 0, 0, List});
  }

  const Analysis &Done;
  const Workspace &Paths;
  const ProjectText &Project;
  ArrayRef<StringRef> Wanted;
  llvm::StringMap<std::vector<StringRef>> ByEnd;
  llvm::StringMap<std::vector<StringRef>> ByName;
  /// The file that is being searched.
  StringRef Present;
  std::vector<StringRef> Lines;
  FileMentions Result;
};

} // namespace

FileMentions findMentions(const Analysis &Done, const ProjectText &Project,
                          ArrayRef<StringRef> Wanted) {
  return Wanted.empty() ? FileMentions()
                        : MentionSearch(Done, Project, Wanted).run();
}

} // namespace tia::dead
