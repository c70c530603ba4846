find_package(GTest REQUIRED)
find_program(TIA_CLANG clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
llvm_map_components_to_libnames(llvm_ir_libraries Analysis AsmParser Demangle)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE tia_ir tia_report ${llvm_ir_libraries} GTest::gtest_main)
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE
  TIA_CLANG="${TIA_CLANG}"
  TIA_PLUGIN="$<TARGET_FILE:tia_loader>"
  TIA_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
add_test(NAME unit_tests COMMAND unit_tests)

option(TIA_BUILD_FUZZER "Fuzz the decoders, which needs Clang" ON)
if(TIA_BUILD_FUZZER AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The decoders are compiled again, with instrumentation.
  add_executable(fuzzer
    fuzz/Fuzzer.cpp
    ../indexer/record/Declarations.cpp
    ../indexer/record/Words.cpp
    ../indexer/record/Frame.cpp
    ../indexer/record/Outline.cpp
    ../indexer/record/RecordCodec.cpp
    ../indexer/record/Section.cpp
    ../indexer/record/SymbolTable.cpp
    ../indexer/record/Traits.cpp
    ../selector/model/Snapshot.cpp
    ../selector/snapshot/SnapshotCodec.cpp
    ../selector/results/SharedEntries.cpp
    ../selector/results/TraceMap.cpp)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_compile_options(fuzzer PRIVATE ${sanitizers} -O1 -UNDEBUG)
  target_link_options(fuzzer PRIVATE ${sanitizers})
  target_link_libraries(fuzzer PRIVATE tia_scan)
  add_test(NAME fuzzer COMMAND fuzzer -seed=1 -runs=50000 -malloc_limit_mb=2100)
endif()
