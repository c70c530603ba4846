// What the reports say, whatever their format.
#ifndef TIA_SELECTOR_DEADCODE_FINDINGS_H
#define TIA_SELECTOR_DEADCODE_FINDINGS_H

#include "selector/deadcode/Analysis.h"
#include <set>

namespace tia::dead {

enum class Standing : uint8_t { Dead, TestOnly };

struct Passage {
  /// Relative to the root.
  std::string File;
  /// Of the name.
  uint32_t Line = 0;
  uint32_t FirstLine = 0;
  uint32_t LastLine = 0;
};

struct Finding {
  std::string Name;
  EntityKind Kind = EntityKind::Function;
  Standing Status = Standing::Dead;
  /// The definition, then all else that must be deleted with it.
  std::vector<Passage> Passages;
  uint32_t Lines = 0;
  /// Those of Lines that count for no other finding, so that sums are true.
  uint32_t OwnLines = 0;
  bool IsKnown = false;
  /// It is written inside a class whose finding says the same.
  bool IsNested = false;
  /// Its file holds nothing but dead code that is not known.
  bool IsInDeadFile = false;
  VertexId Id = NoVertex;

  const Passage &definition() const { return Passages.front(); }
};

/// Findings that use each other, in the order of their files and lines.
using Group = std::vector<Finding>;

struct Report {
  /// The dead ones first, then the largest first.
  std::vector<Group> Groups;
  Strings Notes;
};

/// Lines of the known-findings file.
using KnownSet = std::set<std::string>;

constexpr llvm::StringLiteral NoRootNote =
    "the build has no root, so nothing is reported: it has no program but "
    "tests, no shared library and no public header. Install the library's "
    "headers, or name them under dead_code.public_headers in .tia.yaml.";

Report collectFindings(const Analysis &Done, const KnownSet &Known);

StringRef nameOf(Standing Status);
StringRef nameOf(EntityKind Kind);

} // namespace tia::dead

#endif
