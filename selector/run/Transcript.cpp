#include "selector/run/Transcript.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tia {

void Transcript::add(StringRef Chunk) {
  StringRef Start = Chunk.take_front(Limit - Head.size());
  Head += Start;
  Tail += Chunk.drop_front(Start.size());
  if (Tail.size() > 2 * Limit) {
    Tail.erase(0, Tail.size() - Limit);
    HasGap = true;
  }
}

std::string Transcript::text() const {
  return Head + (HasGap ? "\n[...]\n" : "") + Tail;
}

/// CMake's expressions are POSIX's without counts and back-references.
static std::string toPosix(StringRef Expression) {
  std::string Result;
  for (size_t I = 0; I < Expression.size(); ++I) {
    char C = Expression[I];
    if (C == '[') {
      StringRef Set = Expression.slice(I, Expression.find(']', I + 2));
      Result += Set;
      I += Set.size() - 1;
    } else if (C == '\\' && I + 1 < Expression.size()) {
      Result += llvm::Regex::escape(Expression.substr(++I, 1));
    } else {
      Result += C == '{' ? "\\{" : std::string{C};
    }
  }
  return Result;
}

bool outputMatches(const Entry &Via, StringRef Property, StringRef Output) {
  return llvm::any_of(Via.property(Property), [&](StringRef Expression) {
    return llvm::Regex(toPosix(Expression)).match(Output);
  });
}

std::string entryFailure(const Entry &Via, StringRef Output) {
  return outputMatches(Via, "FAIL_REGULAR_EXPRESSION", Output)
             ? "the output matches FAIL_REGULAR_EXPRESSION"
             : "";
}

} // namespace tia
