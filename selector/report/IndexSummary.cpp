#include "selector/report/IndexSummary.h"

namespace tia {

std::string reportIndex(const IndexReport &Report, const Strings &Notes,
                        Format Form) {
  if (Form == Format::Json)
    return jsonDocument(llvm::json::Object{{"parsed", Report.Parsed},
                                           {"up_to_date", Report.UpToDate},
                                           {"foreign", Report.Foreign},
                                           {"with_plugin", Report.WithPlugin},
                                           {"missing", Report.Missing},
                                           {"notes", jsonTexts(Notes)}});
  std::string Text = "Parsed " + counted(Report.Parsed, "unit");
  for (auto [Count, Words] :
       {std::pair(Report.UpToDate, " up to date"),
        std::pair(Report.Foreign, " left as foreign code"),
        std::pair(Report.WithPlugin, " recorded by the plugin"),
        std::pair(Report.Missing, " without a source file yet")})
    if (Count)
      Text += "; " + std::to_string(Count) + Words;
  return Text + ".\n";
}

} // namespace tia
