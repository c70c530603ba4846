#include "selector/deadcode/Roots.h"
#include "indexer/record/Words.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"

namespace tia::dead {
namespace {

class RootSearch {
public:
  RootSearch(UseGraph &G, Inventory &Builds, const PathFilter &Filter)
      : G(G), Builds(Builds), Filter(Filter) {}

  Roots run() {
    Result.Notes = Builds.Notes;
    for (const Artifact &Built : Builds.Artifacts)
      addArtifact(Built);
    addPublicHeaders();
    for (VertexId Id = 0; Id < G.Entities.size(); ++Id)
      addEntity(Id);
    for (const auto &[Unit, Own] : G.Units)
      addUnit(*Unit, Own);
    addUnrecordedText();
    warnOfUnmatched();
    return std::move(Result);
  }

private:
  void add(VertexId Target, Reach Level, const Twine &Reason,
           bool WaitsForParent = false) {
    Result.All.push_back({Target, Level, WaitsForParent,
                          Result.Reasons->insert(Reason.str()).first->first()});
  }

  void addSymbol(StringRef Name, Reach Level, const Twine &Reason) {
    addSymbol(hashOf(Name), Level, Reason);
  }

  void addSymbol(Hash Name, Reach Level, const Twine &Reason) {
    if (auto Known = G.GlobalSymbols.find(Name >> 1);
        Known != G.GlobalSymbols.end())
      add(Known->second, Level, Reason);
  }

  std::string show(StringRef Path) const { return Builds.Paths.display(Path); }

  void addArtifact(const Artifact &Built) {
    const Binary &File = *Built.Content;
    Reach Level = Built.Role == Purpose::Product ? Reach::Product
                  : Built.Role == Purpose::Test  ? Reach::Tests
                                                 : Reach::Kept;
    // A definition of ours may replace one of theirs, as `malloc` does.
    for (const ForeignObject &Object : File.Foreign) {
      for (const std::string &Name : Object.Imports)
        addSymbol(Name, Level, "imported by " + show(Object.Name));
      for (const std::string &Name : Object.Defines)
        addSymbol(Name, Level, "also defined by " + show(Object.Name));
    }
    if (Built.Role == Purpose::Part)
      return;

    for (const auto &Unit : File.Units) {
      const UnitVertices &Own = G.Units[Unit.get()];
      for (auto [Link, Id] : llvm::zip(Own.Links, Own.Symbols))
        if (Id == Own.Main)
          add(Id, Level, "the main function of " + Built.Name);
        else if (!File.Unexplained.empty() && Link != Linkage::Local &&
                 Link != Linkage::Undefined)
          add(Id, Level, "visible to unknown code in " + Built.Name);
      add(Own.StartUp, Level, "linked into " + Built.Name);
      // A vendored library is nobody's reason to build the project.
      Result.HasProduct |=
          Level == Reach::Product &&
          llvm::any_of(Unit->Files, [&](const SourceFile &Source) {
            return G.Files[G.FileIndices.lookup(Source.Path)].IsOwn;
          });
    }
    for (Hash Name : File.Exports)
      addSymbol(Name, Level, "exported by " + Built.Name);
    // A program without the C library defines these itself.
    addSymbol("_start", Level, "the entry point of " + Built.Name);
    for (const std::string &Name : Built.EntrySymbols)
      addSymbol(Name, Level, "the entry point of " + Built.Name);
    for (StringRef Name : {"_init", "_fini", "memcpy", "memmove", "memset",
                           "memcmp", "bcmp", "__stack_chk_guard"})
      addSymbol(Name, Level, "used by the toolchain in " + Built.Name);
    auto AddLinkRoot = [&](StringRef Name) {
      addSymbol(Name, Level, "named by the link options of " + Built.Name);
    };
    llvm::for_each(File.Linked.Roots, AddLinkRoot);
    // As in `--undefined=name` and `-uname`.
    for (StringRef Option : File.Linked.Options) {
      Option.consume_front("-Wl,");
      Option.consume_front("-u");
      scanWords(Option, [&](StringRef Name, WordPlace) { AddLinkRoot(Name); });
    }
    if (!File.Unexplained.empty())
      Result.Notes.push_back(
          Built.Name + " holds code that tia cannot see, such as " +
          File.Unexplained +
          ", so all its global symbols count as used. Compile that code with "
          "the plugin.");
  }

