# The header-only library that users get. It needs no VTK, Qt or MPI.
cmake_minimum_required(VERSION 3.24)
project(EddylineCuda VERSION 1.0.0 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(EddylineGrid INTERFACE)
if(SKBUILD) # A wheel brings no OpenMP runtime, which would clash with NumPy's or PyTorch's.
  find_package(Threads REQUIRED)
  set(threads Threads::Threads)
  set(openmp_flags -fopenmp-simd)
  target_compile_options(EddylineGrid INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${openmp_flags}>")
else()
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  set(threads OpenMP::OpenMP_CXX)
  set(openmp_flags ${OpenMP_CXX_FLAGS})
endif()

add_library(Eddyline::Grid ALIAS EddylineGrid)
target_include_directories(EddylineGrid INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/eddyline>")
target_compile_features(EddylineGrid INTERFACE cxx_std_17)
target_compile_options(EddylineGrid INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=${openmp_flags}>")
target_link_libraries(EddylineGrid INTERFACE ${threads})

set_target_properties(EddylineGrid PROPERTIES EXPORT_NAME Grid)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Eddyline")
install(TARGETS EddylineGrid EXPORT EddylineTargets)
install(EXPORT EddylineTargets NAMESPACE Eddyline:: DESTINATION "${package_dir}")
install(DIRECTORY Grid Index DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/eddyline")
install(FILES Eddyline.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/eddyline")
write_basic_package_version_file(EddylineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES EddylineConfig.cmake "${PROJECT_BINARY_DIR}/EddylineConfigVersion.cmake"
  DESTINATION "${package_dir}")
