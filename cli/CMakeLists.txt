find_package(CLI11 REQUIRED CONFIG)

add_executable(tia
  Affected.cpp
  Audit.cpp
  Changes.cpp
  Commands.cpp
  DeadCode.cpp
  Index.cpp
  Main.cpp
  Run.cpp
  Snapshot.cpp
  Status.cpp
  Targets.cpp
  Trace.cpp
  Why.cpp)
add_executable(tia::tia ALIAS tia)
target_link_libraries(tia PRIVATE tia_selector CLI11::CLI11)
add_dependencies(tia tia_loader)
foreach(major IN LISTS TIA_CLANG_VERSIONS)
  add_dependencies(tia tia_extract${major})
endforeach()
set_source_files_properties(Main.cpp PROPERTIES
  COMPILE_DEFINITIONS TIA_VERSION="${PROJECT_VERSION}")
