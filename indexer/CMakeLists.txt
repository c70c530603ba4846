add_library(tia_record STATIC
  declarations/Declarations.cpp
  declarations/Words.cpp
  record/Frame.cpp
  record/Outline.cpp
  record/RecordCodec.cpp
  record/Section.cpp
  record/SymbolTable.cpp
  record/Traits.cpp)
target_link_libraries(tia_record PUBLIC tia_headers)

add_library(tia_store STATIC store/Index.cpp)
target_link_libraries(tia_store PUBLIC tia_record PRIVATE SQLite::SQLite3)

# Static LLVM libraries: a program linked to the shared one starts 15 times
# slower.
llvm_map_components_to_libnames(llvm_libraries Support Object BitReader Demangle)

add_library(tia_build STATIC
  build/BinaryReader.cpp
  build/BuildRules.cpp
  build/CTest.cpp
  build/Cache.cpp
  build/CompileCommands.cpp
  build/Extraction.cpp
  build/FileMemo.cpp
  build/FileScan.cpp
  build/Files.cpp
  build/HeaderScan.cpp
  build/InputGraph.cpp
  build/LinkInputs.cpp
  build/LinkReading.cpp
  build/LinkedMembers.cpp
  build/Loader.cpp
  build/MakefileRules.cpp
  build/Meson.cpp
  build/NinjaRules.cpp
  build/ObjectFiles.cpp
  build/Process.cpp
  build/Staleness.cpp
  build/StandInLinks.cpp
  build/UnitReading.cpp
  build/Workspace.cpp
  standins/Adapt.cpp
  standins/Branches.cpp
  standins/StandIns.cpp
  standins/Toolchain.cpp)
target_link_libraries(tia_build PUBLIC tia_store ${llvm_libraries} Threads::Threads)
target_compile_definitions(tia_build PRIVATE TIA_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
