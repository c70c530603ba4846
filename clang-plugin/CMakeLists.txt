# The part that needs LLVM's IR but not Clang, so that tests can link it.
add_library(tia_ir STATIC
  frameworks/GoogleTest.cpp
  ir/Assembly.cpp
  ir/ConstantHasher.cpp
  ir/ControlFlow.cpp
  ir/FunctionHasher.cpp
  ir/ModuleRecorder.cpp
  ir/ShapeHasher.cpp
  ir/StableNames.cpp
  ir/StartUp.cpp)
target_link_libraries(tia_ir PUBLIC tia_record)

add_library(tia_plugin MODULE
  Observer.cpp
  Options.cpp
  Plugin.cpp
  Publish.cpp
  ast/FilesRead.cpp
  ast/SourceWalk.cpp)
target_link_libraries(tia_plugin PRIVATE tia_ir tia_store)
target_link_options(tia_plugin PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tia_plugin PROPERTIES
  OUTPUT_NAME tia-clang${LLVM_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(tia_plugin PRIVATE -fno-rtti)
endif()

# ccache hashes the file that -fplugin names, and not what that file loads. So
# the loader carries a fingerprint of the plugin.
add_custom_command(OUTPUT Fingerprint.c
  COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:tia_plugin> -DOUTPUT=Fingerprint.c
          -P ${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake
  DEPENDS tia_plugin ${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake
  VERBATIM)
add_library(tia_loader MODULE loader/Loader.cpp Fingerprint.c)
target_link_libraries(tia_loader PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(tia_loader PROPERTIES OUTPUT_NAME tia)
