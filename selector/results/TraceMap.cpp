#include "selector/results/TraceMap.h"
#include "indexer/record/Fields.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

namespace json = llvm::json;

constexpr unsigned FunctionDigits = 6, SetDigits = 10, DigestDigits = 16;

FunctionId functionId(StringRef MangledName) {
  return hashOf(MangledName) >> (64 - 4 * FunctionDigits);
}

TestId TraceMap::keyOf(const Program &Owner, const TestCase &Test) {
  if (Owner.isScript())
    return {"<scripts>", Test.Name};
  return {Owner.Path.starts_with('/')
              ? llvm::sys::path::filename(Owner.Path).str()
              : Owner.Path,
          Test.Name};
}

const Trace *TraceMap::find(const Program &Owner, const TestCase &Test) const {
  auto Found = Tests.find(keyOf(Owner, Test));
  return Found == Tests.end() ? nullptr : &Found->second;
}

bool TraceMap::covers(const Program &Owner) const {
  TestId Start = keyOf(Owner, {});
  auto First = Tests.lower_bound(Start);
  return First != Tests.end() && First->first.Program == Start.Program;
}

namespace {

std::string hexDigits(uint64_t Number, unsigned Digits) {
  return llvm::utohexstr(Number, /*LowerCase=*/true, Digits);
}

std::string idOf(const FunctionSet &Set) {
  return hexDigits(combine(hashOf(Set.File), hashOf(toBytes(Set.Functions))) >>
                       (64 - 4 * SetDigits),
                   SetDigits);
}

std::string asUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

void writeSource(json::OStream &Out,
                 const std::map<std::string, const FunctionSet *> &Sets,
                 const std::map<FunctionId, std::string> &Names) {
  std::set<FunctionId> Used;
  for (const FunctionSet *Set : llvm::make_second_range(Sets))
    Used.insert(Set->Functions.begin(), Set->Functions.end());
  Out.attributeObject("functions", [&] {
    for (const auto &[Id, Name] : Names)
      if (Used.contains(Id))
        Out.attribute(hexDigits(Id, FunctionDigits), asUtf8(Name));
  });
  Out.attributeObject("sets", [&] {
    for (const auto &[Id, Set] : Sets)
      Out.attribute(Id, llvm::join(llvm::map_range(Set->Functions,
                                                   [](FunctionId Function) {
                                                     return hexDigits(
                                                         Function,
                                                         FunctionDigits);
                                                   }),
                                   " "));
  });
}

void writeTrace(json::OStream &Out, const Trace &Entry) {
  Strings Sets;
  for (const FunctionSet *Set : Entry.Entered)
    Sets.push_back(idOf(*Set));
  Out.attribute("digest", hexDigits(Entry.Digest, DigestDigits));
  Out.attribute("entered", llvm::join(Sets, " "));
  for (auto [Key, Paths] :
       {std::pair("files", &Entry.Files), std::pair("folders", &Entry.Folders),
        std::pair("programs", &Entry.Programs)})
    if (!Paths->empty())
      Out.attribute(Key, json::Array(*Paths));
}

/// Stops at the first surprise.
class MapReader {
public:
  Expected<TraceMap> run(const json::Object &Top) {
    eachMember(Top, "sources", [&](StringRef File, const json::Object &Source) {
      readSource(File, Source);
    });
    eachMember(Top, "tests", [&](StringRef Program, const json::Object &Tests) {
      for (const auto &[Name, Entry] : Tests)
        if (expect(Entry.getAsObject(), Name))
          readTrace(*Entry.getAsObject(),
                    Map.Tests[{Program.str(), Name.str()}]);
    });
    if (!Surprise.empty())
      return failure("`" + Surprise + "` is missing or malformed");
    return std::move(Map);
  }

private:
  bool expect(bool Holds, StringRef Key) {
    if (!Holds && Surprise.empty())
      Surprise = Key.empty() ? "\"\"" : Key;
    return Holds;
  }

  void
  eachMember(const json::Object &Parent, StringRef Key,
             llvm::function_ref<void(StringRef, const json::Object &)> Read) {
    if (const json::Object *All = Parent.getObject(Key); expect(All, Key))
      for (const auto &[Name, Member] : *All)
        if (expect(Member.getAsObject(), Name))
          Read(Name, *Member.getAsObject());
  }

  void readSource(StringRef File, const json::Object &Source) {
    const json::Object *Names = Source.getObject("functions"),
                       *Own = Source.getObject("sets");
    if (!expect(Names && Own, File))
      return;
    FunctionId Function = 0;
    for (const auto &[Id, Name] : *Names)
      if (expect(llvm::to_integer(Id, Function, 16) && Name.getAsString(), Id))
        Map.Names[File.str()][Function] = *Name.getAsString();
    for (const auto &[Id, Members] : *Own) {
      FunctionSet Set{File.str()};
      for (StringRef Word :
           llvm::split(Members.getAsString().value_or(""), ' '))
        if (expect(llvm::to_integer(Word, Function, 16), Id))
          Set.Functions.push_back(Function);
      Sets[Id] = &*Map.Sets.insert(std::move(Set)).first;
    }
  }

