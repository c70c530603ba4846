#include "selector/report/SelectionReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

namespace json = llvm::json;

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
                      {"detail", describe(File.Detail)}};
}

std::string reportChanges(const Selection &Chosen, const Workspace &Paths,
                          Format Form) {
  if (Form == Format::Json) {
    json::Array Symbols, Files;
    for (const SymbolChange &S : Chosen.Symbols)
      Symbols.push_back(json::Object{
          {"name", jsonText(describe(S, Paths))},
          {"kind", nameOf(S.Kind)},
          {"change", nameOf(S.What)},
          {"file", S.File.empty() ? nullptr : jsonText(Paths.display(S.File))},
          {"line", S.Line ? json::Value(S.Line) : nullptr}});
    for (const ClassifiedFile &File : Chosen.Files)
      Files.push_back(jsonFile(Paths, File));
    return jsonDocument(
        json::Object{{"run_all", Chosen.RunAll},
                     {"reason", jsonText(summaryOf(Chosen, Paths))},
                     {"symbols", std::move(Symbols)},
                     {"files", std::move(Files)},
                     {"notes", jsonTexts(notesOf(Chosen, Paths))}});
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
    AddRow(S.What, describe(S, Paths), location(Paths, S.File, S.Line));
  if (!Chosen.Files.empty())
    Text += "Files\n";
  for (const ClassifiedFile &File : Chosen.Files)
    AddRow(File.What, Paths.display(File.Path),
           "(" + llvm::join(classNames(File), ", ") +
               (File.Detail == FileDetail::None
                    ? ""
                    : ": " + describe(File.Detail).str()) +
               ")");
  if (Chosen.RunAll)
    return Text + headline(Chosen, Paths) + "\n";
  return Text.empty() ? "No symbol and no file changed.\n" : Text;
}

} // namespace tia
