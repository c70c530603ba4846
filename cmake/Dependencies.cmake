set(default_version 19)
set(default_extra_versions)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 18)
  string(REGEX MATCH "^[0-9]+" default_version ${CMAKE_CXX_COMPILER_VERSION})
endif()
# LLVM 18 is enough for the plugin, but not for the command.
if(default_version EQUAL 18)
  set(default_version 19)
  set(default_extra_versions 18)
endif()
set(TIA_LLVM_VERSION ${default_version} CACHE STRING "The major version of Clang and LLVM to build for")
set(TIA_EXTRA_LLVM_VERSIONS "${default_extra_versions}" CACHE STRING "More major versions of Clang to serve, such as 18;22")
if(TIA_LLVM_VERSION LESS 19)
  message(FATAL_ERROR "tia itself needs LLVM 19 or later. To serve Clang 18, set TIA_LLVM_VERSION to 19 and "
    "TIA_EXTRA_LLVM_VERSIONS to 18.")
endif()

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${TIA_LLVM_VERSION})
if(NOT LLVM_VERSION_MAJOR EQUAL TIA_LLVM_VERSION)
  message(FATAL_ERROR
    "Found LLVM ${LLVM_VERSION_MAJOR} in ${LLVM_DIR}, but TIA_LLVM_VERSION is "
    "${TIA_LLVM_VERSION}. Install llvm-${TIA_LLVM_VERSION}-dev, or set either variable.")
endif()
if(NOT EXISTS ${LLVM_INCLUDE_DIR}/clang/AST/ASTContext.h)
  message(FATAL_ERROR "Clang's headers are missing. Install libclang-${TIA_LLVM_VERSION}-dev.")
endif()
find_package(CURL 7.85 REQUIRED)
find_package(EXPAT REQUIRED)
find_path(TIA_HIREDIS_INCLUDE_DIR hiredis/hiredis.h REQUIRED)
find_library(TIA_HIREDIS_LIBRARY hiredis REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

# Headers without libraries: a plugin must use the LLVM inside the compiler
# that loads it, never a second copy.
add_library(tia_headers INTERFACE)
target_include_directories(tia_headers INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(tia_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

set(TIA_CLANG_VERSIONS ${TIA_LLVM_VERSION} ${TIA_EXTRA_LLVM_VERSIONS})
list(REMOVE_DUPLICATES TIA_CLANG_VERSIONS)
set(TIA_LLVM_${TIA_LLVM_VERSION}_PREFIX ${LLVM_INSTALL_PREFIX})
foreach(major IN LISTS TIA_EXTRA_LLVM_VERSIONS)
  set(TIA_LLVM_${major}_PREFIX /usr/lib/llvm-${major} CACHE PATH "Where Clang ${major} is installed")
  if(NOT EXISTS ${TIA_LLVM_${major}_PREFIX}/include/clang/AST/ASTContext.h)
    message(FATAL_ERROR "Clang ${major}'s headers are missing. Install libclang-${major}-dev and "
      "llvm-${major}-dev, or set TIA_LLVM_${major}_PREFIX.")
  endif()
endforeach()
