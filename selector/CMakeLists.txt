add_library(tia_selector STATIC
  Comparison.cpp
  GraphInputs.cpp
  Project.cpp
  Selection.cpp
  Strategies.cpp
  TestLists.cpp
  Wording.cpp
  base/BaseFiles.cpp
  base/BaseRecords.cpp
  base/BaseUnits.cpp
  base/Products.cpp
  base/Reconfigure.cpp
  base/Relink.cpp
  base/Revision.cpp
  deadcode/Analysis.cpp
  deadcode/FileRoles.cpp
  deadcode/Findings.cpp
  deadcode/HtmlFormat.cpp
  deadcode/Installed.cpp
  deadcode/Inventory.cpp
  deadcode/JsonFormats.cpp
  deadcode/Known.cpp
  deadcode/LibraryUses.cpp
  deadcode/Liveness.cpp
  deadcode/Roots.cpp
  deadcode/SymbolPlaces.cpp
  deadcode/TextFormats.cpp
  deadcode/UseGraph.cpp
  deadcode/WhyLive.cpp
  files/Convention.cpp
  files/FileClasses.cpp
  files/FileKinds.cpp
  formats/Args.cpp
  formats/Azure.cpp
  formats/CTest.cpp
  formats/CiFields.cpp
  formats/GitHub.cpp
  formats/GitLab.cpp
  formats/Human.cpp
  formats/Json.cpp
  formats/Markdown.cpp
  formats/Shell.cpp
  frameworks/BoostTest.cpp
  frameworks/Catch2.cpp
  frameworks/Doctest.cpp
  frameworks/Framework.cpp
  frameworks/GoogleTest.cpp
  frameworks/Xml.cpp
  frameworks/XmlFramework.cpp
  graph/Diff.cpp
  graph/Escapes.cpp
  graph/GraphBuilder.cpp
  graph/GraphRoots.cpp
  graph/SymbolNames.cpp
  graph/Walk.cpp
  report/IndexSummary.cpp
  report/JUnit.cpp
  report/ProgressLine.cpp
  report/RunSummary.cpp
  report/SelectionReport.cpp
  report/Status.cpp
  report/Text.cpp
  report/Why.cpp
  run/Jobs.cpp
  run/Plan.cpp
  run/Runner.cpp
  run/Schedule.cpp
  run/Shards.cpp
  run/Transcript.cpp
  settings/Glob.cpp
  settings/Settings.cpp
  settings/Unmatched.cpp
  snapshot/Baseline.cpp
  snapshot/SnapshotCodec.cpp
  targets/Forecast.cpp
  targets/RunTimeUses.cpp
  targets/Targets.cpp)
target_link_libraries(tia_selector PUBLIC tia_build PRIVATE EXPAT::EXPAT)
include(deadcode/Page.cmake)

# What other tools link: <tia/selector.h>, with LLVM hidden inside.
add_library(tia_library SHARED library/Library.cpp)
add_library(tia::selector ALIAS tia_library)
target_link_libraries(tia_library PUBLIC tia_markers PRIVATE tia_selector ${CMAKE_DL_LIBS})
target_link_options(tia_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tia_library PROPERTIES OUTPUT_NAME tia-selector VERSION ${PROJECT_VERSION} SOVERSION 1)
