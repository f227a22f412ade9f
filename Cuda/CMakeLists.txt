# The header-only library that users get. It needs no VTK, Qt or MPI.
cmake_minimum_required(VERSION 3.24)
project(EddylineCuda VERSION 1.0.0 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(EddylineGrid INTERFACE)
add_library(Eddyline::Grid ALIAS EddylineGrid)
target_include_directories(EddylineGrid INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/eddyline>")
target_compile_features(EddylineGrid INTERFACE cxx_std_17)
target_compile_options(EddylineGrid INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=${OpenMP_CXX_FLAGS}>")
target_link_libraries(EddylineGrid INTERFACE OpenMP::OpenMP_CXX)

set_target_properties(EddylineGrid PROPERTIES EXPORT_NAME Grid)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Eddyline")
install(TARGETS EddylineGrid EXPORT EddylineTargets)
install(EXPORT EddylineTargets NAMESPACE Eddyline:: DESTINATION "${package_dir}")
install(DIRECTORY Grid Index DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/eddyline")
install(FILES Eddyline.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/eddyline")
write_basic_package_version_file(EddylineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES EddylineConfig.cmake "${PROJECT_BINARY_DIR}/EddylineConfigVersion.cmake"
  DESTINATION "${package_dir}")
