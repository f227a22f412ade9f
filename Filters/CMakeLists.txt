vtk_module_add_module(Eddyline::Filters
  CLASSES vtkEddylineDerivativeFilter vtkEddylineFillGaps vtkEddylineFilter vtkEddylineGradient
    vtkEddylineSmooth vtkEddylineVelocityFilter vtkEddylineVortex vtkEddylineVortexSurface
  SOURCES ArrayCatalog.cxx CaseTables.cxx ControllerRanks.cxx DataVersion.cxx DatasetAdapter.cxx
    ReportJson.cxx Requests.cxx Trees.cxx WrapResult.cxx)
vtk_module_link(Eddyline::Filters PRIVATE Eddyline::Engine)
get_target_property(filters Eddyline::Filters ALIASED_TARGET)
target_precompile_headers(${filters} PRIVATE DatasetAdapter.h <vtkDataSet.h>)
# Results that users hold are released through this library.
vtk_module_link_options(Eddyline::Filters PRIVATE "LINKER:-z,nodelete")
