vtk_module_add_module(Eddyline::Filters
  CLASSES vtkEddylineAverage vtkEddylineCalculator vtkEddylineContour vtkEddylineCriterionFilter
    vtkEddylineDerivativeFilter vtkEddylineFillGaps vtkEddylineFilter vtkEddylineFlowFilter
    vtkEddylineFTLE vtkEddylineGradient vtkEddylineReader vtkEddylineSmooth
    vtkEddylineVelocityFilter vtkEddylineVortex vtkEddylineVortexSurface vtkEddylineVortexTable
  SOURCES ControllerRanks.cxx CubeCases.cxx DataVersion.cxx DatasetAdapter.cxx
    Requests.cxx Trees.cxx Upstream.cxx WrapResult.cxx)
vtk_module_link(Eddyline::Filters PRIVATE Eddyline::Engine)
get_target_property(filters Eddyline::Filters ALIASED_TARGET)
eddyline_unite(${filters} "")
# Arrays that outlive the filters tell this library of their deletion.
vtk_module_link_options(Eddyline::Filters PRIVATE "LINKER:-z,nodelete")
