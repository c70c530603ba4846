#include "selector/report/Page.h"
#include "llvm/Support/Path.h"

namespace tia {

constexpr llvm::StringLiteral PageFrame =
#include "Page.html.inc"
    ;
constexpr llvm::StringLiteral PageStyle =
#include "Page.css.inc"
    ;
constexpr llvm::StringLiteral SharedScripts =
#include "Elements.js.inc"
#include "Explorer.js.inc"
#include "Treemap.js.inc"
    ;

/// Only a `<` can end a script element. A page may also be printed to a CI log,
/// where `##[` starts a command. In JSON, both occur only inside strings.
static void appendAsScriptText(std::string &Page, StringRef Json) {
  for (char C : Json)
    if (C == '<')
      Page += "\\u003c";
    else if (C == '#')
      Page += "\\u0023";
    else
      Page += C;
}

std::string
makePage(StringRef Script, const Workspace &Paths, const Strings &Notes,
         llvm::function_ref<void(llvm::json::OStream &)> WriteFields) {
  std::string Data;
  llvm::raw_string_ostream Stream(Data);
  Stream.SetBufferSize(1 << 16);
  llvm::json::OStream Out(Stream);
  Out.object([&] {
    Out.attribute("project", jsonText(llvm::sys::path::filename(Paths.Root)));
    Out.attribute("notes", jsonTexts(Notes));
    WriteFields(Out);
  });
  Stream.flush();

  auto [Head, AfterStyle] = PageFrame.split("@style@");
  auto [Body, AfterData] = AfterStyle.split("@data@");
  auto [Between, End] = AfterData.split("@script@");
  std::string Page = (Head + PageStyle + Body).str();
  appendAsScriptText(Page, Data);
  Page += (Between + SharedScripts + Script + End).str();
  return Page;
}

} // namespace tia
