#include "bench/scale/ObjectWriter.h"
#include <elf.h>

namespace tia {

template <class T> static std::string rawBytes(ArrayRef<T> Items) {
  return {reinterpret_cast<const char *>(Items.data()),
          Items.size() * sizeof(T)};
}

std::string objectFor(const Record &Unit, StringRef Packed) {
  std::string Names(1, '\0');
  auto Named = [&](StringRef Name) {
    auto At = static_cast<uint32_t>(Names.size());
    (Names += Name) += '\0';
    return At;
  };
  enum Section : uint8_t { Text = 1, Records, Stack, Table, Texts, Count };
  std::vector<Elf64_Sym> Symbols(1);
  uint32_t Locals = 0;
  for (bool IsLocal : {true, false}) {
    for (const Symbol &S : Unit.Symbols)
      if (S.Link != Linkage::Undefined &&
          (S.Link == Linkage::Local) == IsLocal) {
        int Binding = IsLocal                     ? STB_LOCAL
                      : S.Link == Linkage::Strong ? STB_GLOBAL
                                                  : STB_WEAK;
        Symbols.push_back(
            {Named(S.Name),
             static_cast<uint8_t>(ELF64_ST_INFO(Binding, STT_FUNC)), 0, Text, 0,
             1});
      }
    Locals = IsLocal ? Symbols.size() : Locals;
  }
  Elf64_Shdr Sections[Count] = {
      {},
      {Named(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
      {Named(".tia"), SHT_PROGBITS},
      {Named(".note.GNU-stack"), SHT_PROGBITS},
      {Named(".symtab"), SHT_SYMTAB, 0, 0, 0, 0, Texts, Locals, 8,
       sizeof(Elf64_Sym)},
      {Named(".strtab"), SHT_STRTAB}};
  std::string Bytes(sizeof(Elf64_Ehdr), '\0');
  auto Place = [&](Section Which, StringRef Content) {
    Sections[Which].sh_offset = Bytes.size();
    Sections[Which].sh_size = Content.size();
    Bytes += Content;
    Bytes.resize((Bytes.size() + 7) / 8 * 8);
  };
  Place(Text, "\xc3");
  Place(Records, Packed);
  Place(Table, rawBytes<Elf64_Sym>(Symbols));
  Place(Texts, Names);
  Elf64_Ehdr Head{
      {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      ET_REL,
      EM_X86_64,
      EV_CURRENT,
      0,
      0,
      Bytes.size(),
      0,
      sizeof(Elf64_Ehdr),
      0,
      0,
      sizeof(Elf64_Shdr),
      Count,
      Texts};
  return Bytes.replace(0, sizeof(Head), rawBytes<Elf64_Ehdr>(Head)) +
         rawBytes<Elf64_Shdr>(Sections);
}

} // namespace tia
