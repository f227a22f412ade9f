# Labels: unit, python, pipeline, parallel, paraview and gui; and gpu for what is skipped without one.
option(EDDYLINE_TEST_LIBRARY "Also test Cuda/ and Engine/, which are the same for every VTK" ON)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

if(EDDYLINE_HAS_CUDA)
  add_subdirectory(Benchmarks EXCLUDE_FROM_ALL)
endif()
if(EDDYLINE_TEST_LIBRARY)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_subdirectory(Grid)
  add_subdirectory(Unit)
endif()

set(environment
  "PYTHONPATH=${PROJECT_BINARY_DIR}/${EDDYLINE_PYTHON_DIR}:${CMAKE_CURRENT_SOURCE_DIR}"
  "PV_PLUGIN_PATH=${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/paraview/Eddyline"
  "EDDYLINE_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" MPLBACKEND=agg
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1)
set(seconds 600)
if(EDDYLINE_SANITIZE) # The interpreters are not built with it, and do not free all that they hold.
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libasan.so
    OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment "LD_PRELOAD=${asan}:libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0)
  # Captured, a report would be lost with the process. The large grid would take over a minute, and
  # a test of surfaces runs in several passes too.
  set(options "-s -k 'not large_grid'")
  set(seconds 1500)
endif()

# Runs pytest on `files` in the interpreter that the remaining arguments start.
function(add_pytest name labels files)
  add_test(NAME ${name} COMMAND ${ARGN} run_pytest.py
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT ${seconds}
    ENVIRONMENT "${environment};PYTEST_ADDOPTS=-q ${options} ${files}")
endfunction()

function(add_pytest_on_both name label files)
  add_pytest(${name}.cpu ${label} "${files} -m 'not gpu'" ${ARGN})
  add_pytest(${name}.gpu "${label};gpu" "${files} -m gpu" ${ARGN})
endfunction()

if(EDDYLINE_TEST_LIBRARY AND NOT EDDYLINE_SANITIZE)
  add_pytest(benchmark unit Benchmarks/test_benchmark.py "${Python3_EXECUTABLE}")
endif()
if(EDDYLINE_TEST_LIBRARY)
  add_pytest_on_both(package python Python "${Python3_EXECUTABLE}")
endif()
if(NOT EDDYLINE_VTK)
  return()
endif()
if(NOT EDDYLINE_PARAVIEW)
  add_pytest_on_both(pipeline pipeline Pipeline "${Python3_EXECUTABLE}")
  return()
endif()

find_program(PVPYTHON pvpython REQUIRED)
find_program(PVBATCH pvbatch REQUIRED)
add_pytest_on_both(pipeline pipeline Pipeline "${PVPYTHON}")
add_pytest_on_both(pvpython paraview "ParaView/test_plugin.py ParaView/test_state.py" "${PVPYTHON}")
add_pytest(proxies paraview "ParaView/test_descriptions.py ParaView/test_velocity_guess.py" "${PVPYTHON}")
add_pytest_on_both(files paraview "ParaView/test_real_files.py ParaView/test_gerris.py ParaView/test_openfoam.py" "${PVPYTHON}")
if(PARAVIEW_USE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  set(counts 1 2 3 4)
  if(EDDYLINE_SANITIZE)
    set(counts 2)
  endif()
  foreach(ranks IN LISTS counts)
    add_pytest_on_both(ranks${ranks} parallel "Parallel -x"
      "${MPIEXEC_EXECUTABLE}" -n ${ranks} "${PVBATCH}" --symmetric)
    set_tests_properties(ranks${ranks}.cpu PROPERTIES PROCESSORS ${ranks}) # Waiting ranks spin.
  endforeach()
endif()
if(PARAVIEW_USE_MPI AND EDDYLINE_UI) # These start ParaView's programs as a user would.
  add_subdirectory(../Examples/Grid Examples)
  add_pytest_on_both(examples parallel ParaView/test_examples.py "${PVPYTHON}")
  add_pytest_on_both(pvbatch parallel ParaView/test_plugin.py "${MPIEXEC_EXECUTABLE}" -n 3 "${PVBATCH}")
  add_pytest(pvserver parallel ParaView/test_server.py "${PVPYTHON}")
  add_pytest(gallery paraview ParaView/test_gallery.py "${PVPYTHON}")
  add_pytest(demo gui ParaView/test_demo.py "${PVPYTHON}")
  add_pytest(gui gui
    "ParaView/test_gui.py ParaView/test_gui_defaults.py ParaView/test_gui_figures.py ParaView/test_gui_pairs.py"
    "${PVPYTHON}")
  add_pytest(tutorial gui ParaView/test_tutorial.py "${PVPYTHON}")
  set_tests_properties(demo gui tutorial PROPERTIES RESOURCE_LOCK display)
endif()
