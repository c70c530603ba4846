cmake_minimum_required(VERSION 3.22)
project(tia VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Test impact analysis for C and C++")

option(TIA_BUILD_TESTS "Build tia's own tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

include(cmake/Dependencies.cmake)

configure_file(include/tia/markers.h include/tia/markers.h COPYONLY)

add_subdirectory(indexer)
add_subdirectory(clang-plugin)
add_subdirectory(selector)
add_subdirectory(cli)

if(TIA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
