// A snapshot file is a sequence of frames (indexer/record/Frame.h):
//
//   "TIAS"  the hash version and the test results
//   "TIAB"  programs, binaries and files
//   "TIAR"  each record that "TIAB" refers to, by position
//
// The first frame is readable by itself, so that failures and durations
// survive a change of the hash. Format 1 differs in that it names a binary's
// exports, where format 2 has their hashes.
#ifndef TIA_SELECTOR_SNAPSHOT_SNAPSHOTCODEC_H
#define TIA_SELECTOR_SNAPSHOT_SNAPSHOTCODEC_H

#include "selector/model/Snapshot.h"

namespace tia {

constexpr uint32_t SnapshotFormatVersion = 2;
/// For the file, and for all its frames together before compression.
constexpr uint64_t MaxSnapshotSize = uint64_t{8} << 30;
/// For each of the first two frames, before compression.
constexpr size_t MaxSnapshotPartSize = size_t{1} << 30;

/// The slow part of encodeSnapshot, for those who can do it ahead.
Strings encodeRecords(const Snapshot &State);
/// Records are none, or those of a state with the same binaries.
Expected<std::string> encodeSnapshot(const Snapshot &State,
                                     Strings Records = {});

/// Errors complete the sentence "the snapshot cannot be used: ...". Owner is as
/// for decodeRecord. IsIntact says that the records were checked before.
Expected<Snapshot> decodeSnapshot(StringRef Bytes,
                                  const Lifeline &Owner = nullptr,
                                  const SnapshotReading &How = {},
                                  bool IsIntact = false);

Error saveSnapshot(const Snapshot &State, StringRef Path, Strings Records = {});
Expected<Snapshot> loadSnapshot(StringRef Path,
                                const SnapshotReading &How = {});

} // namespace tia

#endif
