#include "selector/report/Formats.h"
#include "selector/report/SelectionReport.h"
#include "selector/report/UntestedReport.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

std::string formatMarkdown(const Printable &Subject) {
  // GitHub discards a summary of more than 1 MiB.
  constexpr size_t MostBytes = 200000;
  auto Append = [](std::string &List, const std::string &Line) {
    if (List.size() > MostBytes)
      return;
    List += Line;
    if (List.size() > MostBytes)
      List += "\n(The rest is in `--format json`.)\n";
  };

  const Selection &Chosen = Subject.Chosen;
  const Workspace &Paths = Subject.Opened.Paths;
  std::map<std::string, std::pair<size_t, size_t>> Counts;
  std::string Programs, Notes, Tests;
  for (const Decision &Test : Chosen.Tests) {
    auto &[Selected, Total] = Counts[binaryLabel(Paths, Test)];
    Selected += Test.IsSelected;
    ++Total;
    if (Test.IsSelected)
      Append(Tests,
             "| " + markdownText(label(Paths, Test)) + " | " +
                 markdownText(describe(Test.Why, Paths)) +
                 (Test.Basis == Evidence::Trace ? " (traced) |\n" : " |\n"));
  }
  for (const auto &[Path, Count] : Counts)
    Append(Programs, llvm::formatv("| {0} | {1} | {2} |\n", markdownText(Path),
                                   Count.first, Count.second));
  for (const std::string &Note : notesOf(Chosen, Paths))
    Append(Notes, "- " + markdownText(Note) + "\n");

  std::string Text =
      "### Tests selected by tia\n\n" + markdownText(headline(Chosen, Paths)) +
      "\n\n| Program | Selected | Tests |\n|---|--:|--:|\n" + Programs;
  if (!Notes.empty())
    Text += "\n" + Notes;
  if (!Chosen.Untested.empty())
    Text += "\n" + untestedAsMarkdown({Chosen.Untested, Paths});
  if (!Tests.empty() && !Chosen.RunAll)
    Text += "\n<details><summary>Each test, and why</summary>\n\n| Test | Why "
            "|\n|---|---|\n" +
            Tests + "\n</details>\n";
  return Text;
}

} // namespace tia
