add_executable(records scale/Main.cpp scale/ObjectWriter.cpp scale/Synthetic.cpp)
target_link_libraries(records PRIVATE tia_report)