  /// Users of a shared library also call the inline functions beside its
  /// exports, and those are in no symbol table.
  void assumeHeadersOfExports(std::vector<bool> &IsPublic) {
    for (const Artifact &Built : Builds.Artifacts) {
      if (Built.Content->Kind != BinaryKind::SharedLibrary)
        continue;
      for (Hash Name : Built.Content->Exports) {
        auto Known = G.GlobalSymbols.find(Name >> 1);
        if (Known == G.GlobalSymbols.end())
          continue;
        for (VertexId Id : G.Vertices[Known->second].Needs)
          if (G.isEntity(Id))
            for (const Extent &Place : G.Entities[Id].Extents)
              if (!Place.IsDefinition &&
                  !isSourceFile(G.Files[Place.File].Path))
                IsPublic[Place.File] = true;
      }
    }
  }

  void addPublicHeaders() {
    std::vector<bool> IsPublic;
    bool IsLibrary = false;
    for (const CodeFile &File : G.Files) {
      IsPublic.push_back(Builds.isPublicHeader(File.Path));
      IsLibrary |= IsPublic.back() && File.IsOwn;
    }
    if (!IsLibrary)
      assumeHeadersOfExports(IsPublic);
    Result.HasProduct |= IsLibrary;

    for (auto [Id, E] : llvm::enumerate(G.Entities))
      for (const Extent &Place : E.Extents) {
        // `class Impl;` lets nobody use Impl.
        if (!IsPublic[Place.File] || E.IsPrivate ||
            (E.Kind == EntityKind::Type && !Place.IsDefinition))
          continue;
        bool GoesByName =
            !E.isDefined() && E.Parent == NoVertex && E.Word != NoVertex;
        add(GoesByName ? E.Word : static_cast<VertexId>(Id), Reach::Product,
            "declared in the public header " + show(G.Files[Place.File].Path),
            /*WaitsForParent=*/true);
      }
    if (!IsLibrary)
      return;
    for (const Artifact &Built : Builds.Artifacts)
      if (Built.Role == Purpose::Part && !looksLikeTest(Built.Content->Path))
        for (const auto &Unit : Built.Content->Units)
          add(G.Units[Unit.get()].StartUp, Reach::Product,
              "part of the library " + Built.Name);
  }

  /// Why the user keeps it or a class around it. Empty if they do not.
  std::string requestFor(VertexId Id) {
    for (size_t Depth = 0; Id != NoVertex && Depth < G.Entities.size();
         Id = G.Entities[Id].Parent, ++Depth) {
      const MergedEntity &E = G.Entities[Id];
      std::string Reason = E.Lives == Life::Marker ? "marked TIA_KEEP" : "";
      for (const Pattern &Keep : Builds.Config.Keep)
        if (E.isDefined() &&
            (Keep.matches(E.Name) || Keep.matches(withoutParameters(E.Name)))) {
          Matched.insert(&Keep);
          Reason = ("kept by " + SettingsFile + ":" + Twine(Keep.Line)).str();
        }
      if (!Reason.empty())
        return Reason;
    }
    return "";
  }

  void addEntity(VertexId Id) {
    const MergedEntity &E = G.Entities[Id];
    if (std::string Reason = requestFor(Id); !Reason.empty()) {
      add(E.isDefined() || E.Parent != NoVertex || E.Word == NoVertex ? Id
                                                                      : E.Word,
          Reach::Product, Reason);
      Result.HasProduct = true;
    }
    if (E.Lives == Life::Attribute)
      add(Id, Reach::Product, "has an attribute such as `used`");
    else if (E.Lives == Life::Foreign)
      add(Id, Reach::Product, "declared by the system or a library");

    StringRef File = G.Files[E.Extents.front().File].Path;
    if (!E.isDefined()) {
      if (E.Parent == NoVertex)
        add(Id, Reach::Kept, "a declaration without a definition");
    } else if (llvm::any_of(E.Extents, [&](const Extent &Place) {
                 return !G.Files[Place.File].IsOwn;
               })) {
      add(Id, Reach::Kept, "generated or vendored code");
    } else if (!Filter.allows(File)) {
      add(Id, Reach::Kept, "in a file that the report leaves out");
    } else if (withoutParameters(E.Name) == "main") {
      add(Id, Reach::Kept, "the main function of a program that is not built");
    }
  }

