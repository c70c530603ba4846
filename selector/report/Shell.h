// Shell commands that run a selection without tia.

#ifndef TIA_SELECTOR_REPORT_SHELL_H
#define TIA_SELECTOR_REPORT_SHELL_H

#include "selector/report/Formats.h"
#include "selector/run/Jobs.h"

namespace tia {

/// One word or one command for any POSIX shell, on one line. It holds nothing
/// that a CI system would take for a variable or a command.
std::string shellWord(StringRef Text);
std::string shellLine(const Strings &Words);

/// The jobs of a selection, in an order in which they can run one by one.
std::vector<Job> printedJobs(const Selection &Chosen);

enum class Filters : uint8_t { ByCase, None };

/// One line for each process, in order.
Strings directCommands(const Printable &Subject, ArrayRef<Job> Jobs,
                       Filters Mode);

/// The start of any command for CTest.
Strings ctestWords(const Project &Opened);

/// The same through CTest, which runs each entry whole.
Strings ctestCommands(const Printable &Subject, ArrayRef<Job> Jobs);

} // namespace tia

#endif
