file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
# Only the tests of `api` start threads. Under TSan the others would take ten minutes to find nothing.
if(HEARTWATCH_SANITIZE STREQUAL thread)
  list(FILTER sources INCLUDE REGEX "/unit/(api|support)/")
endif()
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE exporter GTest::gtest_main)
target_compile_definitions(unit_tests PRIVATE HEARTWATCH_TESTS_DIRECTORY="${PROJECT_SOURCE_DIR}/tests")
# The longest plays take minutes under a sanitizer, and the others reach the same code.
if(HEARTWATCH_SANITIZE)
  string(JOIN : longest LoneJob.FollowsAChangedCrontab LoneJob.ExpectsNothing* LoneJob.LearnsNothing*
         LoneJob.WithNoRhythm* LoneJob.MayCountItsPeriod* RandomSchedules.AreLearned*
         LoneJob.KeepsItsScheduleThrough* NextPageOf.IsThePage* Scenario.PodsThatComeAndGo*)
  set(filter --gtest_filter=-${longest})
endif()
add_test(NAME unit_tests COMMAND unit_tests ${filter})
set_tests_properties(unit_tests PROPERTIES COST 100) # Among the longest, so it starts first.

# Optimising the tests takes far longer than it saves.
target_compile_options(unit_tests PRIVATE -O0)

# Two units, to pay for GoogleTest's headers twice only. Names that are local to a file must be
# unique within its unit.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
file(GLOB inputs api/*.cc base/*.cc config/*.cc ingest/*.cc store/*.cc)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP decisions)
set_source_files_properties(${inputs} PROPERTIES UNITY_GROUP inputs)
