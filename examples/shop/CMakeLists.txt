cmake_minimum_required(VERSION 3.22)
project(shop CXX)

add_library(shop src/cart.cpp src/money.cpp)
target_include_directories(shop PUBLIC src)

enable_testing()
find_package(GTest REQUIRED)
add_executable(shop_test test/shop_test.cpp)
target_link_libraries(shop_test PRIVATE shop GTest::gtest_main)
add_test(NAME shop_test COMMAND shop_test)
