// Records for objects that were compiled without the plugin. Clang's reading of
// a unit stands in for that of the real compiler.
//
// They live in the index alone. Each is valid while its command, the files
// that it read and its object file stay the same.
#ifndef TIA_INDEXER_SCAN_STANDINS_H
#define TIA_INDEXER_SCAN_STANDINS_H

#include "indexer/platform/Cache.h"
#include "indexer/platform/ObjectFiles.h"
#include "indexer/scan/Branches.h"
#include "indexer/scan/Toolchain.h"
#include <deque>

namespace tia {

/// What the index keeps about one object.
struct Reading {
  /// Of the object file. 0 if it was not built yet.
  Hash Object = 0;
  /// One frame, or why there is none.
  std::string Frame;
  std::string Problem;
  /// What Clang read, and what the real compiler did if it was asked. Here and
  /// in Branches, paths are canonical.
  std::vector<SourceFile> Inputs;
  /// The project's files among the latter.
  Strings CompilerInputs;
  Branching Branches;
};

struct StandIn {
  CompileStep Step;
  /// Its Content is 0 while it is not built.
  Member Object;
  Reading Read;
  /// A file that was written after the object. The object may not hold what
  /// Clang has read there.
  std::string NewerInput;

  /// The project's files, as the real compiler reads them if that is known.
  Strings inputs() const;
};

struct IndexReport {
  size_t Parsed = 0;
  size_t UpToDate = 0;
  /// They need no stand-in.
  size_t WithPlugin = 0;
  /// Clang cannot parse them, or their source is not generated yet.
  size_t Foreign = 0;
  size_t Missing = 0;
};

class StandIns {
public:
  StandIns(Workspace &Paths, BuildRules &Rules, Cache &Memos,
           ExtractionOptions Options)
      : Paths(Paths), Rules(Rules), Memos(Memos), Options(std::move(Options)) {}

  /// `tia index`: parses what is out of date, built or not, and notes that this
  /// build uses stand-ins.
  Expected<IndexReport> indexAll();
  /// The same for the built objects, if indexAll was ever called.
  Error refresh();

  /// Null for an object that is unknown or cannot be parsed. Container is the
  /// object itself or its archive.
  const StandIn *find(const Member &Object, StringRef Container) const;
  /// Sorted by object. Some may have no frame.
  const std::deque<StandIn> &all() const { return Units; }
  /// Whether some object of the build leaves this name to another.
  bool isImported(StringRef Name) const { return Imported.contains(Name); }
  /// What is not exact, with the remedy.
  Strings notes() const;

  /// Overlay gives the text of Files, whose paths are canonical.
  Branching branchesIn(const Strings &Files, const CompileStep &Step,
                       const FileOverlay &Overlay = {});

  Toolchains Compilers;

private:
  enum class Wanted : uint8_t { Built, All };
  Expected<IndexReport> update(Wanted Which);
  void readObjects(std::vector<CompileStep> Steps, Wanted Which,
                   IndexReport &Report);
  Hash stampOf(const CompileStep &Step);
  Hash contentOf(const std::string &Path);
  bool recall(StandIn &Unit);
  void parse(ArrayRef<StandIn *> Batch, size_t Done, size_t Total);
  void inspect(ArrayRef<StandIn *> Batch);

  Workspace &Paths;
  BuildRules &Rules;
  Cache &Memos;
  const ExtractionOptions Options;
  /// A reading is kept only for the build of tia that made it.
  Hash OwnBuild = 0;
  std::deque<StandIn> Units;
  /// By the hash of the object file, with or without its debug information.
  std::multimap<Hash, const StandIn *> ByContent;
  llvm::StringSet<> Imported;
  llvm::StringMap<Hash> Contents;
  llvm::StringMap<std::vector<Conditional>> Conditionals;
};

/// Judged by path: a test framework's own file. It branches on the compiler
/// like a system header, and as harmlessly.
bool isFrameworkText(StringRef Path);

} // namespace tia

#endif
