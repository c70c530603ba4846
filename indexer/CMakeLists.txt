# These two also run inside the compiler, so they link no LLVM of their own.
tia_folder(indexer/record tia_headers)
tia_folder(indexer/store tia_record SQLite::SQLite3)

tia_folder(indexer/platform tia_store tia_support)
tia_folder(indexer/systems tia_platform)
tia_folder(indexer/scan tia_systems)
target_compile_definitions(tia_scan PRIVATE TIA_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")

# Some includes still point the wrong way.
target_link_libraries(tia_platform PUBLIC tia_scan)
set_target_properties(tia_platform PROPERTIES LINK_INTERFACE_MULTIPLICITY 3)
