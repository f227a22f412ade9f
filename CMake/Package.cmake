# A plugin loads only into the ParaView that it was built for, so the archive's name says which.
if(EDDYLINE_PARAVIEW)
  set(host "ParaView-${ParaView_VERSION}")
else()
  set(host "VTK-${VTK_VERSION}")
endif()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY Data Documentation Examples TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME
  "Eddyline-${PROJECT_VERSION}-${host}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
