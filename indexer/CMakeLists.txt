# These two also run inside the compiler, so they link no LLVM of their own.
tia_folder(indexer/record tia_headers)
tia_folder(indexer/store tia_record SQLite::SQLite3)

tia_folder(indexer/platform tia_store tia_support)
tia_folder(indexer/systems tia_platform)
tia_folder(indexer/scan tia_systems)
target_compile_definitions(tia_scan PRIVATE TIA_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
