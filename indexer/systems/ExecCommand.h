// Reads a command that has `tia exec` in front. The launcher uses it too, so it
// needs no library.
#ifndef TIA_INDEXER_SYSTEMS_EXECCOMMAND_H
#define TIA_INDEXER_SYSTEMS_EXECCOMMAND_H

#include "support/Basics.h"

namespace tia {

struct ExecCommand {
  /// How many words precede the test's own command. 0 if it does not start with
  /// `tia exec`, or makes no sense.
  ptrdiff_t Length = 0;
  std::string BuildDirectory;
  bool UsesPasses = true;
};

inline ExecCommand parseExecCommand(ArrayRef<std::string> Words) {
  ExecCommand Found;
  if (Words.size() < 3 ||
      !((Words[1] == "exec" && ("/" + Words[0]).ends_with("/tia")) ||
        (Words[1] == "--exec" && Words[0].ends_with("/tia/launch"))))
    return Found;
  ArrayRef<std::string> Rest = Words.drop_front(2);
  while (Rest.size() > 1 && Rest[0].starts_with('-') && Rest[0] != "--") {
    if (Rest[0] == "-p")
      Found.BuildDirectory = (Rest = Rest.drop_front())[0];
    else if (Rest[0] == "--no-cache")
      Found.UsesPasses = false;
    else
      return {};
    Rest = Rest.drop_front();
  }
  Rest = Rest.drop_front(!Rest.empty() && Rest[0] == "--");
  if (!Rest.empty() && !Rest[0].starts_with('-'))
    Found.Length = Rest.begin() - Words.begin();
  return Found;
}

} // namespace tia

#endif
