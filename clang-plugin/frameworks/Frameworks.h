// Recognises what the macros of test frameworks expand to. Each framework is a
// file in this folder. Whatever is not recognised stays part of start-up, which
// is safe.
#ifndef TIA_CLANG_PLUGIN_FRAMEWORKS_FRAMEWORKS_H
#define TIA_CLANG_PLUGIN_FRAMEWORKS_FRAMEWORKS_H

#include "clang-plugin/ir/StartUp.h"
#include "indexer/record/Record.h"
#include "llvm/IR/InstrTypes.h"

namespace tia {

/// A Registration before its symbol has an index.
struct FoundTest {
  RegistrationKind Kind = RegistrationKind::Test;
  std::string Suite;
  std::string Name;
  /// An initialiser, a virtual method that only the framework calls, or what a
  /// table of cases names.
  const llvm::GlobalValue *Root = nullptr;
};
using FoundTests = std::vector<FoundTest>;

/// One of Clang's initialisers, with the mangled name of what it initialises.
struct VariableSetUp {
  const llvm::Function *Body = nullptr;
  StringRef Variable;
};

FoundTests findTests(const llvm::Module &Unit, ArrayRef<StartUpCall> StartUp);

// Each gets the unit's initialisers in order, and appends to Found.
void findGoogleTests(const llvm::Module &Unit, ArrayRef<VariableSetUp> SetUps,
                     FoundTests &Found);
void findCatch2Tests(ArrayRef<VariableSetUp> SetUps, FoundTests &Found);
void findDoctestTests(ArrayRef<VariableSetUp> SetUps, FoundTests &Found);
void findBoostTests(ArrayRef<VariableSetUp> SetUps, FoundTests &Found);
void findCppUTests(const llvm::Module &Unit, ArrayRef<VariableSetUp> SetUps,
                   FoundTests &Found);
void findCheckTests(const llvm::Module &Unit, FoundTests &Found);
void findCmockaTests(const llvm::Module &Unit, FoundTests &Found);
void findCriterionTests(const llvm::Module &Unit, FoundTests &Found);
void findQtTests(const llvm::Module &Unit, FoundTests &Found);
void findUnityTests(const llvm::Module &Unit, FoundTests &Found);

/// Table mentions the test's root only to register it. It may be null.
void addFromTable(FoundTest Test, const llvm::GlobalValue *Table,
                  FoundTests &Found);

/// Notes whether Call hands the program's command line to the framework.
void addRunnerCall(StringRef Framework, StringRef Detail,
                   const llvm::CallBase &Call, FoundTests &Found);

/// Empty unless I is a direct call.
StringRef calleeName(const llvm::Instruction &I);

/// The first call of a function whose mangled name starts with Scope and
/// contains Part.
const llvm::CallBase *findCall(const llvm::Function &Body, StringRef Scope,
                               StringRef Part = "");

/// A literal, passed as it is or through a temporary std::string. A negative
/// position gives the empty string.
std::optional<std::string> stringArgument(const llvm::CallBase &Call,
                                          int Position);

} // namespace tia

#endif
