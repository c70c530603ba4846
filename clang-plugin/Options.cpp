#include "clang-plugin/Options.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

// clang-format off
constexpr StringRef Irrelevant[] = {
    // The preprocessor: its whole effect is in the IR.
    "-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote",
    "-idirafter", "-isysroot", "-internal-", "-c-isystem", "-cxx-isystem",
    "-resource-dir", "-fmacro-prefix-map", "-source-date-epoch", "-x ",
    "-fmodule-", "-fmodules", "-fprebuilt-module-path", "-fno-pch-", "-fpch-",
    "-fno-validate-pch", "-fallow-pch", "-nostd", "-nobuiltininc",
    // Diagnostics.
    "-W", "-R", "-pedantic", "-fdiagnostics-", "-fno-diagnostics-",
    "-fcolor-diagnostics", "-fansi-escape-codes", "-fmessage-length",
    "-ferror-limit", "-fno-caret-diagnostics", "-fno-show-", "-ftime-",
    "-serialize-diagnostic", "-ftemplate-backtrace-limit",
    // Outputs.
    "-o ", "-main-file-name", "-dependency-", "-MT", "-MP", "-sys-header-deps",
    "-fdepfile-entry", "-module-file-deps", "-dumpdir", "-opt-record-",
    "-stack-usage-file", "-coverage-notes-file", "-coverage-data-file",
    "-fcoverage-compilation-dir", "-fcoverage-prefix-map",
    "-record-command-line",
    // Debug information.
    "-debug-info-", "-debugger-tuning", "-dwarf-", "-fdebug-", "-g",
    "-split-dwarf-", "-object-file-name", "--compress-debug-sections",
    "-fexperimental-assignment-tracking",
    // Plugins of the front end, and how the compiler process ends.
    "-load ", "-plugin", "-add-plugin", "-disable-free",
    "-clear-ast-before-backend", "-no-clear-ast-before-backend"};
// clang-format on

Strings optionsAfterFrontEnd(const Strings &Command) {
  Strings Options;
  for (const std::string &Word : Command) {
    bool IsValue = !Options.empty() &&
                   (!Word.starts_with('-') || Options.back() == "-mllvm" ||
                    Options.back() == "-target-feature");
    if (IsValue)
      Options.back() += " " + Word;
    else
      Options.push_back(Word);
  }
  llvm::erase_if(Options, [](StringRef Option) {
    return Option == "-w" || llvm::any_of(Irrelevant, [&](StringRef Prefix) {
             return Option.starts_with(Prefix);
           });
  });
  return Options;
}

} // namespace tia
