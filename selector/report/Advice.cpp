#include "selector/report/Advice.h"
#include "indexer/scan/Remedies.h"
#include "selector/frameworks/Framework.h"
#include "selector/report/Text.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {
namespace {

/// Roughly how often a cause makes a test run without need. Only the order and
/// the sizes matter.
constexpr double OnEveryRun = 1, OnEditsOfProgram = 0.5, OnEditsOfPart = 0.1;

struct RemedyGain {
  size_t Tests = 0;
  double Time = 0;
  double Expected = 0;
};

using Remedies = std::map<std::string, double>;

Remedies remediesForProgram(const Program &Subject, const Project &Opened) {
  if (!Subject.Problem.empty())
    return {{Subject.Problem, OnEveryRun}};
  Remedies Found;
  if (std::string Why = whyUnfiltered(Subject, Opened.Paths); !Why.empty())
    Found[Why] = OnEditsOfProgram;
  for (const auto &Linked : Subject.Binaries)
    if (Strings Problems = problemsOf(*Linked, Opened); !Problems.empty())
      Found[Problems.front()] =
          Linked->Unexplained.empty() ? OnEditsOfPart : OnEditsOfProgram;
  return Found;
}

Remedies remediesForTest(const Program &Owner, const TestCase &Test,
                         const Project &Opened) {
  if (anyMatches(Opened.Config.AlwaysRun, Test.Name))
    return {{"Take what you can off `always_run:`.", OnEveryRun}};
  if (Owner.isScript() && Owner.Problem.empty() &&
      llvm::none_of(Opened.Config.Depends, [&](const Dependency &Declared) {
        return anyMatches(Declared.Tests, Test.Name);
      }))
    return {{"A script that has not been watched may use anything. List what "
             "each uses under `depends:`.",
             OnEditsOfProgram}};
  return {};
}

} // namespace

std::string whyUnfiltered(const Program &Subject, const Workspace &Paths) {
  std::string Why = Subject.Cases ? Subject.Cases->whyRunsWhole() : "";
  return Why.empty() ? "" : Paths.display(Subject.Path) + " " + Why;
}

Strings problemsOf(const Binary &Linked, const Project &Opened) {
  const Workspace &Paths = Opened.Paths;
  Strings Found;
  if (!Linked.Unexplained.empty())
    Found.push_back(Paths.display(Linked.Path) +
                    " holds code of unknown origin (" + Linked.Unexplained +
                    "), so any change to it runs all its tests. " +
                    (Linked.Linked.Source == LinkSource::None
                         ? howToShowLinkInputs(Linked.Path)
                         : "Give the linker each object by itself") +
                    ".");
  if (std::string Note = Opened.Reader.noteOnStripping(Linked); !Note.empty())
    return {Note};
  for (const ForeignObject &Object : Linked.Foreign)
    if (StringRef(Object.Name).starts_with(BuildPrefix))
      Found.push_back(Paths.display(Object.Name) +
                      " has no record, so it counts as one function. If it is "
                      "C or C++, compile it with the plugin.");
  return Found;
}

std::string bestAdvice(const Session &Active, const History &Past) {
  bool IsTimed = llvm::any_of(
      Past, [](const auto &Known) { return Known.second.Microseconds > 0; });
  std::map<std::string, RemedyGain> Gains;
  double Total = 0;
  for (const Program &P : Active.Current.Programs) {
    Remedies Common =
        P.IsUnderTest ? remediesForProgram(P, Active.Opened) : Remedies();
    for (const TestCase &Test : P.Tests) {
      auto Known = Past.find({P.Path, Test.Name});
      double Time = !IsTimed ? 1
                    : Known == Past.end()
                        ? 0
                        : static_cast<double>(Known->second.Microseconds);
      Total += Time;
      Remedies Own = remediesForTest(P, Test, Active.Opened);
      Own.insert(Common.begin(), Common.end());
      for (const auto &[Remedy, Frequency] : Own) {
        RemedyGain &Sum = Gains[Remedy];
        Sum = {Sum.Tests + 1, Sum.Time + Time, Sum.Expected + Time * Frequency};
      }
    }
  }
  if (Gains.empty() || Total == 0)
    return "Nothing in the set-up widens the selection. `tia status --hubs` "
           "shows the code that selects most.";
  const auto &[Remedy, Best] = *std::ranges::max_element(
      Gains, {}, [](const auto &Item) { return Item.second.Expected; });
  return llvm::formatv("This would save most, as it concerns {0} ({1:P0} of "
                       "{2}): {3}",
                       counted(Best.Tests, "test"), Best.Time / Total,
                       IsTimed ? "the test time" : "all", Remedy);
}

} // namespace tia
