tia_folder(selector/model tia_scan)
tia_folder(selector/frameworks tia_model EXPAT::EXPAT)
tia_folder(selector/graph tia_frameworks)
tia_folder(selector/snapshot tia_graph)
tia_folder(selector/results tia_snapshot SQLite::SQLite3)
tia_folder(selector/select tia_results)
tia_folder(selector/watch tia_select)
tia_folder(selector/run tia_watch)
tia_folder(selector/deadcode tia_run)
tia_folder(selector/patch tia_deadcode)
tia_folder(selector/untested tia_patch)
tia_folder(selector/report tia_untested)

# Static, and so made of few sources. See run/Launch.h.
add_executable(tia_launcher
  run/launcher/Callers.cpp
  run/launcher/Capture.cpp
  run/launcher/Child.cpp
  run/launcher/Client.cpp
  run/launcher/Job.cpp
  run/launcher/Main.cpp
  run/Exec.cpp
  run/Launch.cpp
  watch/Observed.cpp
  watch/SystemCalls.cpp
  watch/Watch.cpp
  ../support/Files.cpp)
target_link_libraries(tia_launcher PRIVATE
  tia_headers $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle> Threads::Threads)
include(CheckLinkerFlag)
check_linker_flag(CXX -static TIA_CAN_LINK_STATICALLY)
if(TIA_CAN_LINK_STATICALLY AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_link_options(tia_launcher PRIVATE -static)
endif()
set_target_properties(tia_launcher PROPERTIES
  OUTPUT_NAME launch
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/tia>)

# See results/Transfer.h.
file(GLOB stores CONFIGURE_DEPENDS results/stores/*.cpp)
add_executable(tia_transfer ${stores})
target_include_directories(tia_transfer SYSTEM PRIVATE ${TIA_HIREDIS_INCLUDE_DIR})
target_link_libraries(tia_transfer PRIVATE tia_support CURL::libcurl ${TIA_HIREDIS_LIBRARY})
set_target_properties(tia_transfer PROPERTIES
  OUTPUT_NAME transfer
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/tia>)

# Each part of the HTML pages becomes a string literal. See report/Page.h.
file(GLOB parts CONFIGURE_DEPENDS report/pages/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
foreach(part IN LISTS parts)
  cmake_path(GET part FILENAME name)
  file(READ ${part} text)
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "R\"page(@text@)page\"\n" @ONLY)
endforeach()
target_include_directories(tia_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# What other tools link: <tia/selector.h>, with LLVM hidden inside.
add_library(tia_library SHARED library/Library.cpp)
add_library(tia::selector ALIAS tia_library)
target_link_libraries(tia_library PUBLIC tia_markers PRIVATE tia_report ${CMAKE_DL_LIBS})
add_dependencies(tia_library tia_transfer)
target_link_options(tia_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tia_library PROPERTIES OUTPUT_NAME tia-selector VERSION ${PROJECT_VERSION} SOVERSION 1)
