// Pairs of LLVM IR that differ in one detail. `{{a|b}}` spells both versions.
#include "clang-plugin/ir/ModuleRecorder.h"
#include "tests/unit/Pairs.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

namespace tia {
namespace {

Record recordOf(const std::string &Text) {
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Problem;
  Record Result{.Files = {{"unit.ll"}}};
  if (auto Unit = llvm::parseAssemblyString(Text, Problem, Context))
    recordModule(*Unit, {}, {}, {}, Result);
  else
    ADD_FAILURE() << Problem.getMessage().str() << " in\n" << Text;
  return Result;
}

bool differs(StringRef Pair) {
  return hashOfSymbol(recordOf(before(Pair)), "f") !=
         hashOfSymbol(recordOf(after(Pair)), "f");
}

/// Puts instructions into a function with arguments of many types.
bool bodyDiffers(const std::string &Body, const std::string &Rest = "") {
  return differs("declare void @g(...)\n declare void @h(...)\n"
                 "declare i32 @personality(...)\n"
                 "define void @f(i32 %a, i32 %b, ptr %p, float %x, i1 %c, "
                 "<2 x i32> %v, {i32, i32} %s) personality ptr @personality {\n"
                 "entry:\n" +
                 Body + "\nret void\n}\n" + Rest);
}

// clang-format off
TEST(IrHash, Operands) {
  EXPECT_TRUE(bodyDiffers("sub i32 {{%a, %b|%b, %a}}"));
  EXPECT_TRUE(bodyDiffers("{{add|mul}} i32 %a, %b"));
  EXPECT_TRUE(bodyDiffers("%m = add i32 %a, 1\n %n = add i32 %a, 2\n store i32 {{%m|%n}}, ptr %p"));
  EXPECT_TRUE(bodyDiffers("call void {{@g|@h}}()"));
  EXPECT_FALSE(bodyDiffers("{{%m|%renamed}} = add i32 %a, 1\n store i32 {{%m|%renamed}}, ptr %p"));
}

TEST(IrHash, TypesByStructure) {
  EXPECT_TRUE(bodyDiffers("load {{i32|i64}}, ptr %p, align 4"));
  EXPECT_TRUE(differs("%T = type { i32, {{i32|float}} }\n define void @f(ptr byval(%T) %p) { ret void }"));
  EXPECT_TRUE(differs("%T = type { [{{2|3}} x i8] }\n define void @f(ptr sret(%T) %p) { ret void }"));
  EXPECT_TRUE(differs("%T = type {{{ i8, i32 }|<{ i8, i32 }>}}\n define void @f(ptr byval(%T) %p) { ret void }"));
  EXPECT_FALSE(differs("%T.{{1|2}} = type { i32 }\n define void @f(ptr byval(%T.{{1|2}}) %p) { ret void }"));
}

TEST(IrHash, Predicates) {
  EXPECT_TRUE(bodyDiffers("icmp {{slt|ult}} i32 %a, %b"));
  EXPECT_TRUE(bodyDiffers("fcmp {{oeq|ueq}} float %x, %x"));
}

TEST(IrHash, WrapAndFastMathFlags) {
  EXPECT_TRUE(bodyDiffers("add {{nsw|}} i32 %a, %b"));
  EXPECT_TRUE(bodyDiffers("add {{nsw|nuw}} i32 %a, %b"));
  EXPECT_TRUE(bodyDiffers("sdiv {{exact|}} i32 %a, %b"));
  EXPECT_TRUE(bodyDiffers("fadd {{nnan|reassoc}} float %x, %x"));
  EXPECT_TRUE(bodyDiffers("getelementptr {{inbounds|}} i8, ptr %p, i32 %a"));
}

TEST(IrHash, AlignmentVolatilityAndOrdering) {
  EXPECT_TRUE(bodyDiffers("load i32, ptr %p, align {{1|4}}"));
  EXPECT_TRUE(bodyDiffers("store i32 0, ptr %p, align {{1|4}}"));
  EXPECT_TRUE(bodyDiffers("%m = alloca i32, align {{4|64}}\n call void @g(ptr %m)"));
  EXPECT_TRUE(bodyDiffers("load {{volatile|}} i32, ptr %p"));
  EXPECT_TRUE(bodyDiffers("%m = alloca i32\n store {{volatile|}} i32 0, ptr %m"));
  EXPECT_TRUE(bodyDiffers("load atomic i32, ptr %p {{monotonic|acquire}}, align 4"));
  EXPECT_TRUE(bodyDiffers("store atomic i32 0, ptr %p {{release|seq_cst}}, align 4"));
}

TEST(IrHash, AtomicOperations) {
  EXPECT_TRUE(bodyDiffers("atomicrmw {{add|sub}} ptr %p, i32 1 seq_cst"));
  EXPECT_TRUE(bodyDiffers("atomicrmw add ptr %p, i32 1 {{seq_cst|monotonic}}"));
  EXPECT_TRUE(bodyDiffers("cmpxchg {{weak|}} ptr %p, i32 0, i32 1 seq_cst seq_cst"));
  EXPECT_TRUE(bodyDiffers("cmpxchg ptr %p, i32 0, i32 1 seq_cst {{seq_cst|acquire}}"));
  EXPECT_TRUE(bodyDiffers("fence {{acquire|release}}"));
  EXPECT_TRUE(bodyDiffers("fence {{syncscope(\"singlethread\")|}} acquire"));
}

TEST(IrHash, AddressesByOffsetAndStride) {
  for (const char *Steps : {
           "{{i32|i64}}, ptr %p, i32 1", "i32, ptr %p, i32 {{0|1}}", "i32, ptr %p, i32 {{%a|%b}}", "i8, ptr {{%p|@g}}, i32 0",
           "{i32, i32}, ptr %p, i32 0, i32 {{0|1}}", "{i32, i32, i32}, ptr %p, i32 0, i32 {{1|2}}",
           "{ {{i32|i64}}, i32}, ptr %p, i32 0, i32 1", "{{{i8, i32}|<{i8, i32}>}}, ptr %p, i32 0, i32 1",
           "{i32 {{|, i32}} }, ptr %p, i32 %a, i32 0", "[4 x [{{2|3}} x i8]], ptr %p, i32 0, i32 %a, i32 %b",
           "[4 x i8], ptr %p, {{i32 0, i32 %a|i32 %a, i32 0}}", "<{{|vscale x}} 2 x i8>, ptr %p, i32 1",
           "{i8, i8}, ptr %p, <2 x i32> %v, <2 x i32> {{zeroinitializer|<i32 1, i32 1>}}"})
    EXPECT_TRUE(bodyDiffers("getelementptr " + std::string(Steps))) << Steps;
  for (const char *Steps : {
           "{i32, i32 {{|, ptr}} }, ptr %p, i32 0, i32 1", "{ {{i32|float}}, i32}, ptr %p, i32 0, i32 1",
           "{i8, {{i32}, ptr %p, i32 0, i32 1|i8, i32}, ptr %p, i32 0, i32 2}}", "[{{2|3}} x i8], ptr %p, i32 0, i32 %a"})
    EXPECT_FALSE(bodyDiffers("getelementptr " + std::string(Steps))) << Steps;
}

TEST(IrHash, BranchesPhiBlocksAndSwitchCases) {
  EXPECT_TRUE(bodyDiffers("br i1 %c, {{label %l, label %r|label %r, label %l}}\n l: unreachable\n r:"));
  EXPECT_TRUE(bodyDiffers("br i1 %c, label %l, label %r\n l: br label %r\n r: phi i32 {{[0, %entry], [1, %l]|[0, %l], [1, %entry]}}"));
  EXPECT_TRUE(bodyDiffers("switch i32 %a, label %r [i32 {{1|2}}, label %l]\n l: unreachable\n r:"));
}

TEST(IrHash, ShuffleMasksAndAggregateIndices) {
  EXPECT_TRUE(bodyDiffers("shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 {{1|0}}>"));
  EXPECT_TRUE(bodyDiffers("extractvalue {i32, i32} %s, {{0|1}}"));
  EXPECT_TRUE(bodyDiffers("insertvalue {i32, i32} %s, i32 7, {{0|1}}"));
}

TEST(IrHash, ConventionsAttributesAndBundles) {
  EXPECT_TRUE(bodyDiffers("call {{fastcc|}} void @g()"));
  EXPECT_TRUE(bodyDiffers("{{notail|}} call void @g()"));
  EXPECT_TRUE(bodyDiffers("call void @g(i32 {{signext|zeroext}} %a)"));
  EXPECT_TRUE(bodyDiffers("call void @g(ptr {{dereferenceable(4)|}} %p)"));
  EXPECT_TRUE(bodyDiffers("call void @g(ptr dereferenceable{{|_or_null}}(4) %p)"));
  EXPECT_FALSE(bodyDiffers("call void @g(ptr dereferenceable({{4|8}}) %p)"));
  EXPECT_TRUE(bodyDiffers("call void @g(ptr align {{4|8}} %p)"));
  EXPECT_TRUE(bodyDiffers("call void @g() [\"{{a|b}}\"(i32 1)]"));
  EXPECT_TRUE(bodyDiffers("call void @g() [\"a\"(i32 {{1|2}})]"));
  EXPECT_TRUE(differs("define {{fastcc|}} void @f() { ret void }"));
  EXPECT_TRUE(differs("define void @f() \"target-features\"=\"{{+avx|+sse}}\" { ret void }"));
  EXPECT_FALSE(differs("define void @f() #{{0|7}} { ret void }\n attributes #{{0|7}} = { cold }"));
}

TEST(IrHash, LandingPadsAndPersonality) {
  std::string Invoke = "invoke void @g() to label %ok unwind label %pad\n pad: landingpad {ptr, i32} ";
  EXPECT_TRUE(bodyDiffers(Invoke + "catch ptr {{@g|@h}}\n unreachable\n ok:"));
  EXPECT_TRUE(bodyDiffers(Invoke + "{{cleanup|}} catch ptr @g\n unreachable\n ok:"));
  EXPECT_TRUE(differs("declare void @g()\n declare void @h()\n define void @f() personality ptr {{@g|@h}} {\n" +
                      Invoke + "cleanup\n unreachable\n ok: ret void }"));
}

TEST(IrHash, InvokeOfWhatCannotThrowIsACall) {
  std::string Pair = "{{call void @k()|invoke void @k() to label %ok unwind label %pad\n"
                     "pad: landingpad {ptr, i32} cleanup\n unreachable\n ok:}}";
  EXPECT_FALSE(bodyDiffers(Pair, "define linkonce_odr void @k() { ret void }"));
  EXPECT_TRUE(bodyDiffers(Pair, "define linkonce_odr void @k() { call void @g()\n ret void }"));
  EXPECT_TRUE(bodyDiffers(Pair, "define weak void @k() { ret void }"));
}

TEST(IrHash, InlineAssembly) {
  EXPECT_TRUE(bodyDiffers("call void asm \"{{nop|ud2}}\", \"\"()"));
  EXPECT_TRUE(bodyDiffers("call void asm \"\", \"{{r|m}}\"(ptr %p)"));
  EXPECT_TRUE(bodyDiffers("call void asm {{sideeffect|}} \"nop\", \"\"()"));
  EXPECT_FALSE(bodyDiffers("call void asm \"nop\", \"\"(), !srcloc !0", "!0 = !{i64 {{1|2}} }"));
}

TEST(IrHash, MetadataThatChangesMeaning) {
  EXPECT_TRUE(bodyDiffers("load i32, ptr %p, !range !0", "!0 = !{i32 0, i32 {{2|3}} }"));
  EXPECT_TRUE(bodyDiffers("load i32, ptr %p, !tbaa !0",
                          "!0 = !{!1, !1, i64 0}\n !1 = !{!\"{{int|float}}\", !2, i64 0}\n !2 = !{!\"root\"}"));
  EXPECT_FALSE(bodyDiffers("load i32, ptr %p, !range !{{0|5}}", "!{{0|5}} = !{i32 0, i32 2}"));
}

TEST(IrHash, EveryKindOfConstant) {
  for (StringRef Value : {
           "i32 {{1|2}}", "i128 {{18446744073709551616|36893488147419103232}}", "double {{0.0|-0.0}}",
           "[2 x i8] c\"{{a|b}}\\00\"", "[3 x i8] c\"a\\00{{a|b}}\"", "[4 x i8] c\"a/{{a|b}}\\00\"",
           "[2 x i16] [i16 1, i16 {{2|3}}]", "<2 x i32> <i32 1, i32 {{2|3}}>",
           "{i32, ptr} {i32 1, ptr {{@a|@b}} }", "[2 x ptr] {{[ptr @a, ptr @b]|[ptr @b, ptr @a]}}",
           "ptr {{null|@a}}", "i32 {{undef|poison}}", "[{{2|3}} x i32] zeroinitializer",
           "ptr getelementptr (i8, ptr @a, i32 {{1|2}})", "ptr getelementptr ({{i16|i32}}, ptr @a, i32 1)",
           "i64 ptrtoint (ptr {{@a|@b}} to i64)", "i64 {{add|sub}} (i64 ptrtoint (ptr @a to i64), i64 1)",
           "ptr blockaddress(@a, {{%l|%r}})", "ptr dso_local_equivalent {{@a|@b}}", "ptr no_cfi {{@a|@b}}"})
    EXPECT_TRUE(differs("@both = global [2 x ptr] [ptr blockaddress(@a, %l), ptr blockaddress(@a, %r)]\n"
                        "@f = global " + Value.str() + "\n declare void @b()\n"
                        "define void @a(ptr %p) { indirectbr ptr %p, [label %l, label %r]\n l: ret void\n r: ret void }"))
        << Value.str();
}

TEST(IrHash, PrivateConstantsByContent) {
  EXPECT_TRUE(bodyDiffers("call void @g(ptr @.str)", "@.str = private constant [2 x i8] c\"{{a|b}}\\00\""));
  EXPECT_FALSE(bodyDiffers("call void @g(ptr @.str.{{1|2}})", "@.str.{{1|2}} = private constant [2 x i8] c\"a\\00\""));
}

TEST(IrHash, LinkageVisibilitySectionAndTlsMode) {
  EXPECT_TRUE(differs("@f = {{weak|}} global i32 0"));
  EXPECT_TRUE(differs("@f = {{hidden|}} global i32 0"));
  EXPECT_TRUE(differs("@f = {{global|constant}} i32 0"));
  EXPECT_TRUE(differs("@f = global i32 0, section \"{{a|b}}\""));
  EXPECT_TRUE(differs("@f = global i32 0, align {{4|64}}"));
  EXPECT_TRUE(differs("@f = {{thread_local|}} global i32 0"));
  EXPECT_TRUE(differs("@f = thread_local({{localexec|initialexec}}) global i32 0"));
  EXPECT_FALSE(differs("define {{linkonce_odr|weak_odr}} void @f() { ret void }"));
}

TEST(IrHash, AliasesAndIfuncs) {
  std::string Targets = "define ptr @a() { ret ptr null }\n define ptr @b() { ret ptr null }\n";
  EXPECT_TRUE(differs(Targets + "@f = alias ptr (), ptr {{@a|@b}}"));
  EXPECT_TRUE(differs(Targets + "@f = ifunc ptr (), ptr {{@a|@b}}"));
  EXPECT_TRUE(differs(Targets + "@f = {{alias|ifunc}} ptr (), ptr @a"));
}

TEST(IrHash, ConstructorPriorityAndOrder) {
  Record Unit = recordOf("define void @a() { ret void }\n define void @b() { ret void }\n"
                         "@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] ["
                         "{i32, ptr, ptr} {i32 200, ptr @b, ptr null}, {i32, ptr, ptr} {i32 300, ptr @a, ptr null}]");
  std::string Order;
  for (const Initializer &Call : Unit.Initializers)
    Order += Unit.Symbols[Call.Symbol].Name + std::to_string(Call.Priority);
  EXPECT_EQ(Order, "b200a300");
}

TEST(IrHash, UnknownInstructionProvesNothing) {
  Record Unit = recordOf("declare i32 @p(...)\n define void @f() personality ptr @p {\n"
                         "invoke void @p() to label %ok unwind label %pad\n"
                         "pad: %t = cleanuppad within none []\n cleanupret from %t unwind to caller\n ok: ret void }");
  EXPECT_TRUE(symbolNamed(Unit, "f").Unhashable);
  EXPECT_FALSE(symbolNamed(recordOf("define void @f() { ret void }"), "f").Unhashable);
}
// clang-format on

} // namespace
} // namespace tia
