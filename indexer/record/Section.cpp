#include "indexer/record/Section.h"

namespace tia {

// Without "R" (retain), GNU ld's --gc-sections drops some records.
constexpr llvm::StringLiteral Opening =
    ".pushsection .tia,\"R\",%progbits\n.ascii \"";
constexpr llvm::StringLiteral Closing = "\"\n.popsection\n";

std::string sectionAssembly(StringRef Bytes) {
  std::string Text = Opening.str();
  Text.reserve(Bytes.size() * 3);
  for (unsigned char Byte : Bytes) {
    if (Byte >= ' ' && Byte <= '~' && Byte != '"' && Byte != '\\') {
      Text += static_cast<char>(Byte);
      continue;
    }
    Text += '\\';
    for (int Shift : {6, 3, 0})
      Text += static_cast<char>('0' + ((Byte >> Shift) & 7));
  }
  return Text + Closing.str();
}

std::string sectionFromAssembly(StringRef Assembly) {
  std::string Bytes;
  while (!(Assembly = Assembly.split(Opening).second).empty()) {
    StringRef Text = Assembly.split(Closing).first;
    while (!Text.empty()) {
      unsigned Byte = Text.bytes_begin()[0];
      bool Escaped = Byte == '\\' && !Text.substr(1, 3).getAsInteger(8, Byte);
      Bytes += static_cast<char>(Byte);
      Text = Text.substr(Escaped ? 4 : 1);
    }
  }
  return Bytes;
}

} // namespace tia
