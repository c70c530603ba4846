// Two units hold the same entity if they share one of its declarations, as a
// caller and a definition share a header. Where they share none, the use goes
// by name.
#include "selector/deadcode/UseGraph.h"
#include "selector/deadcode/LibraryUses.h"
#include "selector/deadcode/SymbolPlaces.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"
#include <unordered_map>

namespace tia::dead {
namespace {

void dropRepeats(std::vector<VertexId> &List) {
  llvm::sort(List);
  List.erase(std::unique(List.begin(), List.end()), List.end());
}

/// Every unit that includes a header brings its edges again.
void addEdge(std::vector<VertexId> &List, VertexId To) {
  if (List.size() >= 16 && List.size() == List.capacity()) {
    dropRepeats(List);
    List.reserve(2 * List.size());
  }
  List.push_back(To);
}

class GraphMerger {
public:
  explicit GraphMerger(Inventory &Builds)
      : Builds(Builds), Libraries(Builds.Paths) {}

  Expected<UseGraph> run() {
    for (const Artifact &Built : Builds.Artifacts)
      for (const auto &Unit : Built.Content->Units) {
        auto [Known, IsNew] = G.Units.insert({Unit.get(), {}});
        Known->second.IsInArchive |= Built.Role == Purpose::Part;
        if (!IsNew)
          continue;
        Expected<Declarations> Found = decodeDeclarations(*Unit);
        if (!Found)
          return failure("the record of " + Unit->mainFile() + " in " +
                         Built.Name +
                         " cannot be used: " + toString(Found.takeError()) +
                         ". Rebuild from scratch with this tia's plugin.");
        identify(*Unit, *Found);
      }
    Same.compress();
    G.Entities.resize(Same.getNumClasses());
    // Room that stays unused costs nothing, unlike each move to a larger array.
    size_t Room = 2 * size_t{Same.getNumClasses()};
    for (const Record *Unit : llvm::make_first_range(G.Units))
      Room += Unit->Symbols.size() / 2;
    G.Vertices.reserve(Room);
    G.Vertices.resize(Same.getNumClasses());

    // Decoding twice keeps one unit in memory, and not all of them.
    for (auto &[Unit, Own] : G.Units)
      addDeclarations(*Unit, llvm::cantFail(decodeDeclarations(*Unit)), Own);
    linkUndefined();
    SymbolPlaces Places(G);
    for (auto &[Unit, Own] : G.Units)
      addSymbols(*Unit, Places, Own);
    for (Vertex &V : G.Vertices) {
      dropRepeats(V.Needs);
      dropRepeats(V.MayNeed);
    }
    return std::move(G);
  }

private:
  std::vector<uint32_t> filesOf(const Record &Unit) {
    std::vector<uint32_t> Indices;
    for (const SourceFile &File : Unit.Files) {
      auto [Known, IsNew] =
          G.FileIndices.try_emplace(File.Path, G.Files.size());
      if (IsNew)
        G.Files.push_back({File.Path, Builds.Owners.isOwn(File.Path)});
      Indices.push_back(Known->second);
    }
    return Indices;
  }

  /// By line and not by offset: after an edit to a comment, a compiler cache
  /// can deliver records of the old text beside those of the new.
  unsigned keyOf(const Declarations &Found, const Entity &E, uint32_t File,
                 uint32_t Line) {
    auto WordOf = [&](const Entity &Named) {
      return Named.Words.empty() ? 0 : hashOf(Found.Words[Named.Words[0]]);
    };
    Hash Key = combine(uint64_t{File} << 32 | Line,
                       WordOf(E) + static_cast<Hash>(E.Kind));
    if (E.Parent)
      Key = combine(Key, WordOf(Found.Entities[E.Parent - 1]));
    return Keys.try_emplace(Key, Keys.size()).first->second;
  }

  void identify(const Record &Unit, const Declarations &Found) {
    std::vector<uint32_t> Files = filesOf(Unit);
    for (const Entity &E : Found.Entities) {
      std::optional<unsigned> First;
      for (const Extent &Place : E.Extents) {
        unsigned Key = keyOf(Found, E, Files[Place.File], Place.Line);
        Same.grow(Key + 1);
        First = Same.join(First.value_or(Key), Key);
      }
    }
  }

