#include "selector/report/SelectionReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

namespace json = llvm::json;

std::string headline(const Selection &Chosen) {
  std::string Total = counted(Chosen.Tests.size(), "test");
  std::string Reason = printable(StringRef(Chosen.Reason).rtrim('.'));
  if (Chosen.RunAll && Chosen.Tests.size() > 1)
    return "All " + Total + " selected: " + Reason + ".";
  return llvm::formatv("{0} of {1} selected: {2}.", Chosen.countSelected(),
                       Total, Reason);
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
