#include "selector/select/AssertionLines.h"

namespace tia {

static bool matchesPlaces(const Entry &Judged) {
  for (StringRef Key : {"PASS_REGULAR_EXPRESSION", "FAIL_REGULAR_EXPRESSION",
                        "SKIP_REGULAR_EXPRESSION"})
    for (StringRef Pattern : Judged.property(Key))
      if (Pattern.find_first_of(":0123456789") != StringRef::npos)
        return true;
  return false;
}

Walk::Mask judgedByMessages(const Program &Subject, ArrayRef<size_t> Tests,
                            const Program *Judged) {
  Walk::Mask Found = 0;
  if (!Judged || llvm::none_of(Judged->Entries, matchesPlaces))
    return Found;
  for (auto [Bit, Position] : llvm::enumerate(Tests)) {
    auto Own = std::ranges::find(Judged->Tests, Subject.Tests[Position].Name,
                                 &TestCase::Name);
    if (Own != Judged->Tests.end() &&
        llvm::any_of(Own->Entries, [&](uint32_t Index) {
          return matchesPlaces(Judged->Entries[Index]);
        }))
      Found |= Walk::bit(Bit);
  }
  return Found;
}

std::vector<Leaf> assertionLeaves(const ProgramGraph &Code,
                                  const Walk::Marks &Reached,
                                  Walk::Mask Readers) {
  if (!Readers && llvm::all_of(Code.Pieces, [](const auto &In) {
        return In.Content->MessageReaders.empty();
      }))
    return {};
  std::vector<Walk::Mask> Reaching(Code.size());
  for (auto [Id, Tests] : Reached)
    Reaching[Id] = Tests;
  for (const ProgramGraph::Piece &In : Code.Pieces)
    for (NodeId Own : In.Content->MessageReaders)
      Readers |= Reaching[In.Ids[Own]];

  // Equal copies of an inline function count once.
  std::map<Digest, Leaf> Distinct;
  for (const ProgramGraph::Piece &In : Code.Pieces)
    for (auto [Own, Lines] : In.Content->AssertionLines) {
      NodeId Id = In.Ids[Own];
      const Node &N = Code[Id];
      if (!(Reaching[Id] & Readers) || N.IsIgnored)
        continue;
      Leaf Added = makeLeaf(LeafKind::AssertionLines, "",
                            {N.IsLocal ? N.LocalName : N.Key, Lines});
      Added.Id = Id;
      Added.Tests = 0;
      Distinct.try_emplace(Added.Value, Added).first->second.Tests |=
          Reaching[Id] & Readers;
    }
  auto Leaves = llvm::make_second_range(Distinct);
  return {Leaves.begin(), Leaves.end()};
}

} // namespace tia
