// Reads /proc/PID/stat.
#ifndef TIA_SELECTOR_RUN_LAUNCHER_PROCESSSTATUS_H
#define TIA_SELECTOR_RUN_LAUNCHER_PROCESSSTATUS_H

#include "support/Basics.h"
#include "llvm/ADT/SmallVector.h"
#include <fstream>

namespace tia {

/// Empty if there is no such process.
struct ProcessStatus {
  uint32_t Parent = 0;
  bool IsZombie = false;
  std::string StartTime;
};

inline ProcessStatus statusOfProcess(uint32_t Process) {
  // "123 (name) S 45 ...", where the name may hold anything.
  std::string Line;
  std::getline(std::ifstream("/proc/" + std::to_string(Process) + "/stat"),
               Line, '\0');
  llvm::SmallVector<StringRef> Fields;
  StringRef(Line).rsplit(") ").second.split(Fields, ' ');
  constexpr size_t StartTime = 19;
  uint32_t Parent = 0;
  if (Fields.size() <= StartTime || Fields[1].getAsInteger(10, Parent))
    return {};
  return {Parent, Fields[0] == "Z", Fields[StartTime].str()};
}

} // namespace tia

#endif
