set(headers ${EDDYLINE_GENERATED_Filters})
list(FILTER headers INCLUDE REGEX "\\.h$")
set_property(SOURCE ${EDDYLINE_GENERATED_Filters} PROPERTY UNITY_GROUP Generated)
vtk_module_add_module(Eddyline::Filters
  CLASSES vtkEddylineAlgorithm vtkEddylineSource
  HEADERS ${headers}
  SOURCES ControllerRanks.cxx CubeCases.cxx DataVersion.cxx DatasetAdapter.cxx HyperTrees.cxx
    MeshCells.cxx RangedArray.cxx Requests.cxx Trees.cxx Upstream.cxx WrapResult.cxx
    ${EDDYLINE_GENERATED_Filters})
vtk_module_include(Eddyline::Filters PUBLIC "$<BUILD_INTERFACE:${EDDYLINE_GENERATED}/Filters>")
vtk_module_link(Eddyline::Filters PRIVATE Eddyline::Engine)
get_target_property(filters Eddyline::Filters ALIASED_TARGET)
eddyline_unite(${filters} "")
# Arrays that outlive the filters tell this library of their deletion.
vtk_module_link_options(Eddyline::Filters PRIVATE "LINKER:-z,nodelete")
