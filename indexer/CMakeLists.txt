add_library(tia_record STATIC
  record/Frame.cpp
  record/RecordCodec.cpp
  record/Section.cpp)
target_link_libraries(tia_record PUBLIC tia_headers)

add_library(tia_store STATIC store/Index.cpp)
target_link_libraries(tia_store PUBLIC tia_record PRIVATE SQLite::SQLite3)
