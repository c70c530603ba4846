#include "support/Printable.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

std::string printable(StringRef Text) {
  std::string Safe;
  for (size_t I = 0; I < Text.size(); ++I) {
    auto Byte = static_cast<unsigned char>(Text[I]);
    StringRef Before = Text.take_front(I);
    // GitHub acts on `::` at the start of a line and on `##[` anywhere; Azure
    // on `##vso[`; TeamCity on `##teamcity[`.
    bool StartsCommand =
        (Byte == ':' && Before.ends_with(":") &&
         Before.drop_back().trim().empty()) ||
        (Byte == '[' &&
         Before.rtrim("abcdefghijklmnopqrstuvwxyz").ends_with("##"));
    if ((Byte < ' ' && Byte != '\t') || Byte == 0x7f || StartsCommand)
      Safe += llvm::formatv("\\x{0:x-2}", unsigned{Byte}).str();
    else
      Safe += Text[I];
  }
  return Safe;
}

} // namespace tia
