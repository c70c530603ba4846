// Cuts shell text into words and operators, without evaluating anything.
#ifndef TIA_INDEXER_PLATFORM_SHELLTEXT_H
#define TIA_INDEXER_PLATFORM_SHELLTEXT_H

#include "support/Basics.h"
#include <optional>

namespace tia {

/// The text between two operators such as `;`, `&&`, `|` or `)`.
struct ShellCommand {
  /// They point into the text, and keep their quotes. A redirection is a word.
  std::vector<StringRef> Words;
  /// The operator after it. Empty at the end of the text.
  StringRef End;
};

/// Comments are left out. The last command may have no words.
std::vector<ShellCommand> shellCommands(StringRef Text);

/// The commands in a word's `$(...)` and backquotes.
std::vector<StringRef> substitutionsIn(StringRef Word);
/// Without its quotes. Nothing if the shell would expand it.
std::optional<std::string> literalWord(StringRef Word);
/// Whether it has the form NAME=VALUE.
bool isAssignment(StringRef Word);
/// One word that stands for Text.
std::string inSingleQuotes(StringRef Text);

} // namespace tia

#endif
