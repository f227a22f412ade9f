# The VTK module, its Python classes, and the ParaView plugin around it.
if(EDDYLINE_PARAVIEW)
  set(plugin_files "${PROJECT_SOURCE_DIR}/Plugin/Eddyline/paraview.plugin")
  if(EDDYLINE_UI)
    find_package(ParaView REQUIRED)
    list(APPEND plugin_files "${PROJECT_SOURCE_DIR}/Plugin/EddylineUI/paraview.plugin")
  else() # Naming the components keeps Qt out.
    find_package(ParaView REQUIRED COMPONENTS RemotingCore RemotingServerManager
      RemotingClientServerStream protobuf)
  endif()
else()
  find_package(VTK REQUIRED COMPONENTS CommonCore CommonDataModel CommonExecutionModel ParallelCore
    Python WrappingPythonCore)
endif()

vtk_module_scan(
  MODULE_FILES "${PROJECT_SOURCE_DIR}/Filters/vtk.module"
  REQUEST_MODULES Eddyline::Filters
  PROVIDES_MODULES modules
  HIDE_MODULES_FROM_CACHE ON)
vtk_module_build(MODULES ${modules} PACKAGE EddylineFilters INSTALL_HEADERS OFF)

block()
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../..")
  vtk_module_wrap_python(
    MODULES ${modules}
    PYTHON_PACKAGE eddyline
    MODULE_DESTINATION "${EDDYLINE_PYTHON_DIR}"
    BUILD_STATIC OFF
    INSTALL_HEADERS OFF)
endblock()

if(EDDYLINE_PARAVIEW)
  vtk_module_scan(
    MODULE_FILES "${PROJECT_SOURCE_DIR}/Plugin/Domains/vtk.module"
    REQUEST_MODULES Eddyline::Domains
    PROVIDES_MODULES domains
    HIDE_MODULES_FROM_CACHE ON)
  vtk_module_build(MODULES ${domains} PACKAGE EddylineDomains INSTALL_HEADERS OFF)

  paraview_plugin_scan(
    PLUGIN_FILES ${plugin_files}
    PROVIDES_PLUGINS plugins
    ENABLE_BY_DEFAULT ON
    HIDE_PLUGINS_FROM_CACHE ON)
  paraview_plugin_build(PLUGINS ${plugins} LIBRARY_SUBDIRECTORY paraview INSTALL_HEADERS OFF)
endif()
