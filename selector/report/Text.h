// Shared by all reports.
#ifndef TIA_SELECTOR_REPORT_TEXT_H
#define TIA_SELECTOR_REPORT_TEXT_H

#include "selector/report/Summary.h"
#include "support/Printable.h"
#include "llvm/Support/JSON.h"

namespace tia {

enum class Format : uint8_t { Human, Json };

/// Like printable, but for Markdown, also inside a table.
std::string markdownText(StringRef Text);

/// For example "3 tests".
std::string counted(size_t Count, StringRef Noun);

/// A message without its last full stop, so that a sentence can go on.
std::string asClause(StringRef Message);

/// For example "40 ms", "3.2 s" or "4 min 5 s".
std::string durationText(double Seconds);

/// For example "src/a.cpp:12". Empty if File is.
std::string location(const Workspace &Paths, StringRef File, uint32_t Line);

/// The test's name, or its program's if it has none.
std::string label(const Workspace &Paths, const Decision &Test);

/// The path of the test's program. A script's interpreter says nothing about
/// it, so that has its own name instead.
std::string binaryLabel(const Workspace &Paths, const Decision &Test);

llvm::json::Value jsonText(StringRef Text);
llvm::json::Array jsonTexts(const Strings &Texts);
/// With the fields `binary` and `name`.
llvm::json::Object jsonTest(const Workspace &Paths, const Decision &Test);
/// Writes those two, for lists that can be very long.
void writeTest(llvm::json::OStream &Out, const Workspace &Paths,
               const Decision &Test);
/// Writes the field `seconds`.
void writeSeconds(llvm::json::OStream &Out, uint64_t Microseconds);
/// Adds the field `schema`.
std::string jsonDocument(llvm::json::Object Top);
/// The same with one more field, whose items are written as they are made. LLVM
/// takes 5 KB to hold an object.
std::string
jsonDocument(llvm::json::Object Top, StringRef ListName,
             llvm::function_ref<void(llvm::json::OStream &)> WriteItems);

} // namespace tia

#endif
