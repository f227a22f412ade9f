# Shared properties are pasted in. Inherited ones would come first in the Properties panel.
foreach(part Input Accuracy Common)
  file(READ Parts/${part}.xml ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Parts/${part}.xml)
endforeach()
foreach(filter Gradient Vortex)
  configure_file(${filter}.xml ${filter}.xml @ONLY)
  list(APPEND proxies "${CMAKE_CURRENT_BINARY_DIR}/${filter}.xml")
endforeach()

# No XML_DOCUMENTATION: it would link Qt, which this plugin must load without.
paraview_add_plugin(Eddyline
  VERSION "${PROJECT_VERSION}"
  REQUIRED_ON_SERVER
  MODULES Eddyline::Filters
  SERVER_MANAGER_XML ${proxies}
  XML_DOCUMENTATION OFF)
set_target_properties(Eddyline PROPERTIES INSTALL_RPATH "$ORIGIN/../..")