  VertexId wordVertex(StringRef Word) {
    auto [Known, IsNew] = G.Words.try_emplace(Word);
    if (IsNew)
      Known->second = G.add(VertexKind::Word, Known->first());
    return Known->second;
  }

  void need(VertexId From, VertexId To) { addEdge(G.Vertices[From].Needs, To); }
  void mayNeed(VertexId From, VertexId To) {
    addEdge(G.Vertices[From].MayNeed, To);
  }

  void addDeclarations(const Record &Unit, const Declarations &Found,
                       UnitVertices &Own) {
    std::vector<uint32_t> Files = filesOf(Unit);
    for (const ScannedFile &Scanned : Found.Files) {
      CodeFile &File = G.Files[Files[Scanned.File]];
      File.IsPlain &= Scanned.IsPlain;
      File.HasIncludes |= Scanned.HasIncludes;
      if (!llvm::is_contained(File.Words, Scanned.Words))
        File.Words.push_back(Scanned.Words);
    }
    Own.StartUp = G.add(VertexKind::StartUp, Unit.mainFile());
    Own.Text = G.add(VertexKind::Text, Unit.mainFile());
    need(Own.StartUp, Own.Text);

    std::vector<VertexId> Ids, Words;
    for (const std::string &Word : Found.Words)
      Words.push_back(wordVertex(Word));
    std::vector<std::vector<VertexId>> DeclaredHere(Words.size());
    for (const Entity &E : Found.Entities) {
      const Extent &First = E.Extents.front();
      VertexId Id = Same[keyOf(Found, E, Files[First.File], First.Line)];
      merge(E, Id, E.Parent ? Ids[E.Parent - 1] : NoVertex, Files, Own);
      Ids.push_back(Id);
      if (!E.Words.empty())
        G.Entities[Id].Word = Words[E.Words.front()];
      for (uint32_t Word : E.Words) {
        mayNeed(Words[Word], Id);
        DeclaredHere[Word].push_back(Id);
      }
    }

    // A vendored library has thousands of words, and can mean by them only what
    // its own units see.
    auto AddUses = [&](VertexId User, const Uses &Used, StringRef File) {
      bool IsVendored = isVendored(File);
      for (uint32_t Target : Used.Entities)
        need(User, Ids[Target]);
      for (uint32_t Word : Used.Words)
        if (!IsVendored)
          need(User, Words[Word]);
        else
          for (VertexId Target : DeclaredHere[Word])
            mayNeed(User, Target);
    };
    AddUses(Own.Text, Found.Loose, Unit.mainFile());
    for (uint32_t Target : Libraries.find(Unit, Found))
      mayNeed(Own.Text, Ids[Target]);
    for (auto [E, Id] : llvm::zip(Found.Entities, Ids))
      AddUses(Id, E.Used, Unit.Files[E.Extents.back().File].Path);
  }

  bool isVendored(StringRef File) {
    auto [Known, IsNew] = Vendored.try_emplace(File);
    if (IsNew)
      Known->second = Builds.Owners.isVendored(File);
    return Known->second;
  }

  void merge(const Entity &E, VertexId Id, VertexId Parent,
             ArrayRef<uint32_t> Files, const UnitVertices &Own) {
    MergedEntity &Merged = G.Entities[Id];
    if (!Merged.isDefined())
      Merged.Name = E.Name;
    Merged.Kind = E.Kind;
    Merged.Lives = std::max(Merged.Lives, E.Lives);
    Merged.IsPrivate &= E.IsPrivate;
    Merged.IsTemplate |= E.IsTemplate;
    for (Extent Place : E.Extents) {
      Place.File = Files[Place.File];
      // Whoever needs this definition links its unit.
      if (Own.IsInArchive && Place.IsDefinition &&
          isSourceFile(G.Files[Place.File].Path))
        need(Id, Own.StartUp);
      auto Known = llvm::find_if(Merged.Extents, [&](const Extent &Other) {
        return Other.File == Place.File && Other.Line == Place.Line;
      });
      if (Known != Merged.Extents.end())
        Known->IsDefinition |= Place.IsDefinition;
      else
        Merged.Extents.push_back(Place);
    }
    if (Parent != NoVertex) {
      Merged.Parent = Parent;
      need(Id, Parent);
      if (E.Lives == Life::WithParent)
        need(Parent, Id);
    }
    if (E.Lives == Life::StartUp)
      need(Own.StartUp, Id);
  }

