// Gets records without compiling, from the helper in compile_commands/.
#ifndef TIA_INDEXER_SCAN_EXTRACTION_H
#define TIA_INDEXER_SCAN_EXTRACTION_H

#include "indexer/systems/CompileCommands.h"
#include <map>

namespace tia {

/// By real path, the file that stands in for it, or nothing to hide it.
using FileOverlay = std::map<std::string, std::optional<std::string>>;

struct ExtractionJob {
  CompileStep Step;
  /// The major version of Clang to parse with. Empty for tia's own.
  std::string Major;
  /// The result: one frame, or why there is none.
  std::string Frame;
  std::string Problem;
};

struct ExtractionOptions {
  /// A program or library of the install whose helpers are to be used.
  std::string Owner = "/proc/self/exe";
  /// 0 uses every core.
  unsigned Jobs = 0;
  /// Called by one thread at a time.
  std::function<void(size_t Done, size_t Total, StringRef Source)> OnProgress =
      [](size_t, size_t, StringRef) {};
};

bool hasHelperFor(StringRef Major, const ExtractionOptions &Options);

/// Of the content of `tia` and its own helper.
Hash hashOfInstall(const ExtractionOptions &Options, Cache &Memos);

/// Fills in the result of each job.
void extractRecords(llvm::MutableArrayRef<ExtractionJob> Jobs,
                    const FileOverlay &Overlay,
                    const ExtractionOptions &Options);

/// Of a program that is installed with tia.
std::string helperPath(StringRef Name, const ExtractionOptions &Options);

} // namespace tia

#endif
