// The inside of revisionBaseline. BaseFiles.cpp finds how files and commands
// differ, BaseUnits.cpp how the binaries do, and BaseRecords.cpp parses units.
#ifndef TIA_SELECTOR_SNAPSHOT_BASESTATE_H
#define TIA_SELECTOR_SNAPSHOT_BASESTATE_H

#include "selector/snapshot/Products.h"
#include "selector/snapshot/Reconfigure.h"
#include "selector/snapshot/Relink.h"
#include "selector/snapshot/RevisionBaseline.h"

namespace tia {

class BaseState : PresentBuild {
public:
  BaseState(const PresentBuild &Build, const ScratchFolder &Scratch)
      : PresentBuild(Build), Scratch(Scratch), Before(Now), Today(Now),
        Classes(Now, Now, Config, Places) {}

  /// The error says why all tests must run.
  Error build(RevisionDiff Diff, Baseline &Result);

private:
  void keepSourceChanges(RevisionDiff &Diff);
  Error fetchOldFiles(const RevisionDiff &Diff);
  /// A changed file that the build system may read, or empty.
  std::string changedBuildInput() const;
  Error reconfigure(const RevisionDiff &Diff);
  void followGenerators();
  void rewindFiles();
  void rewindTests();

  /// A binary while its past is worked out.
  struct Rewind {
    const Binary *Linked = nullptr;
    std::vector<PartChange> Parts;
    /// For each part, the object file that is extracted for it, or empty.
    Strings Objects;
    bool HasOtherLink = false;
    std::string Problem;
  };

  Error rewindBinaries();
  Rewind plan(const Binary &Linked);
  std::string unseenChange(const Binary &Linked);
  void planPart(PartChange Change, Rewind &Plan);
  void planRemovedObjects(const std::string &Container, bool IsLazy,
                          Rewind &Plan);
  void planDeletedSources(Rewind &Plan);
  const CompileStep *stepOf(const LinkPart &Part);
  bool readsChange(const Record &Unit);
  void extract();
  void finish(Rewind &Plan);

  std::string show(StringRef Path) const {
    return Paths.display(Paths.portable(Path));
  }
  static bool isThere(const std::string &Path);

  const ScratchFolder &Scratch;
  Snapshot Before, Today;
  FileClassifier Classes;
  /// Every file that differs.
  FileOverlay Overlay;
  std::optional<Configurations> Configured;
  ProductChanges Products;

  struct Extracted {
    CompileStep BaseStep, TodayStep;
    /// The plugin's record. Null if the object no longer exists.
    std::shared_ptr<const Record> Built;
    /// As in Record.
    std::string Compiler;
    /// Null unless Built is a stand-in.
    const StandIn *StoodIn = nullptr;
    std::shared_ptr<const Record> Base, Today;
    std::string Problem;
  };
  enum class Time : uint8_t { Base, Today };
  void extract(Time When, llvm::function_ref<bool(const Extracted &)> IsWanted);
  void adapt(Record &Parsed, Time When, Extracted &Unit);
  /// By source file.
  std::multimap<std::string, CompileStep> Steps;
  /// By object file.
  std::map<std::string, Extracted> Units;
  llvm::StringMap<bool> FileMatters;
  llvm::StringMap<Strings> ArchiveInputs;
};

} // namespace tia

#endif
