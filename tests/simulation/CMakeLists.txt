find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(fault_simulation ${sources})
compile_by_directory(fault_simulation)
target_link_libraries(fault_simulation PRIVATE evaluator CLI11::CLI11)

# A sanitizer makes each seed many times slower, so it gets only a few storms, which cover every rule.
if(HEARTWATCH_SANITIZE)
  add_test(NAME simulation.faults COMMAND fault_simulation --first 336 --seeds 40)
else()
  add_test(NAME simulation.faults COMMAND fault_simulation)
  add_test(NAME simulation.week COMMAND fault_simulation --week --seeds 2)
  add_test(NAME simulation.quarter COMMAND fault_simulation --quarter)
  add_test(NAME simulation.year COMMAND fault_simulation --year)
endif()

# Hash order and addresses differ between processes, so a replay is compared across two.
add_test(NAME simulation.replay
         COMMAND sh -ec [[one=$("$0" --replay 7); two=$("$0" --replay 7); test "$one" = "$two"]]
                 $<TARGET_FILE:fault_simulation>)
