// Fuzzes the decoders of records, snapshots, trace maps and shared entries.
//
// A checksum guards each frame, so random bytes would never get past it. The
// input is therefore decoded twice: as it is, and cut at each "||" into the
// contents of valid frames.
#include "indexer/record/Declarations.h"
#include "indexer/record/RecordCodec.h"
#include "indexer/record/Words.h"
#include "selector/results/SharedEntries.h"
#include "selector/results/TraceMap.h"
#include "selector/snapshot/SnapshotCodec.h"
#include "tests/unit/Must.h"
#include "llvm/ADT/StringExtras.h"

using namespace tia;

static void decodeRecords(StringRef Bytes) {
  if (auto Frames = llvm::expectedToOptional(splitFrames(Bytes)))
    for (const Frame &Packed : *Frames)
      if (auto Unit = llvm::expectedToOptional(decodeRecord(Packed))) {
        for (const Symbol &S : Unit->Symbols)
          for (SymbolIndex Edge : S.Edges)
            Unit->Symbols[Edge];
        // What was accepted must survive another round.
        std::string Again = must(encodeRecord(*Unit));
        must(decodeRecord(must(splitFrames(Again)).front()));
      }
}

static void decodeWhole(StringRef Bytes) {
  if (auto State = llvm::expectedToOptional(decodeSnapshot(Bytes)))
    must(decodeSnapshot(must(encodeSnapshot(*State))));
}

static void decodeForDeadCode(StringRef Bytes) {
  Record Unit{.Files = {{"a.cpp"}}, .Declarations = Bytes.str()};
  llvm::consumeError(dead::decodeDeclarations(Unit).takeError());
  dead::scanWords(Bytes, [](StringRef, dead::WordPlace) {});
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  StringRef Input(Data, Size);
  decodeRecords(Input);
  decodeWhole(Input);
  decodeForDeadCode(Input);

  if (auto Map = llvm::expectedToOptional(decodeTraceMap(Input)))
    must(decodeTraceMap(encodeTraceMap(*Map)));

  if (InputsPool Pool; auto Passes = decodePassList(Input, Pool))
    std::ignore = decodePassList(encodePassList(*Passes), Pool).value();
  if (auto Withdrawn = decodeWithdrawals(Input))
    std::ignore = decodeWithdrawals(encodeWithdrawals(*Withdrawn)).value();

  std::string Heads, Parts;
  size_t Count = 0;
  for (StringRef Content : llvm::split(Input, "||")) {
    if (Count < 2)
      Heads +=
          packFrame(Count ? "TIAB" : "TIAS", SnapshotFormatVersion, Content);
    Parts += packFrame("TIAH", 1, Content);
    ++Count;
  }
  std::string Unit = wrapFrames(RecordMagic, RecordFormatVersion, Parts);
  decodeRecords(Unit);
  decodeWhole(Heads);
  decodeWhole(Heads + Unit);
  decodeOutline(Input, {static_cast<uint32_t>(Size % 4), 2, 2});
  return 0;
}
