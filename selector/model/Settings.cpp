// The parser descends only where the format expects a list or a map, and stops
// at the first surprise, so no input makes it recurse deeply.
#include "selector/model/Settings.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

namespace tia {
namespace {

namespace yaml = llvm::yaml;
using llvm::dyn_cast_or_null;
using llvm::isa_and_nonnull;

class Parser {
public:
  Parser(StringRef Text, StringRef File) : Text(Text), File(File) {
    for (StringRef Line : llvm::split(Text, '\n'))
      LineStarts.push_back(Line.data());
    Sources.setDiagHandler(
        [](const llvm::SMDiagnostic &Problem, void *Self) {
          static_cast<Parser *>(Self)->fail(
              Problem.getLineNo(),
              "this is not valid YAML: " + Problem.getMessage() +
                  (Problem.getLineContents().contains('\t')
                       ? ". Indent with spaces, not tabs"
                       : ""));
        },
        this);
  }

  Expected<Settings> run() {
    yaml::Stream Input(Text, Sources);
    bool IsFirst = true;
    for (auto It = Input.begin(); It != Input.end(); ++It) {
      yaml::Node *Top = It->getRoot();
      if (!isa_and_nonnull<yaml::NullNode>(Top)) {
        if (std::exchange(IsFirst, false))
          readTop(Top);
        else
          fail(Top, "a second document starts here; drop the `---`");
      }
      if (!Message.empty())
        break;
    }
    if (!Message.empty())
      return failure(Message);
    return std::move(Result);
  }

private:
  using Reader = std::function<void(yaml::Node *)>;
  using MakeGlob = Expected<Glob> (*)(StringRef);

  void readTop(yaml::Node *Top) {
    readMap(Top,
            {{"base", [&](yaml::Node *N) { Result.Base = readText(N); }},
             {"remote", [&](yaml::Node *N) { Result.Remote = readText(N); }},
             {"global", patterns(Result.Global, Glob::forPaths)},
             {"ignore", patterns(Result.Ignore, Glob::forPaths)},
             {"always_run", patterns(Result.AlwaysRun, Glob::forNames)},
             {"depends", [&](yaml::Node *N) { readDepends(N); }},
             {"runners", [&](yaml::Node *N) { readRunners(N); }},
             {"composition_roots",
              patterns(Result.CompositionRoots, Glob::forNames)},
             {"ignore_symbols", patterns(Result.IgnoreSymbols, Glob::forNames)},
             {"line_numbers", [&](yaml::Node *N) { readLineNumbers(N); }},
             {"dead_code", [&](yaml::Node *N) { readDeadCode(N); }}});
  }

  void readDeadCode(yaml::Node *Map) {
    DeadCodeSettings &Into = Result.DeadCode;
    if (!isa_and_nonnull<yaml::NullNode>(Map))
      readMap(Map,
              {{"public_headers", patterns(Into.PublicHeaders, Glob::forPaths)},
               {"keep", patterns(Into.Keep, Glob::forNames)},
               {"exclude", patterns(Into.Exclude, Glob::forPaths)}});
  }

  void readDepends(yaml::Node *List) {
    readList(List, [&](yaml::Node *Item) {
      Dependency &Added = Result.Depends.emplace_back();
      unsigned Line = lineOf(Item);
      // `files: []` says that they use nothing; a forgotten list does not.
      bool HasList = false;
      readMap(Item, {{"tests", patterns(Added.Tests, Glob::forNames)},
                     {"files", [&](yaml::Node *Files) {
                        HasList = llvm::isa<yaml::SequenceNode>(Files);
                        patterns(Added.Files, Glob::forPaths)(Files);
                      }}});
      if (Added.Tests.empty() || (Added.Files.empty() && !HasList))
        fail(Line, "each item of `depends` needs both `tests` and `files`");
    });
  }

  void readRunners(yaml::Node *List) {
    readList(List, [&](yaml::Node *Item) {
      DeclaredRunner &Added = Result.Runners.emplace_back();
      unsigned Line = lineOf(Item);
      readMap(
          Item,
          {{"programs", patterns(Added.Programs, Glob::forPaths)},
           {"list", words(Added.List)},
           {"run", words(Added.Run)},
           {"function", [&](yaml::Node *N) { Added.Function = readText(N); }},
           {"skip_status", [&](yaml::Node *N) {
              if (!llvm::to_integer(readText(N), Added.SkipStatus, 10) ||
                  Added.SkipStatus == 0 || Added.SkipStatus > 255)
                fail(N, "`skip_status` is a number from 1 to 255");
            }}});
      auto HasName = [](StringRef Text) { return Text.contains(CaseName); };
      if (Added.Programs.empty() || Added.List.empty() || Added.Run.empty() ||
          Added.Function.empty())
        fail(Line, "each item of `runners` needs `programs`, `list`, `run` and "
                   "`function`");
      else if (llvm::none_of(Added.Run, HasName) || !HasName(Added.Function))
        fail(Line, "both `run` and `function` must hold " + CaseName);
    });
  }

  Reader words(Strings &Into) {
    return [this, &Into](yaml::Node *List) {
      readList(List, [&](yaml::Node *Item) { Into.push_back(readText(Item)); });
    };
  }

