# Static LLVM libraries: a program linked to the shared one starts 15 times
# slower.
llvm_map_components_to_libnames(llvm_libraries Support Object BitReader Demangle)

tia_folder(support tia_headers ${llvm_libraries} Threads::Threads)
