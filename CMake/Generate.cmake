# Runs the generator on the descriptions in Engine/. Sets EDDYLINE_GENERATED to the folder of its
# files, and EDDYLINE_GENERATED_<Folder> to the files in each folder there.
function(eddyline_can_generate result python)
  execute_process(COMMAND "${python}" -c "import jinja2, yaml" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(EDDYLINE_PYTHON_WITH_JINJA2_AND_YAML NAMES ${Python_EXECUTABLE} python3
  VALIDATOR eddyline_can_generate NO_CACHE REQUIRED)

set(EDDYLINE_GENERATED "${PROJECT_BINARY_DIR}/Generated")
file(GLOB_RECURSE descriptions CONFIGURE_DEPENDS Engine/*.yaml Generator/*.py Generator/*.jinja)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
execute_process(
  COMMAND "${EDDYLINE_PYTHON_WITH_JINJA2_AND_YAML}" -B Generator/generate.py "${EDDYLINE_GENERATED}"
    "${PROJECT_VERSION}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE paths COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" paths "${paths}")
foreach(path IN LISTS paths)
  string(REGEX MATCH "^[^/]+" folder "${path}")
  list(APPEND EDDYLINE_GENERATED_${folder} "${EDDYLINE_GENERATED}/${path}")
endforeach()
