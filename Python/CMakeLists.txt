# The Python package: in a wheel with its own copy of the engine, and else beside the filters.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  eddyline/*.py eddyline/py.typed)

if(SKBUILD) # It takes the modules itself.
  install(TARGETS EddylineEngine LIBRARY DESTINATION eddyline COMPONENT Wheel)
  install(FILES ../Engine/Interface/eddyline_c.h DESTINATION eddyline COMPONENT Wheel)
  install(FILES ${EDDYLINE_GENERATED_Proxies} DESTINATION eddyline/xml COMPONENT Wheel)
  install(DIRECTORY "${EDDYLINE_GENERATED}/eddyline" DESTINATION . COMPONENT Wheel)
  return()
endif()

set(site "${PROJECT_BINARY_DIR}/${EDDYLINE_PYTHON_DIR}")
foreach(module IN LISTS modules)
  add_custom_command(OUTPUT "${site}/${module}" DEPENDS "${module}" COMMENT ""
    COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${site}/${module}")
endforeach()
list(TRANSFORM modules PREPEND "${site}/")
add_custom_target(EddylinePython ALL DEPENDS ${modules})
file(COPY "${EDDYLINE_GENERATED}/eddyline" DESTINATION "${site}")
file(COPY ${EDDYLINE_GENERATED_Proxies} DESTINATION "${site}/eddyline/xml")
# So the functions and the compiled filters have one engine, with one set of threads and caches.
file(CREATE_LINK ../../libEddylineEngine.so "${site}/eddyline/libeddyline.so" SYMBOLIC)

install(DIRECTORY eddyline "${EDDYLINE_GENERATED}/eddyline" DESTINATION "${EDDYLINE_PYTHON_DIR}"
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY "${site}/eddyline/xml" DESTINATION "${EDDYLINE_PYTHON_DIR}/eddyline")
install(FILES "${site}/eddyline/libeddyline.so" DESTINATION "${EDDYLINE_PYTHON_DIR}/eddyline")
