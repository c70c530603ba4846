cmake_minimum_required(VERSION 3.22)
project(tia VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Test impact analysis for C and C++")

option(TIA_BUILD_TESTS "Build tia's own tests" ${PROJECT_IS_TOP_LEVEL})
option(TIA_INSTALL "Install tia and its CMake package" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  else()
    add_compile_options(-O2)
  endif()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The parts find each other by this layout. An expression keeps a
# multi-configuration build from adding a folder to it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

include(cmake/Dependencies.cmake)
include(cmake/Folders.cmake)
include(cmake/TiaEnable.cmake)

set_property(GLOBAL PROPERTY TIA_CMAKE_FOLDER ${PROJECT_BINARY_DIR}/lib/cmake/tia)
foreach(name TiaExec TiaExecTests)
  configure_file(cmake/${name}.cmake lib/cmake/tia/${name}.cmake COPYONLY)
endforeach()

foreach(name markers unity)
  configure_file(include/tia/${name}.h include/tia/${name}.h COPYONLY)
endforeach()
add_library(tia_markers INTERFACE)
add_library(tia::markers ALIAS tia_markers)
target_include_directories(tia_markers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

add_subdirectory(support)
add_subdirectory(indexer)
add_subdirectory(clang-plugin)
add_subdirectory(compile_commands)
add_subdirectory(selector)
add_subdirectory(cli)

if(TIA_INSTALL)
  include(cmake/Install.cmake)
endif()
if(TIA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
