# tia_folder(PATH [LIBRARY...]) makes the sources of a folder into the static
# library tia_NAME, where NAME is the folder's own name.
function(tia_folder path)
  cmake_path(GET path FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path}/*.cpp)
  add_library(tia_${name} STATIC ${sources})
  target_link_libraries(tia_${name} PUBLIC ${ARGN})
endfunction()
