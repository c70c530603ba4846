// Reads the binaries of a build, each once. A binary's section gives its
// records (RecordPool.h), or else its inputs do (Stripped.h). Its link gives
// the foreign code (LinkInputs.h, LinkMatch.h), and stand-ins replace what they
// can of that (StandInLinks.h).
#ifndef TIA_INDEXER_SCAN_BINARYREADER_H
#define TIA_INDEXER_SCAN_BINARYREADER_H

#include "indexer/platform/LinkMatch.h"
#include "indexer/platform/Loader.h"
#include "indexer/scan/StandInLinks.h"
#include "indexer/scan/Stripped.h"

namespace tia {

/// A binary, and what is needed to tell whether it is up to date.
struct BuiltBinary {
  /// Real.
  std::string Path;
  std::shared_ptr<const Binary> Content;
  /// For each unit, the object or archive that it came from, or else Path.
  Strings UnitOrigins;
  /// The files that its foreign code and any recovered records came from.
  Strings ForeignInputs;
  /// A linker script, a version script or the like that is newer than it.
  std::string UnlinkedScript;
  /// An object on the link line whose record is not the one in the binary.
  std::string UnlinkedObject;
  /// The units among its own that the plugin did not record.
  std::vector<const StandIn *> StoodIn;
  std::string Interpreter;
  /// As in LinkedFile.
  Hash Needs = 0;
  /// The objects and archives on its link line, as far as they are known.
  std::vector<LinkInput> Offered;
  Stripping Stripped = Stripping::None;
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

class BinaryReader {
public:
  BinaryReader(Workspace &Paths, BuildRules &Rules, Cache &Memos,
               const ExtractionOptions &Extraction)
      : Parsed(Paths, Rules, Memos, Extraction), Records(Paths),
        Substitutes(Parsed, Records, Paths), Paths(Paths), Rules(Rules),
        Memos(Memos), Inputs(Paths.BuildDirectory) {}

  /// Never fails: what goes wrong is in Binary::Problem.
  const BuiltBinary &read(StringRef Path, BinaryKind Kind);
  /// Reads them ahead, on all cores.
  void readAll(ArrayRef<std::pair<std::string, BinaryKind>> Files);

  /// The shared libraries that the loader would map for Program, in order.
  Expected<std::vector<const BuiltBinary *>>
  librariesOf(const BuiltBinary &Program, const Command &Run);

  /// Each of Built's units is among them.
  std::vector<LinkPart> partsOf(const BuiltBinary &Built);

  /// With the remedy. Empty unless Linked was read here, and is or seems to be
  /// stripped of records that cannot be recovered.
  std::string noteOnStripping(const Binary &Linked) const;
  /// What is not exact about all that was read, with the remedy.
  Strings notes() const;

  /// Refresh them before the first read.
  StandIns Parsed;
  RecordPool Records;
  StandInRecords Substitutes;

private:
  /// A binary while it is read.
  struct Draft {
    BuiltBinary &Built;
    Binary Result;
    /// From before it was read.
    std::optional<FileStatus> Status;
    /// Nothing for an archive, or for a file that cannot be read.
    std::optional<LinkedFile> File;
    /// Why its records cannot be used.
    std::string Problem;
    RecordSection Section;
  };

  void readTogether(llvm::MutableArrayRef<Draft> Drafts);
  void findRecords(Draft &Own);
  Error readArchive(Draft &Own);
  void addLinkedCode(Draft &Own);
  void addLinkInputs(Draft &Own);
  void addForeignCode(ArrayRef<ForeignPart> Parts, Draft &Own);
  Strings sourcesOf(const Strings &Objects);
  void publish(Draft &Own);

  Workspace &Paths;
  BuildRules &Rules;
  Cache &Memos;
  InputFiles Inputs;
  Loader Loading;
  llvm::StringMap<BuiltBinary> Binaries;
  /// By object files. The build tool is slow to ask.
  OnceEach<Strings, Strings> ForeignSources;
};

} // namespace tia

#endif
