#include "indexer/platform/ObjectFiles.h"
#include "indexer/platform/Commands.h"
#include "indexer/record/Fields.h"
#include "indexer/record/Probes.h"
#include "indexer/record/Section.h"
#include "support/Files.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;
using namespace llvm::object;

namespace tia {
namespace {

template <class T> T orEmpty(Expected<T> Value) {
  return expectedToOptional(std::move(Value)).value_or(T());
}

StringRef sectionContent(const ELFObjectFileBase &File, StringRef Name) {
  for (const SectionRef &Section : File.sections())
    if (orEmpty(Section.getName()) == Name)
      return orEmpty(Section.getContents());
  return "";
}

void addSymbols(ELFObjectFileBase::elf_symbol_iterator_range Symbols,
                ForeignObject &Code, Strings &StrongDefines) {
  for (ELFSymbolRef Symbol : Symbols) {
    if (Symbol.getBinding() == ELF::STB_LOCAL)
      continue;
    // `.symver` leaves a version in the name.
    StringRef Name = orEmpty(Symbol.getName()).split('@').first;
    if (orEmpty(Symbol.getFlags()) & SymbolRef::SF_Undefined) {
      Code.Imports.push_back(Name.str());
      continue;
    }
    Code.Defines.push_back(Name.str());
    if (Symbol.getBinding() == ELF::STB_GLOBAL)
      StrongDefines.push_back(Name.str());
  }
}

void addSection(StringRef Name, ForeignObject &Code) {
  auto IsOneOf = [&](std::initializer_list<StringRef> Families) {
    return any_of(Families, [&](StringRef Family) {
      StringRef Rest = Name;
      return Rest.consume_front(Family) && (Rest.empty() || Rest[0] == '.');
    });
  };
  if (IsOneOf({".init_array", ".fini_array", ".preinit_array", ".ctors",
               ".dtors", ".init", ".fini"}))
    Code.HasInitializers = true;
  else if (!Name.empty() &&
           !IsOneOf({".text", ".data", ".rodata", ".bss", ".tdata", ".tbss",
                     ".eh_frame", ".gcc_except_table", ".note", ".gnu", ".ARM",
                     ".sframe", ".sdata", ".sbss", ".stapsdt"}))
    Code.Sections.push_back(Name.str());
}

bool isLoaded(const SectionRef &Section) {
  return (ELFSectionRef(Section).getFlags() & ELF::SHF_ALLOC) != 0;
}

Hash hashLoadedParts(const ELFObjectFileBase &File) {
  FieldWriter Out;
  auto AddSymbol = [&](ELFSymbolRef Symbol) {
    Out(hashOf(orEmpty(Symbol.getName())), orEmpty(Symbol.getValue()),
        Symbol.getSize(), orEmpty(Symbol.getFlags()));
    if (auto In = expectedToOptional(Symbol.getSection());
        In && *In != File.section_end())
      Out(hashOf(orEmpty((*In)->getName())));
  };
  for (const SectionRef &Section : File.sections()) {
    if (isLoaded(Section))
      Out(hashOf(orEmpty(Section.getName())), Section.getSize(),
          Section.getAlignment().value(), ELFSectionRef(Section).getFlags(),
          hashOf(orEmpty(Section.getContents())));
    auto Target = expectedToOptional(Section.getRelocatedSection());
    if (!Target || *Target == File.section_end() || !isLoaded(**Target))
      continue;
    for (ELFRelocationRef Relocation : Section.relocations()) {
      Out(Relocation.getOffset(), Relocation.getType(),
          static_cast<uint64_t>(orEmpty(Relocation.getAddend())));
      if (Relocation.getSymbol() != File.symbol_end())
        AddSymbol(*Relocation.getSymbol());
    }
  }
  for (ELFSymbolRef Symbol : File.symbols())
    if (Symbol.getBinding() != ELF::STB_LOCAL)
      AddSymbol(Symbol);
  return hashOf(Out.Bytes);
}

Error readElfMember(MemoryBufferRef Bytes, DebugInformation Mode,
                    SymbolsOf Which, Member &Out) {
  auto Object = ObjectFile::createELFObjectFile(Bytes);
  if (!Object)
    return Object.takeError();
  const auto &File = cast<ELFObjectFileBase>(**Object);
  Out.Records = sectionContent(File, SectionName);
  if (!Out.Records.empty() && Which == SymbolsOf::ForeignCode)
    return Error::success();
  addSymbols(File.symbols(), Out.Code, Out.StrongDefines);
  bool IsGccLto = false;
  for (const SectionRef &Section : File.sections()) {
    StringRef Name = orEmpty(Section.getName());
    IsGccLto |= Name.starts_with(".gnu.lto_");
    if (isLoaded(Section) && Section.getSize() > 0)
      addSection(Name, Out.Code);
  }
  if (IsGccLto)
    return failure("it holds GCC's LTO code");
  Out.Code.Content = Mode == DebugInformation::Skip ? hashLoadedParts(File)
                                                    : hashOf(Bytes.getBuffer());
  return Error::success();
}

Error readBitcodeMember(MemoryBufferRef Bytes, SymbolsOf Which, Member &Out) {
  LLVMContext Context;
  Expected<std::vector<BitcodeModule>> Parts = getBitcodeModuleList(Bytes);
  if (!Parts)
    return Parts.takeError();
  for (BitcodeModule &Part : *Parts) {
    auto Unit = Part.getLazyModule(Context, /*ShouldLazyLoadMetadata=*/true,
                                   /*IsImporting=*/false);
    if (!Unit)
      return Unit.takeError();
    auto Section = std::make_shared<std::string>(
        sectionFromAssembly((*Unit)->getModuleInlineAsm()));
    if (Out.Records.empty()) {
      Out.Records = *Section;
      Out.Owner = Section;
    }
    if (!Out.Records.empty() && Which == SymbolsOf::ForeignCode)
      return Error::success();
    Out.Code.HasInitializers |= !(*Unit)->getModuleInlineAsm().empty();
    for (const GlobalValue &Global : (*Unit)->global_values()) {
      std::string Name = Global.getName().ltrim('\1').str();
      Out.Code.HasInitializers |=
          Name == "llvm.global_ctors" || Name == "llvm.global_dtors";
      if (Name.starts_with("llvm."))
        continue;
      if (isa<GlobalObject>(Global))
        addSection(Global.getSection(), Out.Code);
      if (Global.isDeclarationForLinker())
        Out.Code.Imports.push_back(Name);
      else if (!Global.hasLocalLinkage())
        Out.Code.Defines.push_back(Name);
      if (!Global.isDeclaration() && Global.hasExternalLinkage())
        Out.StrongDefines.push_back(Name);
    }
  }
  Out.Code.Content = hashOf(Bytes.getBuffer());
  return Error::success();
}

bool isObject(file_magic Magic) {
  return Magic == file_magic::bitcode || Magic == file_magic::elf_relocatable;
}

Error addMember(MemoryBufferRef Bytes, DebugInformation Mode, SymbolsOf Which,
                InputFile &Out) {
  Member &Added = Out.Members.emplace_back();
  if (Error Failed = identify_magic(Bytes.getBuffer()) == file_magic::bitcode
                         ? readBitcodeMember(Bytes, Which, Added)
                         : readElfMember(Bytes, Mode, Which, Added))
    return Failed;
  Added.HasRecords = !Added.Records.empty();
  for (const Frame &Packed : orEmpty(splitFrames(Added.Records)))
    Added.Keys.push_back(Packed.Key);
  return Error::success();
}

Error addArchive(MemoryBufferRef Bytes, DebugInformation Mode, SymbolsOf Which,
                 InputFile &Out) {
  auto Library = Archive::create(Bytes);
  if (!Library)
    return Library.takeError();
  Error Broken = Error::success();
  for (const Archive::Child &Child : (*Library)->children(Broken)) {
    Expected<MemoryBufferRef> Content = Child.getMemoryBufferRef();
    if (Content && !isObject(identify_magic(Content->getBuffer())))
      continue;
    if (Error Failed = Content ? addMember(*Content, Mode, Which, Out)
                               : Content.takeError())
      return joinErrors(std::move(Failed), std::move(Broken));
    Member &Added = Out.Members.back();
    Added.Name = orEmpty(Child.getName());
    // The members of a thin archive are files of their own.
    if ((*Library)->isThin()) {
      auto Copy = std::make_shared<std::string>(Added.Records);
      Added.Records = *Copy;
      Added.Owner = Copy;
    }
  }
  return Broken;
}

template <class Kind>
Hash hashOfNeeds(const ELFFile<Kind> &File, StringRef Names) {
  Hash Needs = combine(File.getHeader().e_machine, Kind::Is64Bits);
  for (const auto &Entry : orEmpty(File.dynamicEntries()))
    if (is_contained({ELF::DT_NEEDED, ELF::DT_RPATH, ELF::DT_RUNPATH,
                      ELF::DT_SONAME, ELF::DT_FILTER, ELF::DT_AUXILIARY},
                     Entry.getTag()))
      Needs = combine(Needs + Entry.getTag(),
                      hashOf(Names.substr(Entry.getVal()).split('\0').first));
    else if (Entry.getTag() == ELF::DT_FLAGS_1)
      Needs = combine(Needs, Entry.getVal());
  return Needs;
}

/// SymbolRef finds its table anew for each question, and a large build has
/// millions of symbols. So Visit gets the file by its own type, the symbols of
/// a table, and their names.
void forEachTable(const ELFObjectFileBase &File, uint32_t Type, auto Visit) {
  auto Try = [&](const auto *Typed) {
    if (!Typed)
      return;
    const auto &Own = Typed->getELFFile();
    for (const auto &Table : orEmpty(Own.sections()))
      if (Table.sh_type == Type)
        Visit(Own, orEmpty(Own.symbols(&Table)),
              orEmpty(Own.getStringTableForSymtab(Table)));
  };
  Try(dyn_cast<ELF64LEObjectFile>(&File));
  Try(dyn_cast<ELF64BEObjectFile>(&File));
  Try(dyn_cast<ELF32LEObjectFile>(&File));
  Try(dyn_cast<ELF32BEObjectFile>(&File));
}

/// Visit gets the name, and whether the file defines it.
void forEachDynamicSymbol(const ELFObjectFileBase &File, auto Visit) {
  forEachTable(
      File, ELF::SHT_DYNSYM, [&](auto &, auto Symbols, StringRef Names) {
        for (const auto &Symbol : Symbols)
          if (Symbol.getBinding() != ELF::STB_LOCAL)
            Visit(orEmpty(Symbol.getName(Names)), !Symbol.isUndefined());
      });
}

void addLinkedSymbols(const auto &Symbols, StringRef Names, LinkedFile &Out) {
  for (const auto &Symbol : Symbols) {
    const char *Name =
        Symbol.st_name < Names.size() ? Names.data() + Symbol.st_name : "";
    // GNU ld and gold define the names of a version script's nodes.
    if (Symbol.isAbsolute() && Symbol.getType() == ELF::STT_OBJECT &&
        Symbol.st_value == 0)
      continue;
    if (Symbol.getBinding() == ELF::STB_GLOBAL && !Symbol.isUndefined())
      Out.StrongDefines.push_back(Name);
    else if (Symbol.getType() == ELF::STT_FILE)
      Out.SourceFiles.push_back(Name);
  }
}

/// Every library that links crtbeginS.o has one entry in each array, and an
/// `_init` at the start of `.init`. Those do nothing of note.
bool hasOwnInitializers(const ELFObjectFileBase &File, const Strings &Imports) {
  size_t Usual = is_contained(Imports, "_ITM_registerTMCloneTable")
                     ? File.getBytesInAddress()
                     : 0;
  uint64_t UsualFunctions[2] = {};
  for (const SectionRef &Section : File.sections()) {
    StringRef Name = orEmpty(Section.getName());
    if (is_contained({".init_array", ".fini_array", ".ctors", ".dtors"},
                     Name) &&
        Section.getSize() > Usual)
      return true;
    if (Name == ".init" || Name == ".fini")
      UsualFunctions[Name == ".fini"] = Section.getAddress();
  }
  const auto *Common = dyn_cast<ELF64LEObjectFile>(&File);
  return !Common || File.sections().empty() ||
         any_of(orEmpty(Common->getELFFile().dynamicEntries()),
                [&](const auto &Entry) {
                  return (Entry.getTag() == ELF::DT_INIT ||
                          Entry.getTag() == ELF::DT_FINI) &&
                         !is_contained(UsualFunctions, Entry.getPtr());
                });
}

} // namespace

Expected<InputFile> readInputFile(StringRef Path, DebugInformation Mode,
                                  SymbolsOf Which) {
  Expected<Buffer> Bytes = readFile(Path);
  if (!Bytes)
    return Bytes.takeError();
  InputFile Result;
  file_magic Magic = identify_magic((*Bytes)->getBuffer());
  if (Magic == file_magic::archive) {
    Result.Kind = InputKind::Archive;
    if (Error Failed = addArchive(**Bytes, Mode, Which, Result))
      return Failed;
  } else if (isObject(Magic)) {
    Result.Kind = InputKind::Object;
    if (Error Failed = addMember(**Bytes, Mode, Which, Result))
      return Failed;
  } else if ((*Bytes)->getBuffer().starts_with(ELF::ElfMagic)) {
    Result.Kind = InputKind::Linked;
  }
  BufferOwner Owner = std::move(*Bytes);
  for (Member &Object : Result.Members)
    if (Object.HasRecords && !Object.Owner)
      Object.Owner = Owner;
  return Result;
}

Expected<const InputFile &> InputFiles::read(const std::string &Path) {
  const auto &Read =
      Known.get(Path, [&]() -> std::variant<InputFile, std::string> {
        Expected<InputFile> File = readInputFile(
            Path, pathBelow(BuildDirectory, Path) ? DebugInformation::Skip
                                                  : DebugInformation::Hash);
        if (!File)
          return toString(File.takeError());
        if (File->Kind == InputKind::Object)
          File->Members.front().releaseFile();
        return std::move(*File);
      });
  if (const auto *Problem = std::get_if<std::string>(&Read))
    return failure(*Problem);
  return std::get<InputFile>(Read);
}

ForeignObject foreignMember(const Member &Object, StringRef File) {
  ForeignObject Code = Object.Code;
  Code.Name = Object.Name.empty()
                  ? File.str()
                  : (File + "(" + sys::path::filename(Object.Name) + ")").str();
  return Code;
}

ForeignObject LinkedFile::asForeign() const {
  ForeignObject Code;
  forEachDynamicSymbol(*Parsed, [&](StringRef Name, bool IsDefined) {
    (IsDefined ? Code.Defines : Code.Imports).push_back(Name.str());
  });
  Code.HasInitializers = hasOwnInitializers(*Parsed, Code.Imports);
  return Code;
}

std::vector<Hash> LinkedFile::exports() const {
  std::vector<Hash> Hashes;
  forEachDynamicSymbol(*Parsed, [&](StringRef Name, bool IsDefined) {
    if (IsDefined)
      Hashes.push_back(hashOf(Name));
  });
  return Hashes;
}

std::vector<StringRef> LinkedFile::initializerOrder() const {
  std::map<uint64_t, StringRef> ByAddress;
  forEachTable(
      *Parsed, ELF::SHT_SYMTAB, [&](auto &, auto Symbols, StringRef Names) {
        std::optional<StringRef> Source;
        for (const auto &Symbol : Symbols)
          if (Symbol.getType() == ELF::STT_FILE)
            Source = orEmpty(Symbol.getName(Names));
          else if (Symbol.getBinding() == ELF::STB_LOCAL && Source &&
                   Names.substr(Symbol.st_name).starts_with("_GLOBAL__sub_I_"))
            ByAddress[Symbol.st_value] = *Source;
      });
  auto Sources = make_second_range(ByAddress);
  return {Sources.begin(), Sources.end()};
}

Expected<LinkedFile> readLinkedFile(StringRef Path) {
  Expected<Buffer> Bytes = readFile(Path);
  if (!Bytes)
    return Bytes.takeError();
  if (!(*Bytes)->getBuffer().starts_with(ELF::ElfMagic))
    return failure("it is not an ELF file");
  auto Object = ObjectFile::createELFObjectFile(**Bytes);
  if (!Object)
    return Object.takeError();
  const auto &File = cast<ELFObjectFileBase>(**Object);

  LinkedFile Result;
  Result.Records = sectionContent(File, SectionName);
  Result.HasProbes = !sectionContent(File, ProbeSection).empty();
  Result.Interpreter = sectionContent(File, ".interp").rtrim('\0');
  forEachTable(File, ELF::SHT_DYNSYM, [&](auto &Own, auto, StringRef Names) {
    Result.Needs = hashOfNeeds(Own, Names);
  });
  forEachTable(File, ELF::SHT_SYMTAB,
               [&](auto &, auto Symbols, StringRef Names) {
                 addLinkedSymbols(Symbols, Names, Result);
               });
  for (const SectionRef &Section : File.dynamic_relocation_sections())
    for (const RelocationRef &Relocation : Section.relocations()) {
      if (getELFRelocationTypeName(File.getEMachine(), Relocation.getType())
              .ends_with("_COPY") &&
          Relocation.getSymbol() != File.symbol_end())
        Result.CopiedVariables.push_back(
            orEmpty(Relocation.getSymbol()->getName()));
    }
  Result.Owner = std::move(*Bytes);
  Result.Parsed = unique_dyn_cast<ELFObjectFileBase>(*Object);
  return Result;
}

std::optional<BinaryKind> binaryKindOf(StringRef Path) {
  file_magic Magic = magicOf(Path).value_or(file_magic::unknown);
  if (Magic == file_magic::archive)
    return BinaryKind::Archive;
  if (Magic == file_magic::elf_executable)
    return BinaryKind::Executable;
  if (Magic != file_magic::elf_shared_object)
    return std::nullopt;
  // A position-independent executable has the same type as a library.
  if (isCompiledFile(Path))
    return BinaryKind::SharedLibrary;
  std::optional<Buffer> Bytes = expectedToOptional(readFile(Path));
  auto Object =
      Bytes ? expectedToOptional(ObjectFile::createELFObjectFile(**Bytes))
            : std::nullopt;
  const auto *File = Object ? dyn_cast<ELF64LEObjectFile>(&**Object) : nullptr;
  bool IsLibrary =
      File && sectionContent(*File, ".interp").empty() &&
      none_of(orEmpty(File->getELFFile().dynamicEntries()), [](const auto &E) {
        return E.getTag() == ELF::DT_FLAGS_1 && (E.getVal() & ELF::DF_1_PIE);
      });
  return IsLibrary ? BinaryKind::SharedLibrary : BinaryKind::Executable;
}

} // namespace tia
