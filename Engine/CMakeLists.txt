# What the filters call. It is shared, and keeps its CUDA runtime to itself.
add_library(EddylineEngine SHARED
  Comm/Communicator.cxx
  Comm/NodeShare.cxx
  Cpu/CpuBackend.cxx
  Cpu/Load.cxx
  Cpu/Store.cxx
  Domain/Blanking.cxx
  Domain/Conflicts.cxx
  Domain/Contacts.cxx
  Domain/CoordinateSystem.cxx
  Domain/Curved/Atlas.cxx
  Domain/Curved/AtlasCache.cxx
  Domain/Curved/Cells.cxx
  Domain/Curved/Charts.cxx
  Domain/Curved/CurvedPatches.cxx
  Domain/Curved/Periods.cxx
  Domain/Curved/Points.cxx
  Domain/Curved/Seams.cxx
  Domain/Domain.cxx
  Domain/Halo.cxx
  Domain/Join.cxx
  Domain/Lattice.cxx
  Domain/Levels.cxx
  Domain/Longitudes.cxx
  Domain/Mapping.cxx
  Domain/MergedAxis.cxx
  Domain/OneBlock.cxx
  Domain/PatchGeometry.cxx
  Domain/PatchStore.cxx
  Domain/Samples.cxx
  Front/ArrayCatalog.cxx
  Front/ArrayFilters.cxx
  Front/Dataset.cxx
  Front/Filter.cxx
  Front/FillCheck.cxx
  Front/Leaves.cxx
  Front/Loans.cxx
  Front/Product.cxx
  Front/ProductFilters.cxx
  Front/Properties.cxx
  Interface/Call.cxx
  Interface/Interface.cxx
  Operators/Average/Average.cxx
  Operators/Average/Bins.cxx
  Operators/Average/OnCpu.cxx
  Operators/Calculator/Assembler.cxx
  Operators/Calculator/Calculator.cxx
  Operators/Calculator/CpuSweep.cxx
  Operators/Calculator/Functions.cxx
  Operators/Calculator/Graph.cxx
  Operators/Calculator/Parser.cxx
  Operators/Calculator/Tokens.cxx
  Operators/Derivatives/CpuPlanes.cxx
  Operators/Derivatives/CpuSweep.cxx
  Operators/Derivatives/Degenerate.cxx
  Operators/Derivatives/Differentiate.cxx
  Operators/Derivatives/Gamma.cxx
  Operators/Derivatives/OnCpu.cxx
  Operators/Derivatives/Velocity.cxx
  Operators/Derivatives/Weights.cxx
  Operators/FillGaps/FillGaps.cxx
  Operators/FillGaps/Nearness.cxx
  Operators/FillGaps/OnCpu.cxx
  Operators/Ftle/Ftle.cxx
  Operators/Ftle/OnCpu.cxx
  Operators/Ftle/Seeds.cxx
  Operators/Smooth/CpuSweep.cxx
  Operators/Smooth/OnCpu.cxx
  Operators/Smooth/Smooth.cxx
  Operators/Surface/CaseTable.cxx
  Operators/Surface/Contour.cxx
  Operators/Surface/Extraction.cxx
  Operators/Surface/OnCpu.cxx
  Operators/Surface/Pieces.cxx
  Operators/Surface/Stitches.cxx
  Operators/Surface/VolumeFraction.cxx
  Operators/Surface/VortexSurface.cxx
  Operators/Surface/Weld.cxx
  Operators/Table/Links.cxx
  Operators/Table/OnCpu.cxx
  Operators/Table/VortexTable.cxx
  Plan/BlockSet.cxx
  Plan/LoadBatch.cxx
  Plan/MemoryPlan.cxx
  Plan/Occupancy.cxx
  Plan/Pass.cxx
  Plan/Program.cxx
  Plan/ResidentCache.cxx
  Plan/Schedule.cxx
  Plan/StoreBatch.cxx
  Platform/HostMemory.cxx
  Platform/Limits.cxx
  Reader/File.cxx
  Reader/Gather.cxx
  Reader/Load.cxx
  Reader/Markup.cxx
  Reader/Npy.cxx
  Reader/PlainFile.cxx
  Reader/Reader.cxx
  Reader/Stream.cxx
  Reader/Texts.cxx
  Reader/XmlArray.cxx
  Reader/XmlFile.cxx
  Run/Engine.cxx
  Run/Report.cxx
  Run/Run.cxx)
