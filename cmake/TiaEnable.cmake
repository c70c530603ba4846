# tia_enable([TARGET...]) compiles targets with tia's plugin, and lets them
# include <tia/markers.h>. Without arguments, it covers every target of the
# current directory and those below it, also the ones that are added later.
#
# A plain ctest then skips what has passed, unless -DTIA_EXEC=OFF is given.
#
# With -DTIA_TRACE=ON, they also get the probes that `tia trace` needs.
#
# With a compiler that cannot load the plugin, it only says so.
function(tia_enable)
  get_property(versions GLOBAL PROPERTY TIA_CLANG_VERSIONS)
  set(languages)
  foreach(language C CXX)
    string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
    list(FIND versions "${major}" position)
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang" AND position GREATER_EQUAL 0)
      list(APPEND languages ${language})
    endif()
  endforeach()
  if(NOT languages)
    message(STATUS "tia: the plugin is for Clang ${versions}, so it stays off. Run `tia index` after the build.")
  endif()
  if(languages AND (TIA_EXEC OR NOT DEFINED TIA_EXEC))
    get_property(folder GLOBAL PROPERTY TIA_CMAKE_FOLDER)
    include("${folder}/TiaExec.cmake")
  endif()
  string(REPLACE ";" "," languages "${languages}")
  set_property(GLOBAL PROPERTY TIA_LANGUAGES "${languages}")

  if(ARGC GREATER 0)
    _tia_enable_targets(${ARGN})
  else()
    cmake_language(DEFER CALL _tia_enable_directory "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
endfunction()

function(_tia_enable_directory directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  # Under FetchContent, tia's own build lies below the project's.
  list(FIND targets tia_markers position)
  if(position EQUAL -1)
    _tia_enable_targets(${targets})
    foreach(subdirectory IN LISTS subdirectories)
      _tia_enable_directory("${subdirectory}")
    endforeach()
  endif()
endfunction()

function(_tia_enable_targets)
  get_property(languages GLOBAL PROPERTY TIA_LANGUAGES)
  foreach(target IN LISTS ARGN)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$")
      continue()
    endif()
    target_include_directories(${target} SYSTEM PRIVATE
      $<TARGET_PROPERTY:tia::markers,INTERFACE_INCLUDE_DIRECTORIES>)
    if(languages)
      target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:${languages}>:-fplugin=$<TARGET_FILE:tia::plugin>>")
      if(TIA_TRACE)
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${languages}>:-fplugin-arg-tia-trace>")
      endif()
      if(TARGET tia_plugin_built)
        add_dependencies(${target} tia_plugin_built)
      endif()
    endif()
  endforeach()
endfunction()
