set(TIA_LLVM_VERSION 19 CACHE STRING "The major version of Clang and LLVM to build for")

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${TIA_LLVM_VERSION})
if(NOT LLVM_VERSION_MAJOR EQUAL TIA_LLVM_VERSION)
  message(FATAL_ERROR
    "Found LLVM ${LLVM_VERSION_MAJOR} in ${LLVM_DIR}, but TIA_LLVM_VERSION is "
    "${TIA_LLVM_VERSION}. Install llvm-${TIA_LLVM_VERSION}-dev, or set either variable.")
endif()
if(NOT EXISTS ${LLVM_INCLUDE_DIR}/clang/AST/ASTContext.h)
  message(FATAL_ERROR "Clang's headers are missing. Install libclang-${TIA_LLVM_VERSION}-dev.")
endif()
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

# Headers without libraries: a plugin must use the LLVM inside the compiler
# that loads it, never a second copy.
add_library(tia_headers INTERFACE)
target_include_directories(tia_headers INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(tia_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
