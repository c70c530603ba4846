#include "selector/run/Transcript.h"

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

void LineSplitter::add(StringRef Chunk,
                       llvm::function_ref<void(StringRef)> OnLine) {
  for (size_t End = 0; (End = Chunk.find('\n')) != StringRef::npos;
       Chunk = Chunk.substr(End + 1)) {
    Open += Chunk.take_front(End);
    OnLine(Open);
    Open.clear();
  }
  Open += Chunk.take_front(Transcript::Limit -
                           std::min(Transcript::Limit, Open.size()));
}

} // namespace tia
