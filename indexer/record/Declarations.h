// What one unit declares and uses, as written in the source. This is the
// content of Record::Declarations: a version, then the fields of these structs
// in the order that Declarations.cpp lists.
#ifndef TIA_INDEXER_RECORD_DECLARATIONS_H
#define TIA_INDEXER_RECORD_DECLARATIONS_H

#include "indexer/record/Record.h"

namespace tia::dead {

constexpr uint32_t DeclarationsVersion = 1;

enum class EntityKind : uint8_t {
  Function,
  Method,
  Variable,
  Type,
  Last = Type
};

/// What makes an entity live, other than a use. A later one outranks an
/// earlier.
enum class Life : uint8_t {
  ByUse,
  /// It can be used without being named, as a destructor or an operator can.
  WithParent,
  /// Its initialiser or destructor runs in any program that links its unit.
  StartUp,
  /// A header of somebody else declares it, so their code may call it.
  Foreign,
  /// It has an attribute such as `used`.
  Attribute,
  /// It has TIA_KEEP.
  Marker,
  Last = Marker
};

/// What the compiler knows of an entity's uses in one unit.
enum class Usage : uint8_t {
  None,
  /// The project's text shows a use. A library may have another.
  InSight,
  /// Only somebody else's code uses it, as when `std::lock_guard` calls it.
  Hidden,
  Last = Hidden
};

/// One declaration of an entity.
struct Extent {
  /// An index into Record::Files.
  uint32_t File = 0;
  /// Of the name.
  uint32_t Line = 0;
  uint32_t FirstLine = 0;
  uint32_t LastLine = 0;
  bool IsDefinition = false;
};

struct Uses {
  /// Indices into Declarations::Entities, where the compiler knew the target.
  std::vector<uint32_t> Entities;
  /// Indices into Declarations::Words, for every other identifier.
  std::vector<uint32_t> Words;
};

/// Something that can be deleted by itself. A template is one entity.
struct Entity {
  /// For example "ns::parse(int)". Empty unless this unit defines it.
  std::string Name;
  /// The words that can mean it: its own, then any enumerators. An operator or
  /// a constructor has none.
  std::vector<uint32_t> Words;
  EntityKind Kind = EntityKind::Function;
  Life Lives = Life::ByUse;
  /// One more than the index of its class, or of the type that a free operator
  /// serves. 0 for none.
  uint32_t Parent = 0;
  bool IsPrivate = false;
  bool IsTemplate = false;
  Usage Referenced = Usage::None;
  std::vector<Extent> Extents;
  Uses Used;
};

struct ScannedFile {
  /// An index into Record::Files.
  uint32_t File = 0;
  /// See TextSummary.
  Hash Words = 0;
  /// It holds nothing but entities: no macro, conditional or other code.
  bool IsPlain = false;
  bool HasIncludes = false;
};

struct Declarations {
  Strings Words;
  std::vector<Entity> Entities;
  /// By text that belongs to no entity: macros and what they define, skipped
  /// branches, `static_assert`, template specialisations.
  Uses Loose;
  std::vector<ScannedFile> Files;
};

std::string encodeDeclarations(const Declarations &Found);

/// Every index in the result is in range, whatever the input.
Expected<Declarations> decodeDeclarations(const Record &Unit);

} // namespace tia::dead

#endif
