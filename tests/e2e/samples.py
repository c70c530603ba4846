"""Projects that several test files use."""

# The edit breaks Math.Doubles and no other test.
SMALL = """
--- math.cpp
int twice(int n) { return n * {{2|3}}; }
int negate(int n) { return -n; }
--- test.cpp
int twice(int); int negate(int);
TEST(Math, Doubles) { EXPECT_EQ(twice(2), 4); }
TEST(Math, Negates) { EXPECT_EQ(negate(2), -2); }
"""
ALL = {"Math.Doubles", "Math.Negates"}
BROKEN = {"Math.Doubles"}

SMALL_CMAKE = SMALL + """--- CMakeLists.txt
add_library(math math.cpp)
gtest(unit_test test.cpp)
target_link_libraries(unit_test PRIVATE math)
add_test(NAME unit COMMAND unit_test)
"""
