// The half of bench/scale.py that needs tia's own code.
//
//   records generate ROOT UNITS   writes sources and objects, and prints a plan
//   records edit ROOT UNIT        changes one function
//   records restore ROOT UNIT     changes it back
//   records decode BINARY...      decodes each record once, and keeps none
//   records list PROGRAM...       lists their tests, as tia does
//   records shape BINARY...       describes the records
#include "bench/scale/ObjectWriter.h"
#include "bench/scale/Synthetic.h"
#include "indexer/platform/ObjectFiles.h"
#include "indexer/record/RecordCodec.h"
#include "indexer/store/Units.h"
#include "selector/frameworks/Framework.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include <map>
#include <mutex>

using namespace tia;

static const llvm::ExitOnError OrExit("records: ");

static void writeFile(const std::string &Path, StringRef Content) {
  OrExit(llvm::errorCodeToError(
      llvm::sys::fs::create_directories(llvm::sys::path::parent_path(Path))));
  OrExit(writeAtomically(Path, Content));
}

/// Does what the compiler and the plugin would.
static void writeUnit(const SyntheticUnit &Plan, const std::string &Root,
                      bool IsEdited) {
  Record Unit = Plan.record(Root, IsEdited);
  std::string Packed = OrExit(encodeRecord(Unit)),
              Object = Root + "/build/" + Plan.source() + ".o";
  writeFile(Unit.mainFile().str(), syntheticText(Plan.source(), IsEdited));
  writeFile(Object, objectFor(Unit, Packed));
  UnitRows Rows({Object, Unit.mainFile().str(),
                 OrExit(splitFrames(Packed)).front().Key,
                 stampOfObject(Object)},
                Unit.Symbols.decode(),
                [&](uint32_t File) { return Unit.Files[File].Path; });
  static std::mutex Mutex;
  static Index Store = OrExit(Index::open(indexPath(Root + "/build")));
  std::lock_guard Lock(Mutex);
  OrExit(Store.transaction([&] { return putUnit(Store, Rows); }));
}

static void generate(const std::string &Root, unsigned Units) {
  for (unsigned Library = 0; Library < Units / ClusterSize * LibrariesInCluster;
       ++Library)
    for (unsigned I = 0; I < HeadersInLibrary; ++I)
      writeFile(Root + "/" + syntheticHeader(Library, I),
                syntheticText(syntheticHeader(Library, I), false));
  llvm::parallelFor(
      0, Units, [&](size_t I) { writeUnit(SyntheticUnit(I), Root, false); });
  llvm::json::Array Plans;
  for (unsigned I = 0; I < Units; ++I) {
    SyntheticUnit Plan(I);
    Plans.push_back(
        llvm::json::Object{{"binary", Plan.binary()},
                           {"source", Plan.source()},
                           {"libraries", Plan.librariesBelow()},
                           {"tests", Plan.IsTest ? TestsInUnit : 0}});
  }
  llvm::outs() << llvm::json::Value(std::move(Plans));
}

static void
forEachRecord(ArrayRef<std::string> Binaries,
              llvm::function_ref<void(const Frame &, const Record &)> Visit) {
  llvm::DenseSet<Hash> Seen;
  for (const std::string &Path : Binaries) {
    LinkedFile File = OrExit(readLinkedFile(Path));
    std::vector<Frame> Frames = OrExit(splitFrames(File.Records));
    llvm::erase_if(Frames, [&](const Frame &Packed) {
      return !Seen.insert(Packed.Key >> 1).second;
    });
    llvm::parallelForEach(Frames, [&](const Frame &Packed) {
      Record Unit = OrExit(decodeRecord(Packed, RecordParts::All, File.Owner));
      // Looking at one symbol decodes them all.
      Unit.Symbols.begin();
      Visit(Packed, Unit);
    });
  }
}

static void describe(ArrayRef<std::string> Binaries) {
  std::map<StringRef, double> Sums;
  llvm::DenseSet<Hash> Distinct;
  std::mutex Mutex;
  double Units = 0, Symbols = 0;
  forEachRecord(Binaries, [&](const Frame &Packed, const Record &Unit) {
    std::lock_guard Lock(Mutex);
    ++Units;
    Sums["bytes"] += static_cast<double>(Packed.Bytes.size());
    Sums["files"] += static_cast<double>(Unit.Files.size());
    for (const Symbol &S : Unit.Symbols) {
      ++Symbols;
      Sums["inline"] += S.Link == Linkage::Inline;
      Sums["edges"] += static_cast<double>(S.Edges.size());
      Sums["name bytes"] += static_cast<double>(S.Name.size());
      Distinct.insert(
          combine(hashOf(S.Name), S.Link == Linkage::Local ? Packed.Key : 0) >>
          1);
    }
  });
  llvm::outs() << llvm::formatv(
      "{0:F0} units, {1} distinct symbols. A unit has {2:F0} symbols, {3:F0} "
      "distinct ones, {4:F0} files and {5:F0} KB. "
      "{6:P0} of the symbols are inline copies; a symbol has {7:F1} edges and "
      "a name of {8:F0} bytes.\n",
      Units, Distinct.size(), Symbols / Units, Distinct.size() / Units,
      Sums["files"] / Units, Sums["bytes"] / Units / 1000,
      Sums["inline"] / Symbols, Sums["edges"] / Symbols,
      Sums["name bytes"] / Symbols);
}

int main(int Count, char **Given) {
  Strings Words(Given + std::min(Count, 2), Given + Count);
  StringRef Task = Count > 1 ? Given[1] : "";
  unsigned Number = 0;
  bool HasNumber =
      Words.size() == 2 && !StringRef(Words[1]).getAsInteger(10, Number);
  if (Task == "generate" && HasNumber && Number % ClusterSize == 0)
    generate(Words[0], Number);
  else if ((Task == "edit" || Task == "restore") && HasNumber)
    writeUnit(SyntheticUnit(Number), Words[0], Task == "edit");
  else if (Task == "decode")
    forEachRecord(Words, [](const Frame &, const Record &) {});
  else if (Task == "list")
    llvm::parallelForEach(Words, [](const std::string &Path) {
      OrExit(googleTest().list({{realPath(Path)}}));
    });
  else if (Task == "shape" && !Words.empty())
    describe(Words);
  else
    OrExit(failure("see the top of bench/scale/Main.cpp for the usage"));
}