add_library(Eddyline::Engine ALIAS EddylineEngine)
target_include_directories(EddylineEngine PUBLIC .)
eddyline_unite(EddylineEngine "OnCpu|CpuSweep") # Those are nearly all kernels.
target_link_libraries(EddylineEngine PUBLIC EddylineGrid ${CMAKE_DL_LIBS})
find_package(EXPAT REQUIRED)
find_package(LibLZMA REQUIRED)
foreach(library deflate lz4)
  find_library(EDDYLINE_${library} ${library} REQUIRED)
endforeach()
foreach(header boost/beast/core/detail/base64.hpp libdeflate.h lz4.h)
  cmake_path(GET header STEM name)
  find_path(EDDYLINE_${name}_HEADERS ${header} REQUIRED)
  set_property(SOURCE Domain/Curved/AtlasCache.cxx Reader/Stream.cxx APPEND PROPERTY
    COMPILE_OPTIONS "-idirafter${EDDYLINE_${name}_HEADERS}")
endforeach()
target_link_libraries(EddylineEngine PRIVATE EXPAT::EXPAT LibLZMA::LibLZMA ${EDDYLINE_deflate} ${EDDYLINE_lz4})
# Platform/Real.h says why contraction is off. The next two only let branch-free code vectorise.
target_compile_options(EddylineEngine PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=vect-epilogues-nomask=0>" # Saves compile time.
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>")
# Plugins are opened with RTLD_GLOBAL, so only the library's own names may show. It is never
# unloaded, because results that users hold are released through it.
set(exports Exports.map)
if(SKBUILD) # It may meet another build of the engine in one process.
  set(exports Interface/Exports.map)
  set_target_properties(EddylineEngine PROPERTIES OUTPUT_NAME eddyline INSTALL_RPATH "")
endif()
target_link_options(EddylineEngine PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${exports}" "LINKER:-z,nodelete")

if(EDDYLINE_HAS_CUDA)
  target_sources(EddylineEngine PRIVATE
    Gpu/CallersArrays.cu
    Gpu/GpuBackend.cu
    Gpu/Load.cu
    Gpu/Pipeline.cu
    Gpu/Store.cu
    Operators/Average/OnGpu.cu
    Operators/Calculator/GpuSweep.cu
    Operators/Derivatives/GpuGradient.cu
    Operators/Derivatives/GpuInPlace.cu
    Operators/Derivatives/GpuVortex.cu
    Operators/Derivatives/OnGpu.cu
    Operators/FillGaps/OnGpu.cu
    Operators/Ftle/OnGpu.cu
    Operators/Smooth/GpuSweep.cu
    Operators/Smooth/OnGpu.cu
    Operators/Surface/OnGpu.cu
    Operators/Table/OnGpu.cu)
  target_compile_definitions(EddylineEngine PUBLIC EDDYLINE_HAS_CUDA)
  set_target_properties(EddylineEngine PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
else()
  target_sources(EddylineEngine PRIVATE Gpu/NoGpuBackend.cxx)
  set_source_files_properties(Gpu/NoGpuBackend.cxx PROPERTIES
    COMPILE_DEFINITIONS "EDDYLINE_WHY_NO_CUDA=\"${EDDYLINE_WHY_NO_CUDA}\"")
endif()

install(TARGETS EddylineEngine)
install(FILES Interface/eddyline_c.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/eddyline")
