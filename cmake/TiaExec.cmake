# Puts `tia exec` in front of the project's tests, so that a plain ctest skips
# what has passed. tia_enable() includes this file. Without that, name it in
# CMAKE_PROJECT_INCLUDE.
get_property(_tia_includes DIRECTORY "${PROJECT_SOURCE_DIR}" PROPERTY TEST_INCLUDE_FILES)
set(_tia_hook "${CMAKE_BINARY_DIR}/CMakeFiles/tia-exec.cmake")
if(NOT _tia_hook IN_LIST _tia_includes)
  file(CONFIGURE OUTPUT "${_tia_hook}" @ONLY CONTENT [[
set(tia_build [==[@CMAKE_BINARY_DIR@]==])
include([==[@CMAKE_CURRENT_LIST_DIR@/TiaExecTests.cmake]==] OPTIONAL)
]])
  # First, since the other files add tests.
  set_property(DIRECTORY "${PROJECT_SOURCE_DIR}" PROPERTY TEST_INCLUDE_FILES "${_tia_hook}" ${_tia_includes})
endif()
