add_executable(bench-kernels Kernels.cu)
target_link_libraries(bench-kernels PRIVATE Eddyline::Engine)

add_executable(bench-grid Grid.cu)
target_link_libraries(bench-grid PRIVATE Eddyline::Grid)

add_executable(bench-updates Updates.cxx Extremes.cxx Files.cxx Filters.cxx Meshes.cxx Octrees.cxx
  Statistics.cxx Unstructured.cxx Vortices.cxx Bus.cu)
target_link_libraries(bench-updates PRIVATE Eddyline::Engine Eddyline::Filters
  VTK::CommonDataModel VTK::jsoncpp)
eddyline_unite(bench-updates "")

add_custom_target(benchmarks DEPENDS bench-grid bench-kernels bench-updates)