  void addUnit(const Record &Unit, const UnitVertices &Own) {
    for (const Registration &Test : Unit.Registrations)
      add(Own.Symbols[Test.Symbol], Reach::Tests,
          "the test " + Test.Suite +
              (Test.Suite.empty() || Test.Name.empty() ? "" : ".") + Test.Name);
    add(Own.Text, Reach::Kept, "compiled, though no program links it");
    // The attribute names its target in a string. The compiler's own aliases
    // are for constructors and destructors.
    for (VertexId Id : Own.Aliases)
      if (!G.Vertices[Id].Label.starts_with("_ZN"))
        add(Id, Reach::Product, "an alias");
  }

  /// Adds a root that needs every word of the file.
  void addText(StringRef Path, StringRef Text, Reach Level, StringRef Reason) {
    VertexId File = G.add(VertexKind::Text, Path);
    scanWords(Text, [&](StringRef Word, WordPlace) {
      if (auto Known = G.Words.find(Word); Known != G.Words.end())
        G.Vertices[File].Needs.push_back(Known->second);
    });
    add(File, Level, Reason);
  }

  void addUnrecordedText() {
    for (const std::string &Path : Builds.Sources) {
      std::string Text = readText(Builds.Paths.absolute(Path));
      auto Known = G.FileIndices.find(Path);
      if (Known == G.FileIndices.end() ||
          G.Files[Known->second].Words.empty()) {
        // Such as the port for another system, or a target that is off.
        if (Builds.IsWholeBuild || Builds.isPublicHeader(Path))
          addText(Path, Text,
                  looksLikeTest(Path) ? Reach::Kept : Reach::Product,
                  "a file that the plugin has not seen");
        continue;
      }
      // An edit inside a disabled `assert` or a skipped branch does not change
      // what a compiler cache hashes, so the record can be older than the text.
      Hash Now = scanWords(Text, [](StringRef, WordPlace) {}).Words;
      if (llvm::is_contained(G.Files[Known->second].Words, Now))
        continue;
      addText(Path, Text, Reach::Product,
              "a file that is newer than its record");
      Result.Notes.push_back(
          show(Path) +
          " differs from its record, as after a compiler cache hit, so every "
          "name in it counts as used. Compile it again without the cache.");
    }
  }

  void warnOfUnmatched() {
    auto Warn = [&](const Pattern &P, StringRef Thing) {
      Result.Notes.push_back((SettingsFile + ":" + Twine(P.Line) +
                              ": warning: `" + P.text() + "` matches no " +
                              Thing + ".")
                                 .str());
    };
    auto MatchesFile = [&](const Glob &Files) {
      return llvm::any_of(
                 Builds.Sources,
                 [&](StringRef Path) { return Files.matches(Path); }) ||
             llvm::any_of(G.FileIndices.keys(),
                          [&](StringRef Path) { return Files.matches(Path); });
    };
    for (const Pattern &P : Builds.Config.Keep)
      if (!Matched.contains(&P))
        Warn(P, "definition");
    for (const Patterns *List :
         {&Builds.Config.PublicHeaders, &Builds.Config.Exclude})
      for (const Pattern &P : *List)
        if (!MatchesFile(P))
          Warn(P, "file");
    for (const Glob &Files : Filter.Only)
      if (!MatchesFile(Files))
        Result.Notes.push_back("warning: --only " + Files.text() +
                               " matches no file. Paths start at the root.");
  }

  UseGraph &G;
  Inventory &Builds;
  const PathFilter &Filter;
  Roots Result;
  llvm::DenseSet<const Pattern *> Matched;
};

} // namespace

bool PathFilter::allows(StringRef Path) const {
  auto Matches = [&](const Glob &Files) { return Files.matches(Path); };
  return (Only.empty() || llvm::any_of(Only, Matches)) &&
         llvm::none_of(Exclude, Matches);
}

StringRef withoutParameters(StringRef Name) {
  constexpr llvm::StringLiteral Call = "operator()";
  size_t At = Name.find(Call);
  return Name.take_front(At == StringRef::npos ? Name.find('(')
                                               : At + Call.size());
}

Roots findRoots(UseGraph &G, Inventory &Builds, const PathFilter &Filter) {
  return RootSearch(G, Builds, Filter).run();
}

} // namespace tia::dead