  void readLineNumbers(yaml::Node *N) {
    std::string Word = readText(N);
    if (Word == "ignore")
      Result.Lines = LineNumbers::Ignore;
    else if (Word == "strict")
      Result.Lines = LineNumbers::Strict;
    else if (Word != "assertions")
      fail(N, "`line_numbers` is `assertions`, `ignore` or `strict`, not `" +
                  Word + "`");
  }

  Reader patterns(Patterns &Into, MakeGlob Make) {
    return [this, &Into, Make](yaml::Node *List) {
      readList(List, [&](yaml::Node *Item) {
        std::string Written = readText(Item);
        if (Expected<Glob> Parsed = Make(Written))
          Into.push_back({std::move(*Parsed), lineOf(Item)});
        else
          fail(Item, "bad pattern `" + Written +
                         "`: " + toString(Parsed.takeError()));
      });
    };
  }

  void readMap(yaml::Node *N,
               const std::vector<std::pair<StringRef, Reader>> &Keys) {
    auto *Map = dyn_cast_or_null<yaml::MappingNode>(N);
    std::string Known = llvm::join(llvm::make_first_range(Keys), ", ");
    if (!Map)
      return fail(N, "expected `key: value` lines, with keys among " + Known);
    llvm::StringSet<> Seen;
    for (yaml::KeyValueNode &Pair : *Map) {
      std::string Name = readText(Pair.getKey());
      auto Found =
          llvm::find_if(Keys, [&](const auto &K) { return K.first == Name; });
      if (Found == Keys.end())
        return fail(Pair.getKey(),
                    "unknown key `" + Name + "`; the keys here are " + Known);
      if (!Seen.insert(Name).second)
        return fail(Pair.getKey(), "`" + Name + "` appears twice; merge them");
      Key = Name;
      KeyLine = lineOf(Pair.getKey());
      Found->second(Pair.getValue());
      if (!Message.empty())
        return;
    }
  }

  void readList(yaml::Node *N, const Reader &ReadItem) {
    // As when all its items are commented out.
    if (isa_and_nonnull<yaml::NullNode>(N))
      return;
    auto *List = dyn_cast_or_null<yaml::SequenceNode>(N);
    if (!List)
      return fail(N, "`" + Key + "` takes a list, such as [\"a\", \"b\"]");
    for (yaml::Node &Item : *List) {
      ReadItem(&Item);
      if (!Message.empty())
        return;
    }
  }

  std::string readText(yaml::Node *N) {
    auto *Scalar = dyn_cast_or_null<yaml::ScalarNode>(N);
    if (isa_and_nonnull<yaml::AliasNode>(N))
      fail(N, "put quotes around a pattern that starts with *");
    else if (N && !N->getRawTag().empty())
      fail(N, "a pattern cannot start with !");
    else if (!Scalar)
      fail(N, "expected a string" + (Key.empty() ? "" : " in `" + Key + "`"));
    if (!Scalar)
      return "";
    llvm::SmallString<64> Storage;
    StringRef Value = Scalar->getValue(Storage);
    // Left by a word processor or a web page, they would become part of it.
    for (StringRef Stray : {"\u201c", "\u201d", "\u2018", "\u2019"})
      if (Scalar->getRawValue().starts_with(Stray))
        fail(N, "use straight quotes, not curly ones");
    if (Value.contains("\u00a0"))
      fail(N, "replace the no-break space with a plain one");
    return Value.str();
  }

  unsigned lineOf(yaml::Node *N) const {
    // A node of these kinds is placed at the token after it.
    if (!N || llvm::isa<yaml::NullNode>(N))
      return KeyLine;
    // SourceMgr also works out the column, which takes as long as the line is.
    return llvm::upper_bound(LineStarts,
                             N->getSourceRange().Start.getPointer()) -
           LineStarts.begin();
  }

  void fail(yaml::Node *N, const Twine &What) { fail(lineOf(N), What); }
  void fail(unsigned Line, const Twine &What) {
    if (Message.empty())
      Message = (File + ":" + Twine(Line) + ": " + What + ".").str();
  }

  StringRef Text;
  StringRef File;
  std::vector<const char *> LineStarts;
  llvm::SourceMgr Sources;
  Settings Result;
  std::string Key;
  unsigned KeyLine = 1;
  std::string Message;
};

} // namespace

bool anyMatches(const Patterns &List, StringRef Subject) {
  return llvm::any_of(List, [&](const Glob &G) { return G.matches(Subject); });
}

Expected<Settings> parseSettings(StringRef Text, StringRef File) {
  if (Text.size() > MaxSettingsSize)
    return failure(File + " is larger than the limit of " +
                   Twine(MaxSettingsSize >> 20) + " MiB.");
  size_t Offset = 0;
  if (!llvm::json::isUTF8(Text, &Offset) ||
      (Offset = Text.find('\0')) != StringRef::npos)
    return failure(File + ":" + Twine(Text.take_front(Offset).count('\n') + 1) +
                   ": this is not UTF-8. Save the file as UTF-8.");
  Text.consume_front("\ufeff");
  // LLVM's parser reads one byte past the end.
  std::string Terminated = Text.str();
  return Parser(Terminated, File).run();
}

Expected<Settings> loadSettings(StringRef Path) {
  if (!statusOf(Path))
    return Settings();
  Expected<Buffer> File = isRegularFile(Path)
                              ? readFile(Path)
                              : failure("it is not a regular file");
  if (!File)
    return failure("cannot read " + Path + ": " + toString(File.takeError()) +
                   ".");
  return parseSettings((*File)->getBuffer(), Path);
}

} // namespace tia
