foreach(major IN LISTS TIA_CLANG_VERSIONS)
  set(prefix ${TIA_LLVM_${major}_PREFIX})
  file(GLOB clang_library ${prefix}/lib*/libclang-cpp.so.${major}*)
  file(GLOB llvm_library ${prefix}/lib*/libLLVM-${major}.so)
  if(NOT clang_library OR NOT llvm_library)
    message(FATAL_ERROR "${prefix} lacks libclang-cpp.so or libLLVM.so. Install clang-${major}.")
  endif()

  add_executable(tia_extract${major} Extract.cpp Overlay.cpp)
  target_link_libraries(tia_extract${major} PRIVATE tia_extraction${major} ${clang_library} ${llvm_library})
  target_compile_definitions(tia_extract${major} PRIVATE TIA_LLVM_DIRECTORY="${prefix}")
  set_target_properties(tia_extract${major} PROPERTIES
    OUTPUT_NAME extract-clang${major}
    RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/tia>
    INSTALL_RPATH_USE_LINK_PATH ON)
endforeach()
