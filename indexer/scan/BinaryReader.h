// Reads the binaries of a build, each once.
#ifndef TIA_INDEXER_SCAN_BINARYREADER_H
#define TIA_INDEXER_SCAN_BINARYREADER_H

#include "indexer/platform/LinkInputs.h"
#include "indexer/platform/Loader.h"
#include "indexer/platform/ObjectFiles.h"
#include "indexer/record/RecordCodec.h"
#include "indexer/scan/StandIns.h"
#include <unordered_map>
#include <variant>

namespace tia {

/// A binary, and what is needed to tell whether it is up to date.
struct BuiltBinary {
  /// Real.
  std::string Path;
  std::shared_ptr<const Binary> Content;
  /// For each unit, the object or archive that it came from, or else Path.
  Strings UnitOrigins;
  /// The files that its foreign code and its link options came from.
  Strings ForeignInputs;
  /// An object on the link line whose record is not the one in the binary.
  std::string UnlinkedObject;
  /// The units among its own that the plugin did not record.
  std::vector<const StandIn *> StoodIn;
  std::string Interpreter;
  /// As in LinkedFile.
  Hash Needs = 0;
  /// The objects and archives on its link line, as far as they are known.
  std::vector<LinkInput> Offered;
};

/// An object file that the linker could have taken.
struct LinkPart {
  /// The object itself or its archive, or the binary if its link is unknown.
  std::string Container;
  /// Null for foreign code.
  std::shared_ptr<const Record> Unit;
  const Member *Foreign = nullptr;
  /// It is taken only if something needs a name that it defines.
  bool IsLazy = false;
  /// Null unless Unit is a stand-in.
  const StandIn *StoodIn = nullptr;
};

/// With the name that it has in a binary. File is portable.
ForeignObject foreignMember(const Member &Object, StringRef File);

class BinaryReader {
public:
  BinaryReader(Workspace &Paths, BuildRules &Rules, Cache &Memos,
               const ExtractionOptions &Extraction)
      : Parsed(Paths, Rules, Memos, Extraction), Paths(Paths), Rules(Rules),
        Memos(Memos) {}

  /// Never fails: what goes wrong is in Binary::Problem.
  const BuiltBinary &read(StringRef Path, BinaryKind Kind);
  /// Reads them ahead, on all cores.
  void readAll(ArrayRef<std::pair<std::string, BinaryKind>> Files);

  /// The shared libraries that the loader would map for Program, in order.
  Expected<std::vector<const BuiltBinary *>>
  librariesOf(const BuiltBinary &Program, const Command &Run);

  /// Each of Built's units is among them.
  std::vector<LinkPart> partsOf(const BuiltBinary &Built);
  /// Decodes records and makes them portable.
  Expected<std::vector<std::shared_ptr<const Record>>>
  unitsIn(StringRef Frames);

  /// Refresh them before the first read.
  StandIns Parsed;
  Loader Loading;
  /// Whether a stand-in also covers what only the real compiler sees. That
  /// ties all of a unit's code together, which would hide dead code.
  bool AddsUnseenCode = true;
  RecordParts Parts = RecordParts::WithoutDeclarations;

private:
  /// A binary while it is read.
  struct Draft {
    BuiltBinary *Built = nullptr;
    std::shared_ptr<Binary> Result;
    /// Nothing for an archive, or for a file that cannot be read.
    std::optional<LinkedFile> File;
    /// From before it was read.
    std::optional<FileStatus> Status;
    std::vector<Frame> Frames;
    /// Why its records cannot be used.
    std::string Problem;
  };

  void readTogether(llvm::MutableArrayRef<Draft> Drafts);
  Error readArchive(BuiltBinary &Built, Binary &Result);
  void addLinkedCode(Draft &Own);
  void publish(Draft &Own);

  // In UnitReading.cpp.
  enum class Indexing : uint8_t { Offer, Skip };
  /// The frames of one file, and what is to get their records.
  struct Section {
    ArrayRef<Frame> Frames;
    BufferOwner Owner;
    Binary &Result;
    std::string &Problem;
  };
  void addUnits(ArrayRef<Section> Sections, Indexing Store);
  Error addUnits(StringRef Frames, const BufferOwner &Owner, Binary &Result,
                 Indexing Store);
  /// Object is a member of the input file Path.
  Error addMemberUnits(const Member &Object, StringRef Path, Binary &Result,
                       Indexing Store);
  /// Several threads may call this one. It gives the main file as it was.
  std::string makeFilesPortable(Record &Unit);
  void makeTextsPortable(Record &Unit);

  // In LinkReading.cpp. Several threads may each read one link, unless there
  // are stand-ins.
  void addLinkInputs(const LinkedFile &File, BuiltBinary &Built,
                     Binary &Result);
  void addForeignSources(const Strings &Objects, Binary &Result);
  Expected<const InputFile &> input(const LinkInput &Input);
  Expected<InputFile> readInput(const LinkInput &Input);

  // In StandInLinks.cpp.
  /// Null if its frame is damaged.
  std::shared_ptr<const Record> recordOf(const StandIn &Unit);
  /// Null unless it has a usable record.
  const StandIn *standInFor(const Member &Object, StringRef Container);
  void guessLinkInputs(StringRef Path, const LinkedFile &File,
                       LinkInputs &Link) const;
  /// A foreign object of a binary, and the stand-in that can replace it.
  struct Replacement {
    const StandIn *Unit = nullptr;
    std::string Container;
  };
  void replaceForeign(ArrayRef<Replacement> Replacements,
                      ArrayRef<StringRef> Order, BuiltBinary &Built,
                      Binary &Result);

  Workspace &Paths;
  BuildRules &Rules;
  Cache &Memos;
  llvm::StringMap<BuiltBinary> Binaries;
  /// The file, or why it cannot be read.
  OnceEach<std::string, std::variant<InputFile, std::string>> Inputs;
  /// For the three tables below.
  std::mutex Mutex;
  llvm::StringMap<Strings> OutputsByName;
  /// By object files. The build tool is slow to ask.
  std::map<Strings, Strings> ForeignSources;
  /// By directory and spelling, the portable paths of the files that units
  /// read.
  llvm::StringMap<llvm::StringMap<std::string>> PortablePaths;
  std::unordered_map<Hash, std::shared_ptr<const Record>> Records;
  std::map<const StandIn *, std::shared_ptr<const Record>> Adapted;
};

} // namespace tia

#endif
