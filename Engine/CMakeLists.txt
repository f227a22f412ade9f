# What the filters call. It is shared, and keeps its CUDA runtime to itself.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cxx)
list(REMOVE_ITEM sources Gpu/NoGpuBackend.cxx)
add_library(EddylineEngine SHARED ${sources} ${EDDYLINE_GENERATED_Settings})
add_library(Eddyline::Engine ALIAS EddylineEngine)
target_include_directories(EddylineEngine PUBLIC . "${EDDYLINE_GENERATED}")
eddyline_unite(EddylineEngine "Kernels|CpuSweep|Fourier") # Those are nearly all kernels.
target_link_libraries(EddylineEngine PUBLIC EddylineGrid ${CMAKE_DL_LIBS})
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(EXPAT REQUIRED)
find_package(LibLZMA REQUIRED)
foreach(library deflate lz4)
  find_library(EDDYLINE_${library} ${library} REQUIRED)
endforeach()
foreach(header boost/beast/core/detail/base64.hpp libdeflate.h lz4.h)
  cmake_path(GET header STEM name)
  find_path(EDDYLINE_${name}_HEADERS ${header} REQUIRED)
  set_property(SOURCE Platform/Hashes.cxx Reader/Stream.cxx APPEND PROPERTY
    COMPILE_OPTIONS "-idirafter${EDDYLINE_${name}_HEADERS}")
endforeach()
target_link_libraries(EddylineEngine PRIVATE Eigen3::Eigen EXPAT::EXPAT LibLZMA::LibLZMA ${EDDYLINE_deflate} ${EDDYLINE_lz4})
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
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *.cu)
  # Each Kernels.cxx is compiled a second time, by nvcc. Run/ThisContext.h tells the two apart.
  list(FILTER sources INCLUDE REGEX "/Kernels.cxx$")
  foreach(source IN LISTS sources)
    file(CONFIGURE OUTPUT "${source}.cu" CONTENT "#include \"${source}\"\n")
    list(APPEND cuda_sources "${CMAKE_CURRENT_BINARY_DIR}/${source}.cu")
  endforeach()
  target_sources(EddylineEngine PRIVATE ${cuda_sources})
  target_compile_definitions(EddylineEngine PUBLIC EDDYLINE_HAS_CUDA)
  set_target_properties(EddylineEngine PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
else()
  target_sources(EddylineEngine PRIVATE Gpu/NoGpuBackend.cxx)
  set_source_files_properties(Gpu/NoGpuBackend.cxx PROPERTIES
    COMPILE_DEFINITIONS "EDDYLINE_WHY_NO_CUDA=\"${EDDYLINE_WHY_NO_CUDA}\"")
endif()

install(TARGETS EddylineEngine)
install(FILES Interface/eddyline_c.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/eddyline")
