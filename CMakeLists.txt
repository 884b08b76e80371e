cmake_minimum_required(VERSION 3.21)
project(MorseAtlas LANGUAGES NONE)

# ParaView is found as a program: its CMake package would need some thirty development packages.
find_program(PVPYTHON pvpython)

# The tree finds its own parts by relative paths, so it can be moved.
set(MORSE_ATLAS_DESTINATION share/morse-atlas CACHE STRING "Where the plugin tree is installed")
install(
  DIRECTORY paraview_plugin python_filters models state_files
  DESTINATION ${MORSE_ATLAS_DESTINATION}
  PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md pyproject.toml DESTINATION ${MORSE_ATLAS_DESTINATION})

set(RUN ${PROJECT_SOURCE_DIR}/run)
add_custom_target(
  states
  COMMAND ${RUN} python ${PROJECT_SOURCE_DIR}/tools/build_states.py
  COMMENT "Making each state's .pvsm and .png from its script"
  USES_TERMINAL VERBATIM)

enable_testing()
if(PVPYTHON)
  set(PLUGIN ${PROJECT_SOURCE_DIR}/paraview_plugin)
  add_test(NAME plugin_loads COMMAND ${PVPYTHON} -c "from paraview.simple import ArcRasterizer")
  set_tests_properties(
    plugin_loads PROPERTIES ENVIRONMENT "PV_PLUGIN_PATH=${PLUGIN};PYTHONPATH=${PLUGIN}/startup")
endif()
foreach(layer core readers filters cli paraview project)
  add_test(NAME ${layer} COMMAND ${RUN} test tests/${layer})
endforeach()
