find_package(rapidcheck REQUIRED)
add_executable(unit-tests CellTest.cxx EngineTest.cxx GhostIndexTest.cxx HostArrayTest.cxx
  IndexTest.cxx InterfaceTest.cxx MachineTest.cxx PlanTest.cxx RanksTest.cxx SampleSetTest.cxx SinksTest.cxx)
target_link_libraries(unit-tests PRIVATE Eddyline::Engine GTest::gmock GTest::gtest_main rapidcheck)
target_compile_options(unit-tests PRIVATE -O0) # They compile in a third of the time.
eddyline_unite(unit-tests "")

add_executable(vorticity-in-c ../../Examples/C/vorticity.c)
target_include_directories(vorticity-in-c PRIVATE ../../Engine/Interface)
target_link_libraries(vorticity-in-c PRIVATE Eddyline::Engine)
add_test(NAME c-example COMMAND vorticity-in-c)
set_tests_properties(c-example PROPERTIES LABELS unit)

gtest_discover_tests(unit-tests TEST_FILTER "-OnGpu.*"
  PROPERTIES LABELS unit ENVIRONMENT RC_PARAMS=seed=1)
gtest_discover_tests(unit-tests TEST_FILTER "OnGpu.*" PROPERTIES LABELS gpu RUN_SERIAL ON)
