// The compiler options that a change of the IR would not reveal.
#ifndef TIA_CLANG_PLUGIN_OPTIONS_H
#define TIA_CLANG_PLUGIN_OPTIONS_H

#include "support/Basics.h"

namespace tia {

/// Takes the words of a `clang -cc1` command, and joins each option with its
/// value. An option is kept unless it is known not to matter.
Strings optionsAfterFrontEnd(const Strings &Command);

} // namespace tia

#endif
