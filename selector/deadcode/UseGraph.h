// The declarations and symbols of all units, merged into one graph.
#ifndef TIA_SELECTOR_DEADCODE_USEGRAPH_H
#define TIA_SELECTOR_DEADCODE_USEGRAPH_H

#include "indexer/record/Declarations.h"
#include "selector/deadcode/Inventory.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Allocator.h"

namespace tia::dead {

/// An index into UseGraph::Vertices.
using VertexId = uint32_t;
constexpr VertexId NoVertex = UINT32_MAX;

enum class VertexKind : uint8_t {
  Entity,
  /// Generated code. It shows the calls that libraries' templates make.
  Symbol,
  /// An identifier whose meaning is not known.
  Word,
  /// The start-up code of a unit.
  StartUp,
  /// Text that belongs to no entity.
  Text
};

struct Vertex {
  VertexKind Kind = VertexKind::Entity;
  /// The symbol, the word or the file.
  StringRef Label;
  std::vector<VertexId> Needs;
  /// Entities that it needs only if their parent is live. A call of `x.size()`
  /// in a template cannot mean the method of a class that nothing uses.
  std::vector<VertexId> MayNeed;
};

/// An Entity of any number of units.
struct MergedEntity {
  /// Empty if no unit defines it.
  std::string Name;
  /// The vertex of its first word, if it has one.
  VertexId Word = NoVertex;
  VertexId Parent = NoVertex;
  EntityKind Kind = EntityKind::Function;
  Life Lives = Life::ByUse;
  bool IsPrivate = true;
  bool IsTemplate = false;
  /// Definitions first. File is an index into UseGraph::Files.
  std::vector<Extent> Extents;

  bool isDefined() const { return !Name.empty(); }
};

struct CodeFile {
  std::string Path;
  bool IsOwn = false;
  /// All of its text belongs to entities, in every unit.
  bool IsPlain = true;
  bool HasIncludes = false;
  /// What the units that scanned it saw. Empty if none did.
  std::vector<Hash> Words;
};

struct UnitVertices {
  VertexId StartUp = 0;
  VertexId Text = 0;
  bool IsInArchive = false;
  /// For each of Record::Symbols.
  std::vector<VertexId> Symbols;
  std::vector<Linkage> Links;
  /// Among Symbols.
  VertexId Main = NoVertex;
  std::vector<VertexId> Aliases;
};

struct UseGraph {
  /// The first ones are Entities, in the same order.
  std::vector<Vertex> Vertices;
  std::vector<MergedEntity> Entities;
  std::vector<CodeFile> Files;
  llvm::StringMap<uint32_t> FileIndices;
  llvm::MapVector<const Record *, UnitVertices> Units;
  llvm::StringMap<VertexId> Words;
  /// By the hash of the name, less its last bit.
  llvm::DenseMap<Hash, VertexId> GlobalSymbols{0};
  /// The symbols' labels. Each name is here once, but in many records.
  llvm::BumpPtrAllocator Names;

  VertexId add(VertexKind Kind, StringRef Label);
  bool isEntity(VertexId V) const { return V < Entities.size(); }
};

/// The result points into the records of Builds.
Expected<UseGraph> buildUseGraph(Inventory &Builds);

} // namespace tia::dead

#endif
