#include "selector/report/SelectionReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

namespace json = llvm::json;

std::string headline(const Selection &Chosen) {
  std::string Total = counted(Chosen.Tests.size(), "test");
  std::string Reason = printable(StringRef(Chosen.Reason).rtrim('.'));
  if (Chosen.RunAll)
    return "All " + Total + " selected: " + Reason + ".";
  return llvm::formatv("{0} of {1} selected: {2}.", Chosen.countSelected(),
                       Total, Reason);
}

std::string reportSelection(const Selection &Chosen, const Workspace &Paths,
                            Format Form) {
  auto Selected = llvm::make_filter_range(
      Chosen.Tests, [](const Decision &Test) { return Test.IsSelected; });
  if (Form == Format::Json) {
    json::Array Tests;
    for (const Decision &Test : Selected) {
      json::Object Item = jsonTest(Paths, Test);
      Item["reason"] = jsonText(Test.Reason);
      Tests.push_back(std::move(Item));
    }
    return jsonDocument(json::Object{{"run_all", Chosen.RunAll},
                                     {"has_tests", !Selected.empty()},
                                     {"reason", jsonText(Chosen.Reason)},
                                     {"total", Chosen.Tests.size()},
                                     {"tests", std::move(Tests)},
                                     {"notes", jsonTexts(Chosen.Notes)}});
  }

  std::string Text;
  const Program *Last = nullptr;
  for (const Decision &Test : Selected) {
    if (std::exchange(Last, Test.Owner) != Test.Owner)
      Text += printable(Paths.display(Test.Owner->Path)) + "\n";
    if (!Test.Test->Name.empty())
      Text += "  " + printable(Test.Test->Name) + "\n";
  }
  return Text + headline(Chosen) + "\n";
}

static Strings classNames(const ClassifiedFile &File) {
  Strings Names;
  for (FileClass Class : File.Classes)
    Names.push_back(nameOf(Class).str());
  return Names;
}

json::Object jsonFile(const Workspace &Paths, const ClassifiedFile &File) {
  return json::Object{{"path", jsonText(Paths.display(File.Path))},
                      {"change", nameOf(File.What)},
                      {"classes", jsonTexts(classNames(File))},
                      {"detail", jsonText(File.Detail)}};
}

std::string reportChanges(const Selection &Chosen, const Workspace &Paths,
                          Format Form) {
  if (Form == Format::Json) {
    json::Array Symbols, Files;
    for (const SymbolChange &S : Chosen.Symbols)
      Symbols.push_back(json::Object{
          {"name", jsonText(S.Name)},
          {"kind", S.Kind},
          {"change", nameOf(S.What)},
          {"file", S.File.empty() ? nullptr : jsonText(Paths.display(S.File))},
          {"line", S.Line ? json::Value(S.Line) : nullptr}});
    for (const ClassifiedFile &File : Chosen.Files)
      Files.push_back(jsonFile(Paths, File));
    return jsonDocument(json::Object{{"run_all", Chosen.RunAll},
                                     {"reason", jsonText(Chosen.Reason)},
                                     {"symbols", std::move(Symbols)},
                                     {"files", std::move(Files)},
                                     {"notes", jsonTexts(Chosen.Notes)}});
  }

  std::string Text;
  auto AddRow = [&](Edit What, const std::string &Name,
                    const std::string &Remark) {
    Text +=
        llvm::formatv("  {0,-8} {1}\n", nameOf(What),
                      printable(Name + (Remark.empty() ? "" : "  " + Remark)));
  };
  if (!Chosen.Symbols.empty())
    Text += "Symbols\n";
  for (const SymbolChange &S : Chosen.Symbols)
    AddRow(S.What, S.Name, location(Paths, S.File, S.Line));
  if (!Chosen.Files.empty())
    Text += "Files\n";
  for (const ClassifiedFile &File : Chosen.Files)
    AddRow(File.What, Paths.display(File.Path),
           "(" + llvm::join(classNames(File), ", ") +
               (File.Detail.empty() ? "" : ": " + File.Detail) + ")");
  if (Chosen.RunAll)
    return Text + headline(Chosen) + "\n";
  return Text.empty() ? "No symbol and no file changed.\n" : Text;
}

} // namespace tia
