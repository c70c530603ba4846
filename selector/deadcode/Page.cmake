# The page of the HTML report becomes a string literal.
set(page_source ${CMAKE_CURRENT_LIST_DIR}/Page.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_source})
file(READ ${page_source} page)
file(CONFIGURE OUTPUT generated/DeadCodePage.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(tia_selector PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
