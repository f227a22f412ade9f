# No XML_DOCUMENTATION: it would link Qt, which this plugin must load without.
paraview_add_plugin(Eddyline
  VERSION "${PROJECT_VERSION}"
  REQUIRED_ON_SERVER
  REQUIRED_ON_CLIENT
  MODULES Eddyline::Domains Eddyline::Filters
  SERVER_MANAGER_XML ${EDDYLINE_GENERATED_Proxies}
  XML_DOCUMENTATION OFF)
set_target_properties(Eddyline PROPERTIES INSTALL_RPATH "$ORIGIN/../..")
