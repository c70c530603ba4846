// The forms in which `tia affected` prints a selection. Each one is a file in
// this folder.

#ifndef TIA_SELECTOR_REPORT_FORMATS_H
#define TIA_SELECTOR_REPORT_FORMATS_H

#include "selector/model/Selection.h"
#include "selector/snapshot/Project.h"

namespace tia {

/// A selection, and where it came from.
struct Printable {
  const Selection &Chosen;
  const Project &Opened;
  const Snapshot &Current;
  const History &Past;
  /// For `tia tests`, the cases of interest in entries that run whole.
  std::map<const TestCase *, Strings> CasesWithin = {};
};

std::string formatHuman(const Printable &Subject);
std::string formatJson(const Printable &Subject);
std::string formatArgs(const Printable &Subject);
std::string formatCTest(const Printable &Subject);
std::string formatGitHub(const Printable &Subject);
std::string formatAzure(const Printable &Subject);
std::string formatGitLab(const Printable &Subject);
std::string formatMarkdown(const Printable &Subject);
/// It shows the chains that the decisions have.
std::string formatHtml(const Printable &Subject);

struct RunReport;
/// The same page, with the results.
std::string formatRunHtml(const Printable &Subject, const RunReport &Report);
/// For a run in which no test was built.
std::string formatEmptyRunHtml(const Selection &None);

struct SelectionFormat {
  StringRef Name;
  std::string (*Write)(const Printable &);
  /// An environment variable that names a file to append the result to.
  const char *Destination = nullptr;
};

inline constexpr SelectionFormat SelectionFormats[] = {
    {"human", formatHuman},
    {"json", formatJson},
    {"args", formatArgs},
    {"ctest", formatCTest},
    {"github-actions", formatGitHub, "GITHUB_OUTPUT"},
    {"azure-devops", formatAzure},
    {"gitlab", formatGitLab},
    {"markdown", formatMarkdown},
    {"html", formatHtml},
};

} // namespace tia

#endif
