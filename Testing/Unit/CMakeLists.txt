find_package(rapidcheck REQUIRED)
add_executable(unit-tests EngineTest.cxx GhostIndexTest.cxx IndexTest.cxx MachineTest.cxx
  PlanTest.cxx RanksTest.cxx)
target_link_libraries(unit-tests PRIVATE Eddyline::Engine GTest::gtest_main rapidcheck)
target_compile_options(unit-tests PRIVATE -O0) # They compile in a third of the time.
gtest_discover_tests(unit-tests TEST_FILTER "-OnGpu.*"
  PROPERTIES LABELS unit ENVIRONMENT RC_PARAMS=seed=1)
gtest_discover_tests(unit-tests TEST_FILTER "OnGpu.*" PROPERTIES LABELS gpu RUN_SERIAL ON)
