paraview_plugin_add_toolbar(CLASS_NAME pqEddylineToolBar INTERFACES interfaces SOURCES sources)

# Makes `class` the widget of the property or group whose XML has panel_widget=`type`.
macro(add_widget kind type class)
  paraview_plugin_add_property_widget(KIND ${kind} TYPE ${type} CLASS_NAME ${class}
    INTERFACES widget_interfaces SOURCES widget_sources)
  list(APPEND interfaces ${widget_interfaces})
  list(APPEND sources ${widget_sources} ${class}.cxx ${class}.h)
endmacro()
add_widget(WIDGET eddyline_axes pqEddylineAxesWidget)
add_widget(WIDGET eddyline_formula pqEddylineFormulaWidget)
add_widget(WIDGET eddyline_isovalue pqEddylineIsovalueWidget)
add_widget(WIDGET eddyline_list pqEddylineListWidget)
add_widget(WIDGET eddyline_variables pqEddylineVariablesWidget)
add_widget(GROUP_WIDGET eddyline_report pqEddylineReportWidget)

set(pages "${CMAKE_CURRENT_BINARY_DIR}/Pages")
paraview_client_documentation(TARGET EddylinePages XMLS ${EDDYLINE_GENERATED_Help}
  OUTPUT_DIR "${pages}")
# ParaView's rule does not notice when the XML changes.
add_custom_command(OUTPUT "${pages}/EddylinePages.xslt" APPEND DEPENDS ${EDDYLINE_GENERATED_Help})

paraview_add_plugin(EddylineUI
  VERSION "${PROJECT_VERSION}"
  REQUIRED_ON_CLIENT
  REQUIRED_PLUGINS Eddyline
  UI_INTERFACES ${interfaces}
  UI_RESOURCES Icons/Icons.qrc
  SOURCES Charts.cxx Defaults.cxx Display.cxx Profiles.cxx Results.cxx Shape.cxx
    pqEddylineFilterGuide.cxx pqEddylineFilterGuide.h pqEddylineMaskGuide.cxx pqEddylineMaskGuide.h
    pqEddylineTableGuide.cxx pqEddylineTableGuide.h pqEddylineToolBar.cxx pqEddylineToolBar.h
    ${sources}
  SERVER_MANAGER_XML NoProxies.xml
  DOCUMENTATION_DIR "${pages}"
  DOCUMENTATION_DEPENDENCIES EddylinePages)
target_link_libraries(EddylineUI PRIVATE
  Eddyline::Domains ParaView::pqComponents ParaView::RemotingViews)
set_target_properties(EddylineUI PROPERTIES INSTALL_RPATH "$ORIGIN/../..")
eddyline_unite(EddylineUI "")
