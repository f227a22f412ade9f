# A project of its own, because speed claims are against the newest VTK, not ParaView's.
cmake_minimum_required(VERSION 3.25)
project(EddylinePeer LANGUAGES C CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(VTK REQUIRED COMPONENTS FiltersAMR FiltersCore FiltersGeneral FiltersHyperTree
  FiltersTemporal ImagingGeneral IOLegacy IOXML)
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(bench-peer Peer.cxx)
target_include_directories(bench-peer PRIVATE .. ../../../Cuda)
# VTK's libraries need the C++ runtime that came with them, when linking and when running.
get_target_property(core VTK::CommonCore LOCATION)
cmake_path(GET core PARENT_PATH libraries)
target_link_directories(bench-peer PRIVATE "${libraries}")
target_link_options(bench-peer PRIVATE "LINKER:--disable-new-dtags,-rpath,${libraries}")
target_link_libraries(bench-peer PRIVATE ${VTK_LIBRARIES} OpenMP::OpenMP_CXX)
