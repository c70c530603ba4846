#include "indexer/build/ObjectFiles.h"
#include "indexer/build/BuildRules.h"
#include "indexer/build/Files.h"
#include "indexer/record/Fields.h"
#include "indexer/record/Section.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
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

Error readElfMember(MemoryBufferRef Bytes, DebugInformation Mode, Member &Out) {
  auto Object = ObjectFile::createELFObjectFile(Bytes);
  if (!Object)
    return Object.takeError();
  const auto &File = cast<ELFObjectFileBase>(**Object);
  Out.Records = sectionContent(File, SectionName);
  if (!Out.Records.empty())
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

Error readBitcodeMember(MemoryBufferRef Bytes, Member &Out) {
  LLVMContext Context;
  Expected<std::vector<BitcodeModule>> Parts = getBitcodeModuleList(Bytes);
  if (!Parts)
    return Parts.takeError();
  for (BitcodeModule &Part : *Parts) {
    auto Unit = Part.getLazyModule(Context, /*ShouldLazyLoadMetadata=*/true,
                                   /*IsImporting=*/false);
    if (!Unit)
      return Unit.takeError();
    Out.Records += sectionFromAssembly((*Unit)->getModuleInlineAsm());
    if (!Out.Records.empty())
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

Error addMember(MemoryBufferRef Bytes, DebugInformation Mode, InputFile &Out) {
  Member &Added = Out.Members.emplace_back();
  return identify_magic(Bytes.getBuffer()) == file_magic::bitcode
             ? readBitcodeMember(Bytes, Added)
             : readElfMember(Bytes, Mode, Added);
}

Error addArchive(MemoryBufferRef Bytes, DebugInformation Mode, InputFile &Out) {
  auto Library = Archive::create(Bytes);
  if (!Library)
    return Library.takeError();
  Error Broken = Error::success();
  for (const Archive::Child &Child : (*Library)->children(Broken)) {
    Expected<MemoryBufferRef> Content = Child.getMemoryBufferRef();
    if (Content && !isObject(identify_magic(Content->getBuffer())))
      continue;
    if (Error Failed =
            Content ? addMember(*Content, Mode, Out) : Content.takeError())
      return joinErrors(std::move(Failed), std::move(Broken));
    Out.Members.back().Name = orEmpty(Child.getName());
  }
  return Broken;
}

/// Every library that links crtbeginS.o has one entry in each array, and an
/// `_init` at the start of `.init`. Those do nothing of note.
bool hasOwnInitializers(const ELFObjectFileBase &File,
                        const ForeignObject &Code) {
  size_t Usual = is_contained(Code.Imports, "_ITM_registerTMCloneTable")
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

Expected<InputFile> readInputFile(StringRef Path, DebugInformation Mode) {
  Expected<Buffer> Bytes = readFile(Path);
  if (!Bytes)
    return Bytes.takeError();
  InputFile Result;
  file_magic Magic = identify_magic((*Bytes)->getBuffer());
  if (Magic == file_magic::archive) {
    Result.Kind = InputKind::Archive;
    if (Error Failed = addArchive(**Bytes, Mode, Result))
      return Failed;
  } else if (isObject(Magic)) {
    Result.Kind = InputKind::Object;
    if (Error Failed = addMember(**Bytes, Mode, Result))
      return Failed;
  } else if ((*Bytes)->getBuffer().starts_with(ELF::ElfMagic)) {
    Result.Kind = InputKind::Linked;
  }
  return Result;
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
  Result.Interpreter = sectionContent(File, ".interp").rtrim('\0');
  Strings Unused;
  addSymbols(File.getDynamicSymbolIterators(), Result.Code, Unused);
  Result.Code.HasInitializers = hasOwnInitializers(File, Result.Code);
  std::map<uint64_t, std::string> Initializers;
  for (ELFSymbolRef Symbol : File.symbols()) {
    if (Symbol.getELFType() == ELF::STT_FILE)
      Result.SourceFiles.push_back(orEmpty(Symbol.getName()).str());
    else if (!Result.SourceFiles.empty() &&
             orEmpty(Symbol.getName()).starts_with("_GLOBAL__sub_I_"))
      Initializers[orEmpty(Symbol.getValue())] = Result.SourceFiles.back();
    else if (Symbol.getBinding() == ELF::STB_GLOBAL &&
             !(orEmpty(Symbol.getFlags()) & SymbolRef::SF_Undefined))
      Result.StrongDefines.push_back(orEmpty(Symbol.getName()).str());
  }
  append_range(Result.InitializerOrder, make_second_range(Initializers));
  for (const SectionRef &Section : File.dynamic_relocation_sections())
    for (const RelocationRef &Relocation : Section.relocations()) {
      if (Relocation.getSymbol() == File.symbol_end())
        continue;
      SmallString<32> Type;
      Relocation.getTypeName(Type);
      if (Type.ends_with("_COPY"))
        Result.CopiedVariables.push_back(
            orEmpty(Relocation.getSymbol()->getName()).str());
    }
  return Result;
}

std::optional<BinaryKind> binaryKindOf(StringRef Path) {
  file_magic Magic = file_magic::unknown;
  if (!isRegularFile(Path) || identify_magic(Path, Magic))
    return std::nullopt;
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
