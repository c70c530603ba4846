// Makes text from a build or a test safe to print.
#ifndef TIA_SUPPORT_PRINTABLE_H
#define TIA_SUPPORT_PRINTABLE_H

#include "support/Basics.h"

namespace tia {

/// One line that neither a terminal nor a CI service takes for a command.
std::string printable(StringRef Text);

} // namespace tia

#endif
