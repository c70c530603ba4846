# The layout is the same in every prefix, since the parts find each other by it.
include(CMakePackageConfigHelpers)

set_target_properties(tia_loader PROPERTIES EXPORT_NAME plugin)
set_target_properties(tia_markers PROPERTIES EXPORT_NAME markers)
set_target_properties(tia_library PROPERTIES EXPORT_NAME selector)
install(TARGETS tia tia_loader tia_markers tia_library EXPORT tiaTargets
  RUNTIME DESTINATION bin
  LIBRARY DESTINATION lib)
foreach(major IN LISTS TIA_CLANG_VERSIONS)
  install(TARGETS tia_plugin${major} tia_extract${major}
    RUNTIME DESTINATION libexec/tia
    LIBRARY DESTINATION lib)
endforeach()
install(TARGETS tia_launcher tia_transfer RUNTIME DESTINATION libexec/tia)
install(DIRECTORY include/tia DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/tia)

configure_file(cmake/tiaConfig.cmake.in package/tiaConfig.cmake @ONLY)
write_basic_package_version_file(package/tiaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT tiaTargets NAMESPACE tia:: DESTINATION lib/cmake/tia)
install(FILES cmake/TiaEnable.cmake cmake/TiaExec.cmake cmake/TiaExecTests.cmake
  ${PROJECT_BINARY_DIR}/package/tiaConfig.cmake
  ${PROJECT_BINARY_DIR}/package/tiaConfigVersion.cmake
  DESTINATION lib/cmake/tia)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT package/completions.bash
    COMMAND tia completion > package/completions.bash
    DEPENDS tia)
  add_custom_target(tia_completion ALL DEPENDS package/completions.bash)
  install(FILES ${PROJECT_BINARY_DIR}/package/completions.bash
    DESTINATION share/bash-completion/completions RENAME tia)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The tia project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS clang-${TIA_LLVM_VERSION})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, git, ninja-build")
  include(CPack)
endif()
