// A snapshot file is a sequence of frames (indexer/record/Frame.h):
//
//   "TIAS"  the hash version, the test results and the stored passes
//   "TIAB"  programs, binaries and files
//   "TIAR"  each record that "TIAB" refers to, by position
//
// The first frame is readable by itself, so that failures and durations
// survive a change of the hash.
#ifndef TIA_SELECTOR_SNAPSHOT_SNAPSHOTCODEC_H
#define TIA_SELECTOR_SNAPSHOT_SNAPSHOTCODEC_H

#include "selector/model/Snapshot.h"

namespace tia {

constexpr uint32_t SnapshotFormatVersion = 3;
/// For the file, and for all its frames together before compression.
constexpr uint64_t MaxSnapshotSize = uint64_t{8} << 30;
/// For each of the first two frames, before compression.
constexpr size_t MaxSnapshotPartSize = size_t{1} << 30;

Expected<std::string> encodeSnapshot(const Snapshot &State);

/// Errors complete the sentence "the snapshot cannot be used: ...". Owner is as
/// for decodeRecord.
Expected<Snapshot> decodeSnapshot(StringRef Bytes,
                                  const BufferOwner &Owner = nullptr,
                                  const SnapshotReading &How = {});

Error saveSnapshot(const Snapshot &State, StringRef Path);
Expected<Snapshot> loadSnapshot(StringRef Path,
                                const SnapshotReading &How = {});

} // namespace tia

#endif
