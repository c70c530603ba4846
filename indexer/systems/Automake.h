// Asks GNU Make about the Makefiles that Automake has written.
//
// Even with -n, Make runs the recipes that name $(MAKE), and those that bring
// the Makefile up to date. So tia adds a file that gives every recipe `true`
// for its shell, and nothing of the project's is ever carried out.
#ifndef TIA_INDEXER_SYSTEMS_AUTOMAKE_H
#define TIA_INDEXER_SYSTEMS_AUTOMAKE_H

#include "indexer/systems/Entries.h"

namespace tia {

struct MakeRule {
  /// As Make spells them, without those that only give an order.
  Strings Prerequisites;
  /// Unexpanded.
  std::string Recipe;
  /// What Make would run. Empty unless a test or `all` needs the target.
  std::string Commands;
  /// The assignments that hold for this target alone.
  Strings Variables;
  bool IsPhony = false;
};

/// One Makefile.
struct AutomakeFolder {
  /// A real path.
  std::string Directory;
  /// False for a folder in SUBDIRS with a Makefile of another kind. Nothing is
  /// known about it.
  bool IsGenerated = true;
  /// What the Makefiles above it export.
  decltype(Command::Environment) Inherited;
  /// Those of the test harness, expanded.
  std::map<std::string, std::string, std::less<>> Variables;
  std::map<std::string, MakeRule> Rules;
  /// `$(shell ...)` gives nothing in a recipe, so Commands may lack words.
  bool CallsShell = false;

  StringRef operator[](StringRef Name) const;
};

/// The prerequisites of this rule are all that `make check` builds.
constexpr llvm::StringLiteral AutomakeGoal = "tia-goal";

bool isAutomakeFolder(StringRef Directory);

enum class MakeDetail : uint8_t {
  /// Rules have no Commands.
  Tests,
  Commands,
  /// The same as Tests, and SUBDIRS is not followed.
  TestsOfOneFolder
};

/// In the order of `make check`.
Expected<std::vector<AutomakeFolder>> readAutomakeFolders(StringRef Top,
                                                          MakeDetail Detail);

/// It inherits no options from a Make that has started tia.
Command makeCommand(StringRef Directory);

/// A command as a recipe would start it.
struct RecipeCall {
  Strings Words;
  /// As changes to tia's own.
  decltype(Command::Environment) Environment;
};

/// Runs each pair of shell texts as a recipe, with a program between the two
/// that only notes its arguments and variables.
Expected<std::vector<RecipeCall>>
evaluateRecipes(const AutomakeFolder &Folder,
                ArrayRef<std::pair<std::string, std::string>> Recipes);

/// Shell text as it has to stand in a Makefile.
std::string escapedForMake(StringRef Text);

// Properties of an entry, for whoever hands it to the harness.
/// Threes: a variable of the harness, and the texts that come before and after
/// a launcher in its value. That launcher gets the entry's command.
constexpr llvm::StringLiteral HarnessSlot = "HARNESS_SLOT";
/// The first word of that command, as the harness spells it.
constexpr llvm::StringLiteral HarnessProgram = "HARNESS_PROGRAM";
/// The value of AM_TESTS_FD_REDIRECT, which follows the command.
constexpr llvm::StringLiteral HarnessRedirection = "HARNESS_REDIRECTION";
/// AutomakeFolder::Inherited, as assignments.
constexpr llvm::StringLiteral HarnessExports = "HARNESS_EXPORTS";

/// An entry's Id is its log file, or under `serial-tests` its name in TESTS.
Expected<std::vector<Entry>> readAutomakeEntries(const Workspace &Paths,
                                                 const EntryFilter &Filter);
/// Whether the rule of another test's log needs the log of this test, which is
/// spelled as on its command line.
bool isNeededByAutomakeTest(StringRef Directory, StringRef Test);

} // namespace tia

#endif