  void readTrace(const json::Object &Entry, Trace &Out) {
    expect(llvm::to_integer(Entry.getString("digest").value_or(""), Out.Digest,
                            16),
           "digest");
    expect(Entry.getString("entered").has_value(), "entered");
    // A merge can drop a set that the other side still uses. The digest shows
    // it.
    for (StringRef Id :
         llvm::split(Entry.getString("entered").value_or(""), ' '))
      if (const FunctionSet *Set = Sets.lookup(Id))
        Out.Entered.push_back(Set);
    for (auto [Key, Paths] :
         {std::pair("files", &Out.Files), std::pair("folders", &Out.Folders),
          std::pair("programs", &Out.Programs)})
      if (json::Path::Root Unused; Entry.get(Key))
        expect(json::fromJSON(*Entry.get(Key), *Paths, Unused), Key);
  }

  TraceMap Map;
  llvm::StringMap<const FunctionSet *> Sets;
  std::string Surprise;
};

} // namespace

std::string encodeTraceMap(const TraceMap &Map) {
  std::map<std::string, std::map<std::string, const FunctionSet *>> Sources;
  std::map<std::string, std::map<std::string, const Trace *>> Programs;
  for (const auto &[Test, Entry] : Map.Tests) {
    Programs[asUtf8(Test.Program)][asUtf8(Test.Name)] = &Entry;
    for (const FunctionSet *Set : Entry.Entered)
      Sources[Set->File][idOf(*Set)] = Set;
  }
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  json::OStream Out(Stream, /*IndentSize=*/1);
  auto Each = [&](const auto &Members, auto Write) {
    for (const auto &Member : Members)
      Out.attributeObject(asUtf8(Member.first),
                          [&] { Write(Member.first, Member.second); });
  };
  Out.object([&] {
    Out.attribute("schema", TraceMapVersion);
    Out.attribute("hash_version", CurrentHashVersion);
    Out.attributeObject("sources", [&] {
      Each(Sources, [&](const std::string &File, const auto &Sets) {
        static const std::map<FunctionId, std::string> NoNames;
        auto Names = Map.Names.find(File);
        writeSource(Out, Sets,
                    Names == Map.Names.end() ? NoNames : Names->second);
      });
    });
    Out.attributeObject("tests", [&] {
      Each(Programs, [&](StringRef, const auto &Tests) {
        Each(Tests,
             [&](StringRef, const Trace *Entry) { writeTrace(Out, *Entry); });
      });
    });
  });
  return Text + "\n";
}

Expected<TraceMap> decodeTraceMap(StringRef Text) {
  size_t Number = 0;
  for (StringRef Line : llvm::split(Text, '\n'))
    if (++Number; startsWithAny(Line, {"<<<<<<<", "=======", ">>>>>>>"}))
      return failure(
          "line " + Twine(Number) +
          " marks a merge conflict. Take either side of the "
          "file whole, as with `git checkout --ours`, and run `tia trace`");
  Expected<json::Value> Value = parseJson(Text);
  const json::Object *Top = Value ? Value->getAsObject() : nullptr;
  auto Damaged = [](const Twine &What) {
    return failure(What + ". Restore it, or delete it and run `tia trace`");
  };
  if (!Value)
    return Damaged(toString(Value.takeError()));
  int64_t Schema = Top ? Top->getInteger("schema").value_or(0) : 0;
  if (Schema < 1)
    return Damaged("it is not a trace map");
  TraceMap Unusable;
  if (Schema > TraceMapVersion) {
    Unusable.IsNewer = true;
    Unusable.Problem = ("it has format " + Twine(Schema) +
                        ", and this tia reads up to format " +
                        Twine(TraceMapVersion) + ". Upgrade tia")
                           .str();
    return Unusable;
  }
  Expected<TraceMap> Map = MapReader().run(*Top);
  if (!Map)
    return Damaged(toString(Map.takeError()));
  Map->HashVersion = Top->getInteger("hash_version").value_or(0);
  if (isUsableHashVersion(Map->HashVersion))
    return Map;
  Unusable.Problem =
      "it has another hash version than this tia. Run `tia trace`";
  return Unusable;
}

Expected<TraceMap> loadTraceMap(StringRef Path) {
  if (!statusOf(Path))
    return TraceMap();
  Expected<Buffer> File = isRegularFile(Path)
                              ? readFile(Path)
                              : failure("it is not a regular file");
  Expected<TraceMap> Map =
      File ? decodeTraceMap((*File)->getBuffer()) : File.takeError();
  std::string Start = ("the trace map " + Path + " cannot be used: ").str();
  if (!Map)
    return failure(Start + toString(Map.takeError()) + ".");
  if (!Map->Problem.empty())
    Map->Problem = Start + Map->Problem + ".";
  return Map;
}

} // namespace tia
