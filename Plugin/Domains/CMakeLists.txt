vtk_module_add_module(Eddyline::Domains CLASSES vtkSMEddylineVelocityDomain)
vtk_module_include(Eddyline::Domains PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/Engine>")
