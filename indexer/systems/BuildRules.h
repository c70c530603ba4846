// What the build tool knows. All paths here are canonical and absolute.
#ifndef TIA_INDEXER_SYSTEMS_BUILDRULES_H
#define TIA_INDEXER_SYSTEMS_BUILDRULES_H

#include "indexer/platform/Cache.h"
#include "indexer/platform/Commands.h"
#include "llvm/ADT/StringSet.h"
#include <atomic>
#include <map>
#include <memory>

namespace tia {

/// A file that the build tool would make again.
struct Outdated {
  std::string Output;
  /// The newer input. Empty if the output is missing or its command changed.
  std::string Input;
  /// Make never learns that a generator ran and left its output alone.
  bool IsCertain = true;
  /// No rule makes Input, and it does not exist.
  bool LacksInput = false;
};

/// By itself, the rules of a build about which nothing is known.
class BuildRules {
public:
  virtual ~BuildRules() = default;

  /// Among Wanted and all that they are made from. Changes nothing.
  virtual std::vector<Outdated> outdated(const Strings & /*Wanted*/) {
    return {};
  }
  /// The sources and headers of these object files.
  virtual Strings sourcesOf(const Strings & /*Objects*/) { return {}; }

  /// What each of these is made from directly: declared inputs, headers, and
  /// whatever its command names. Files that no rule makes have no entry.
  virtual llvm::StringMap<Strings> inputsOf(const Strings & /*Files*/) {
    return {};
  }

  /// By output, the commands of this build that run a program of the project's
  /// choice, and so may write files that no rule names.
  virtual std::map<std::string, BuildStep> customSteps() { return {}; }

  /// The build tool has failed to answer, so an empty answer proves nothing.
  std::atomic<bool> HasFailed = false;
  /// "Ninja", "Makefiles", "Automake" or empty.
  std::string Tool;
  /// By output. It holds only the link steps, unless HasAllSteps.
  llvm::StringMap<BuildStep> Steps;
  bool HasAllSteps = false;
  llvm::StringSet<> Outputs;
  /// For each program and shared library, the target that builds it.
  std::map<std::string, std::string> Targets;
  /// Whether there is a target `all`.
  bool HasAll = false;
  /// The file that is generated from Scripts.
  std::string Manifest;
  /// The inputs of the regeneration rule.
  Strings Scripts;
};

/// Never null. Config is for multi-configuration builds, and may be empty.
std::unique_ptr<BuildRules> readBuildRules(Workspace &Paths, StringRef Config,
                                           Cache *Memos = nullptr);

// Null when the build is of another kind.
std::unique_ptr<BuildRules> readNinjaRules(Workspace &Paths, StringRef Config,
                                           Cache *Memos);
std::unique_ptr<BuildRules> readMakefileRules(Workspace &Paths);
std::unique_ptr<BuildRules> readAutomakeRules(Workspace &Paths);

} // namespace tia

#endif
