#include "selector/run/Consoles.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

/// With fewer tests or slower ones, nobody would notice the report.
static constexpr size_t FewestTests = 50;
static constexpr uint64_t MostMicrosecondsEach = 10000;

static std::string consoleMemo(const Entry &Via) {
  return "console " + Via.Name + " " + Via.Run.Words.front();
}

/// An argument such as --gtest_brief changes what the console shows.
static bool wasLegible(const Entry &Via, Cache &Memos) {
  return Memos.get(consoleMemo(Via), hashOf(Via.Run.Words)) == "legible";
}

static bool isQuick(const Job &Part, const History &Past,
                    const Selection &Chosen) {
  uint64_t Total = 0;
  for (size_t Position : Part.Tests) {
    // A test that is new may be slow, but few are new at once.
    if (auto Known = Past.find(Chosen.Tests[Position].id());
        Known != Past.end())
      Total += Known->second.Microseconds;
  }
  return Total > 0 && Total < Part.Tests.size() * MostMicrosecondsEach;
}

void trustConsoles(llvm::MutableArrayRef<Job> Plan, const History &Past,
                   const Selection &Chosen, Cache &Memos) {
  for (Job &Part : Plan)
    Part.TrustsConsole = Part.Tests.size() >= FewestTests &&
                         wasLegible(*Part.Via, Memos) &&
                         isQuick(Part, Past, Chosen);
}

void rememberConsoles(ArrayRef<Job> Plan, const RunReport &Report,
                      Cache &Memos) {
  for (const Job &Part : Plan) {
    if (Part.Tests.size() < FewestTests)
      continue;
    bool IsLegible = llvm::all_of(Part.Tests, [&](size_t Position) {
      const std::optional<CaseResult> &Result = Report.Results[Position];
      return Result && Result->WasPrinted;
    });
    if (IsLegible != wasLegible(*Part.Via, Memos))
      Memos.put(consoleMemo(*Part.Via), hashOf(Part.Via->Run.Words),
                IsLegible ? "legible" : "");
  }
  Memos.flush();
}

} // namespace tia
