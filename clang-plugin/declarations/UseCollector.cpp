#include "clang-plugin/declarations/UseCollector.h"
#include "indexer/record/Words.h"
#include "llvm/ADT/STLExtras.h"

namespace tia::dead {

/// Only the commonest: this saves space and decides nothing.
static bool isKeyword(StringRef Word) {
  static constexpr StringRef Keywords[] = {
      "auto", "break",  "case",   "char",     "const",    "else", "for",
      "if",   "inline", "int",    "return",   "static",   "std",  "struct",
      "void", "while",  "sizeof", "template", "typename", "bool", "unsigned"};
  return llvm::is_contained(Keywords, Word);
}

UseCollector::WordState &UseCollector::stateOf(StringRef Word) {
  auto [Known, IsNew] = Words.try_emplace(Word);
  if (IsNew) {
    Known->second.Index = Result.Words.size();
    Known->second.IsKeyword = isKeyword(Word);
    Result.Words.push_back(Word.str());
  }
  return Known->second;
}

uint32_t UseCollector::indexOf(StringRef Word) {
  WordState &State = stateOf(Word);
  // C code may define `template`.
  State.IsKeyword = false;
  return State.Index;
}

Uses &UseCollector::usesOf(uint32_t Owner) {
  return Owner == NoEntity ? Result.Loose : Result.Entities[Owner].Used;
}

void UseCollector::addWord(StringRef Word, uint32_t Owner) {
  WordState &State = stateOf(Word);
  if (!State.IsKeyword && std::exchange(State.LastUser, Owner) != Owner)
    usesOf(Owner).Words.push_back(State.Index);
}

void UseCollector::addLooseText(StringRef Text) {
  scanWords(Text, [&](StringRef Word, WordPlace) { addWord(Word, NoEntity); });
}

void UseCollector::addFile(uint32_t File, StringRef Text,
                           FileOutline &Outline) {
  llvm::sort(Outline.Spans, [](const Span &A, const Span &B) {
    return std::tie(A.Begin, A.Name) < std::tie(B.Begin, B.Name);
  });
  llvm::sort(Outline.Mentions, [](const Mention &A, const Mention &B) {
    return A.Offset < B.Offset;
  });
  ArrayRef<Span> Spans = Outline.Spans;
  ArrayRef<Mention> Mentions = Outline.Mentions;
  std::vector<const Span *> Open;

  // Both take offsets that never decrease.
  auto OwnerAt = [&](uint32_t Offset) {
    for (; !Spans.empty() && Spans.front().Begin <= Offset;
         Spans = Spans.drop_front())
      Open.push_back(&Spans.front());
    while (!Open.empty() && Open.back()->End <= Offset)
      Open.pop_back();
    return Open.empty() ? NoEntity : Open.back()->Owner;
  };
  auto IsExplained = [&](uint32_t Offset, StringRef Word) {
    bool Found = false;
    for (; !Mentions.empty() && Mentions.front().Offset <= Offset;
         Mentions = Mentions.drop_front()) {
      const Mention &Next = Mentions.front();
      if (Next.Target != NoEntity)
        usesOf(OwnerAt(Next.Offset)).Entities.push_back(Next.Target);
      Found |= Next.Offset == Offset && Next.Word == Word;
    }
    return Found;
  };
  // The marker expands to nothing, so it may lie before its declaration's span.
  auto Keep = [&](uint32_t Offset) {
    uint32_t Owner = OwnerAt(Offset);
    bool IsInside =
        Owner != NoEntity && (Offset < Open.back()->Name ||
                              Result.Entities[Owner].Kind != EntityKind::Type);
    if (!IsInside && !Spans.empty() &&
        Text.slice(Offset, Spans.front().Begin).find_first_of(";}") ==
            StringRef::npos)
      Owner = Spans.front().Owner;
    if (Owner != NoEntity)
      Result.Entities[Owner].Lives = Life::Marker;
  };

  TextSummary Summary = scanWords(Text, [&](StringRef Word, WordPlace Place) {
    auto Offset = static_cast<uint32_t>(Word.begin() - Text.begin());
    if (IsExplained(Offset, Word))
      return;
    if (Place == WordPlace::MacroDefinition)
      addWord(Word, NoEntity);
    else if (Word == "TIA_KEEP")
      Keep(Offset);
    else
      addWord(Word, OwnerAt(Offset));
  });
  IsExplained(UINT32_MAX, "");
  Result.Files.push_back({File, Summary.Words,
                          Summary.IsPlain && !Outline.HasLooseCode,
                          Summary.HasIncludes});
}

void UseCollector::finish() {
  std::vector<bool> IsWordUsed(Result.Words.size());
  auto Sight = [](Entity &E) {
    E.Referenced = std::min(E.Referenced, Usage::InSight);
  };
  auto Tidy = [&](Uses &Used) {
    for (std::vector<uint32_t> *List : {&Used.Entities, &Used.Words}) {
      llvm::sort(*List);
      List->erase(std::unique(List->begin(), List->end()), List->end());
    }
    for (uint32_t Target : Used.Entities)
      Sight(Result.Entities[Target]);
    for (uint32_t Word : Used.Words)
      IsWordUsed[Word] = true;
  };
  Tidy(Result.Loose);
  for (Entity &E : Result.Entities)
    Tidy(E.Used);
  for (Entity &E : Result.Entities)
    if (llvm::any_of(E.Words, [&](uint32_t W) { return IsWordUsed[W]; }))
      Sight(E);
}

} // namespace tia::dead