  void linkUndefined() {
    for (auto [Id, E] : llvm::enumerate(G.Entities)) {
      llvm::sort(E.Extents, [&](const Extent &A, const Extent &B) {
        return std::tie(B.IsDefinition, G.Files[A.File].Path, A.Line) <
               std::tie(A.IsDefinition, G.Files[B.File].Path, B.Line);
      });
      // Such as a pure virtual method: it stays as long as its class does.
      if (!E.isDefined() && E.Parent != NoVertex)
        need(E.Parent, Id);
    }
    for (Vertex &User : G.Vertices)
      for (size_t I = 0, Count = User.Needs.size(); I < Count; ++I)
        if (VertexId Target = User.Needs[I]; G.isEntity(Target))
          if (const MergedEntity &E = G.Entities[Target];
              !E.isDefined() && E.Parent == NoVertex && E.Word != NoVertex)
            User.Needs.push_back(E.Word);
  }

  VertexId symbolVertex(const Symbol &S) {
    auto Add = [&] {
      return G.add(VertexKind::Symbol, StringRef(S.Name).copy(G.Names));
    };
    if (S.Link == Linkage::Local || S.Name == "main")
      return Add();
    auto [Known, IsNew] = G.GlobalSymbols.try_emplace(hashOf(S.Name) >> 1);
    if (IsNew)
      Known->second = Add();
    return Known->second;
  }

  void addSymbols(const Record &Unit, SymbolPlaces &Places, UnitVertices &Own) {
    std::vector<uint32_t> Files = filesOf(Unit);
    std::vector<Symbol> Symbols = Unit.Symbols.decode();
    for (const Symbol &S : Symbols) {
      VertexId Id = Own.Symbols.emplace_back(symbolVertex(S));
      Own.Links.push_back(S.Link);
      if (S.Name == "main")
        Own.Main = Id;
      if (S.Kind == SymbolKind::Alias)
        Own.Aliases.push_back(Id);
    }
    for (auto [S, Id] : llvm::zip(Symbols, Own.Symbols)) {
      for (SymbolIndex Target : S.Edges)
        need(Id, Own.Symbols[Target]);
      if (S.Kind == SymbolKind::Assembly || !S.Section.empty())
        need(Own.StartUp, Id);
      if (S.Line == 0)
        continue;
      SymbolPlaces::Match Source = Places.find(S.Name, Files[S.File], S.Line);
      for (VertexId Owner : Source.Entities) {
        need(Id, Owner);
        // An instance is needed by its callers, not by its template.
        const MergedEntity &E = G.Entities[Owner];
        if (Source.IsExact && E.Kind != EntityKind::Type && !E.IsTemplate)
          need(Owner, Id);
      }
    }
    for (const Initializer &Start : Unit.Initializers) {
      need(Own.StartUp, Own.Symbols[Start.Symbol]);
      needTemplateArguments(Own.StartUp, Symbols[Start.Symbol].Name);
    }
  }

  /// Nothing need name `struct Png : Registered<Png> {}` for it to have an
  /// effect, but the mangled name of the initialiser does.
  void needTemplateArguments(VertexId User, StringRef Initializer) {
    StringRef Rest = Initializer.split(":_Z").second;
    for (bool InArguments = false; !Rest.empty();) {
      size_t Size = 0;
      if (!llvm::isDigit(Rest.front()) || Rest.consumeInteger(10, Size)) {
        InArguments |= Rest.front() == 'I';
        Rest = Rest.drop_front();
        continue;
      }
      if (auto Word = G.Words.find(Rest.take_front(Size));
          InArguments && Word != G.Words.end())
        need(User, Word->second);
      Rest = Rest.substr(Size);
    }
  }

  Inventory &Builds;
  LibraryUses Libraries;
  UseGraph G;
  std::unordered_map<Hash, unsigned> Keys;
  llvm::IntEqClasses Same;
  llvm::StringMap<bool> Vendored;
};

} // namespace

VertexId UseGraph::add(VertexKind Kind, StringRef Label) {
  Vertices.push_back({Kind, Label});
  return Vertices.size() - 1;
}

Expected<UseGraph> buildUseGraph(Inventory &Builds) {
  return GraphMerger(Builds).run();
}

} // namespace tia::dead
