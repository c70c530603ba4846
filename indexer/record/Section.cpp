#include "indexer/record/Section.h"

namespace tia {

// Without "R" (retain), GNU ld's --gc-sections drops some records.
constexpr llvm::StringLiteral Opening =
    ".pushsection .tia,\"R\",%progbits\n.ascii \"";
constexpr llvm::StringLiteral Closing = "\"\n.popsection\n";

std::string sectionAssembly(StringRef Bytes) {
  std::string Text = Opening.str();
  Text.reserve(Bytes.size() + Bytes.size() / 8);
  // Assemblers take any other byte as it is, and an escape is slow to parse.
  auto IsSpecial = [](char C) {
    return C == '"' || C == '\\' || C == '\n' || C == '\r' || C == '\0';
  };
  while (!Bytes.empty()) {
    size_t Plain =
        std::find_if(Bytes.begin(), Bytes.end(), IsSpecial) - Bytes.begin();
    Text += Bytes.take_front(Plain);
    if (Plain < Bytes.size()) {
      Text += '\\';
      for (int Shift : {6, 3, 0})
        Text += static_cast<char>('0' + ((Bytes[Plain] >> Shift) & 7));
    }
    Bytes = Bytes.substr(Plain + 1);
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
