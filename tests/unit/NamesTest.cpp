#include "indexer/scan/Branches.h"
#include "selector/select/Convention.h"
#include <gtest/gtest.h>

namespace tia {
namespace {

Branching branchingOf(StringRef Text) {
  std::vector<Conditional> Found = findConditionals(Text);
  return findBranching({{"a.h", Found}}, {});
}

TEST(Branches, QuestionsAboutTheCompilerAreFound) {
  for (StringRef Text :
       {"#ifdef __clang__\nint a;\n#endif",
        "# if __GNUC__ >= 5\nint a;\n#endif",
        "#if A\n#elif defined(B) && \\\r\n __clang__\r\nint a;\r\n#endif",
        "#if __has_builtin(x)\n#define X 1\n#endif", "int v = __GNUC__;",
        "#if __has_include(<omp.h>)\nint a;\n#endif", "#pragma GCC optimize(3)",
        "#pragma scalar_storage_order big-endian",
        "struct [[gnu::scalar_storage_order(\"big-endian\")]] S;",
        "void f() __attribute__((copy(g)));",
        "\xEF\xBB\xBF#ifdef __clang__\nint a;\n#endif"})
    EXPECT_EQ(branchingOf(Text).File, "a.h") << Text.str();
}

TEST(Branches, OthersAreNot) {
  for (StringRef Text :
       {"#ifdef __GNUC__\nint a;\n#endif", "#ifdef _MSC_VER\nint a;\n#endif",
        "#ifdef __clang__\n#pragma clang diagnostic push\n#endif // __clang__",
        "#if __has_include(<span>)\nint a;\n#endif", "// For __clang__.",
        "#endif\n#else",
        "#if defined(__GNUC__) && __GNUC__ < 4\nint a;\n#endif",
        "#if __GNUC__ >= 4\n#pragma once\n#endif",
        "#if defined(__GNUC__) || defined(__clang__)\nint a;\n#endif",
        "int optimize(int);"})
    EXPECT_EQ(branchingOf(Text).File, "") << Text.str();
}

TEST(Branches, MacrosCarryTheDifferenceToCode) {
  std::string Macro = "\n#ifdef __clang__\n#define A 1\n#endif\n#define B A\n";
  EXPECT_EQ(branchingOf(Macro).Line, 2U);
  EXPECT_EQ(branchingOf(Macro + "#if C\nint a;\n#endif").FilesWithCode,
            Strings());
  EXPECT_EQ(branchingOf(Macro + "#if B\nint a;\n#endif").FilesWithCode,
            Strings{"a.h"});
}

TEST(Branches, AttributesCallNothing) {
  auto MayCall = [](const std::string &Definition) {
    return branchingOf("#ifdef __clang__\n#define " + Definition +
                       "\n#endif\n#ifndef B\n#define B(x) A(lock(x))\n#endif")
        .MayCall;
  };
  for (const char *Text : {"A(x)", "A(x) inline __attribute__((x)) [[y]]"})
    EXPECT_FALSE(MayCall(Text)) << Text;
  for (const char *Text :
       {"A 1", "A(x) x", "log(x)", "A __attribute__((a)) f()",
        "A __attribute__((constructor))"})
    EXPECT_TRUE(MayCall(Text)) << Text;
}

TEST(Convention, TestFilesAreNamedAfterTheirTopic) {
  for (StringRef Name :
       {"ring_buffer_test.cpp", "t/test_ring_buffer.cc", "RingBufferTest.cpp",
        "TestRingBuffer.cpp", "ring-buffer.test.cpp", "ring_buffer_unittest.cc",
        "RingBufferTests.cpp", "ring_buffer.t.cpp", "tst_ringbuffer.cpp"})
    EXPECT_EQ(topicTestedBy(Name), topicOf("src/ring_buffer.h")) << Name.str();
  for (StringRef Name : {"latest.cpp", "testament.cpp", "test.cpp", "a_test.h"})
    EXPECT_EQ(topicTestedBy(Name), "") << Name.str();
}

} // namespace
} // namespace tia
