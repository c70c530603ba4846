find_package(CLI11 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tia ${sources})
add_executable(tia::tia ALIAS tia)
target_link_libraries(tia PRIVATE tia_report CLI11::CLI11)
add_dependencies(tia tia_loader tia_launcher tia_transfer)
foreach(major IN LISTS TIA_CLANG_VERSIONS)
  add_dependencies(tia tia_extract${major})
endforeach()
set_source_files_properties(Main.cpp PROPERTIES
  COMPILE_DEFINITIONS TIA_VERSION="${PROJECT_VERSION}")
