# The part that needs LLVM's IR but not Clang, so that tests can link it.
add_library(tia_ir STATIC
  frameworks/BoostTest.cpp
  frameworks/Catch2.cpp
  frameworks/Check.cpp
  frameworks/Cmocka.cpp
  frameworks/Counters.cpp
  frameworks/CppUTest.cpp
  frameworks/Criterion.cpp
  frameworks/Doctest.cpp
  frameworks/Frameworks.cpp
  frameworks/GoogleTest.cpp
  frameworks/LocalValues.cpp
  frameworks/QtTest.cpp
  frameworks/Unity.cpp
  ir/Assembly.cpp
  ir/ConstantHasher.cpp
  ir/ControlFlow.cpp
  ir/Dispatch.cpp
  ir/FunctionHasher.cpp
  ir/ModuleRecorder.cpp
  ir/ShapeHasher.cpp
  ir/StableNames.cpp
  ir/StartUp.cpp)
target_link_libraries(tia_ir PUBLIC tia_record)

# The whole extraction, for the plugin and for the LibTooling helper.
add_library(tia_extraction${TIA_LLVM_VERSION} STATIC
  Observer.cpp
  Options.cpp
  ast/FilesRead.cpp
  ast/SourceWalk.cpp
  declarations/DeclarationFacts.cpp
  declarations/DeclarationWalk.cpp
  declarations/UseCollector.cpp)
target_link_libraries(tia_extraction${TIA_LLVM_VERSION} PUBLIC tia_ir tia_store)

# LLVM's types differ between majors, so each gets its own copy of all that runs
# inside the compiler.
set(shared_sources)
foreach(library tia_record tia_store tia_ir tia_extraction${TIA_LLVM_VERSION})
  get_target_property(folder ${library} SOURCE_DIR)
  get_target_property(sources ${library} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    list(APPEND shared_sources ${source})
  endforeach()
endforeach()

# Its names clash with Clang's.
set_source_files_properties(ir/Probes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(plugins)
set(plugin_files)
foreach(major IN LISTS TIA_CLANG_VERSIONS)
  if(NOT TARGET tia_extraction${major})
    add_library(tia_extraction${major} STATIC ${shared_sources})
    target_include_directories(tia_extraction${major} PUBLIC ${PROJECT_SOURCE_DIR})
    target_include_directories(tia_extraction${major} SYSTEM PUBLIC ${TIA_LLVM_${major}_PREFIX}/include)
    target_link_libraries(tia_extraction${major} PRIVATE SQLite::SQLite3)
    set_target_properties(tia_extraction${major} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(tia_extraction${major} PUBLIC -fno-rtti)
  endif()

  add_library(tia_plugin${major} MODULE Plugin.cpp Publish.cpp ir/Probes.cpp)
  target_link_libraries(tia_plugin${major} PRIVATE tia_extraction${major})
  target_link_options(tia_plugin${major} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(tia_plugin${major} PROPERTIES OUTPUT_NAME tia-clang${major})
  list(APPEND plugins tia_plugin${major})
  list(APPEND plugin_files $<TARGET_FILE:tia_plugin${major}>)
endforeach()

# ccache hashes the file that -fplugin names, and not what that file loads. So
# the loader carries a fingerprint of the plugins.
add_custom_command(OUTPUT Fingerprint.c
  COMMAND ${CMAKE_COMMAND} "-DINPUTS=${plugin_files}" -DOUTPUT=Fingerprint.c
          -P ${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake
  DEPENDS ${plugins} ${PROJECT_SOURCE_DIR}/cmake/Fingerprint.cmake
  VERBATIM)
add_library(tia_loader MODULE loader/Loader.cpp Fingerprint.c)
add_library(tia::plugin ALIAS tia_loader)
target_link_libraries(tia_loader PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(tia_loader PROPERTIES OUTPUT_NAME tia)
set_property(GLOBAL PROPERTY TIA_CLANG_VERSIONS ${TIA_CLANG_VERSIONS})

# For tia_enable() under FetchContent. With Ninja, a compile waits for a custom
# target, but not for a library to be linked.
add_custom_target(tia_plugin_built)
add_dependencies(tia_plugin_built tia_loader)
