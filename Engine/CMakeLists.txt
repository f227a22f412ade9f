# What the filters call. It is shared, and keeps its CUDA runtime to itself.
add_library(EddylineEngine SHARED
  Operators/Derivatives/Differentiate.cxx
  Run/Engine.cxx
  Operators/FillGaps/FillGaps.cxx
  Operators/Surface/Isovalue.cxx
  Operators/Derivatives/Metrics.cxx
  Comm/NodeShare.cxx
  Domain/Placement.cxx
  Run/Report.cxx
  Run/Run.cxx
  Operators/Smooth/Smooth.cxx
  Operators/Surface/VortexSurface.cxx
  Operators/FillGaps/GapRegion.cxx
  Operators/FillGaps/GhostExchange.cxx
  Cpu/Contour.cxx
  Operators/Derivatives/CpuSweep.cxx
  Cpu/Gaps.cxx
  Cpu/CpuBackend.cxx
  Cpu/Load.cxx
  Operators/Derivatives/CpuPlanes.cxx
  Operators/Smooth/CpuSweep.cxx
  Cpu/Store.cxx
  Comm/Communicator.cxx
  Domain/Conflicts.cxx
  Domain/Contacts.cxx
  Domain/Covered.cxx
  Domain/Domain.cxx
  Domain/Halo.cxx
  Domain/Join.cxx
  Domain/Lattice.cxx
  Domain/MergedAxis.cxx
  Domain/PatchGeometry.cxx
  Domain/PatchStore.cxx
  Operators/Surface/Pieces.cxx
  Plan/BlockSet.cxx
  Platform/HostMemory.cxx
  Plan/LoadBatch.cxx
  Plan/Occupancy.cxx
  Plan/Pass.cxx
  Domain/Samples.cxx)
add_library(Eddyline::Engine ALIAS EddylineEngine)
target_include_directories(EddylineEngine PUBLIC .)
target_link_libraries(EddylineEngine PUBLIC EddylineGrid)
# Platform/Real.h says why contraction is off. The next two only let branch-free code vectorise.
target_compile_options(EddylineEngine PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=vect-epilogues-nomask=0>" # Saves compile time.
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>")
# Plugins are opened with RTLD_GLOBAL, so only the library's own names may show. It is never
# unloaded, because results that users hold are released through it.
target_link_options(EddylineEngine PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map" "LINKER:-z,nodelete")

if(EDDYLINE_HAS_CUDA)
  target_sources(EddylineEngine PRIVATE
    Gpu/Contour.cu
    Gpu/GpuBackend.cu
    Gpu/Gaps.cu
    Operators/Derivatives/GpuGradient.cu
    Gpu/Load.cu
    Plan/MemoryPlan.cxx
    Gpu/Pipeline.cu
    Plan/ResidentCache.cxx
    Plan/Schedule.cxx
    Operators/Smooth/GpuSweep.cu
    Gpu/Store.cu
    Plan/StoreBatch.cxx
    Operators/Derivatives/GpuVortex.cu)
  set_target_properties(EddylineEngine PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
else()
  target_sources(EddylineEngine PRIVATE Gpu/NoGpuBackend.cxx)
  set_source_files_properties(Gpu/NoGpuBackend.cxx PROPERTIES
    COMPILE_DEFINITIONS "EDDYLINE_WHY_NO_CUDA=\"${EDDYLINE_WHY_NO_CUDA}\"")
endif()

install(TARGETS EddylineEngine)
