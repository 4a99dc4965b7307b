# Tests are found by their place and name, so adding one never means editing a list.
# docs/testing.md describes each kind.

find_package(cmocka CONFIG REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Vulkan REQUIRED)

# The runner is not under test, and drivers leak: keep sanitizers out of it.
add_executable(run_compute execute/run_compute.c)
target_link_libraries(run_compute PRIVATE Vulkan::Vulkan)
target_compile_options(run_compute PRIVATE -fno-sanitize=all)
target_link_options(run_compute PRIVATE -fno-sanitize=all)

add_executable(add_gotos execute/add_gotos.c)
target_link_libraries(add_gotos PRIVATE spvt)

# Adds a test that runs Python with `support` importable and pointed at this build.
function(add_python_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${ARGN})
  set(environment
    "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}"
    "SPVT=$<TARGET_FILE:spvt_cli>"
    "SPVT_BUILD_DIR=${PROJECT_BINARY_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

add_subdirectory(fuzz)
add_subdirectory(../samples/custom_pass ${PROJECT_BINARY_DIR}/samples/custom_pass)
add_subdirectory(../samples/kernel ${PROJECT_BINARY_DIR}/samples/kernel)
add_subdirectory(../samples/tiny ${PROJECT_BINARY_DIR}/samples/tiny)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(unit_${name} ${source})
  target_include_directories(unit_${name} SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})
  target_link_libraries(unit_${name} PRIVATE spvt_internal ${CMOCKA_LIBRARIES})
  target_compile_definitions(unit_${name} PRIVATE SPVT_FILE_TESTS="${CMAKE_CURRENT_SOURCE_DIR}/files")
  add_test(NAME unit/${name} COMMAND unit_${name})
endforeach()

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(source IN LISTS cli_tests)
  get_filename_component(module ${source} NAME_WE)
  string(REGEX REPLACE "^test_" "" name ${module})
  add_python_test(cli/${name} -m unittest cli.${module})
endforeach()

# Python cannot load a library that was built with sanitizers.
if(NOT CMAKE_C_FLAGS MATCHES -fsanitize)
  add_python_test(bindings/python -m unittest bindings.test_python)
  set_tests_properties(bindings/python PROPERTIES
    ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
endif()

file(GLOB topics CONFIGURE_DEPENDS files/*)
foreach(topic IN LISTS topics)
  if(IS_DIRECTORY ${topic})
    get_filename_component(name ${topic} NAME)
    add_python_test(files/${name} ${CMAKE_CURRENT_SOURCE_DIR}/filetest.py ${topic})
  endif()
endforeach()

# Seeded random programs: a few hundred here, any number by running the script.
function(add_generator_test name)
  add_python_test(generated/${name} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py --jobs 1 ${ARGN})
endfunction()

add_generator_test(model model --rich --shape structured --count 100)
add_generator_test(round-trip run --fixed-point --count 200)
add_generator_test(round-trip-rich run --fixed-point --rich --count 50)
add_generator_test(optimize run --opt=-O --rich --count 200)
add_generator_test(single-exit run "--opt=-p single-exit" --count 200)
add_generator_test(verdicts verdicts --count 500)
add_generator_test(random-passes run --random-passes --rich --count 100)
add_generator_test(model-features model --with aliases debug --shape structured --count 30)
add_generator_test(inexact run --opt=-O --with inexact aliases --count 100)
add_generator_test(aliases run --opt=-O --with aliases --count 30)
add_generator_test(debug run --opt=-O --with debug --count 60 --no-driver)
add_generator_test(debug-random-passes run --random-passes --with debug --count 60 --no-driver)
add_generator_test(interpreter interpreter --with inexact aliases --count 40)
add_generator_test(interpreter-passes interpreter --random-passes --rich --seed 40 --count 40)
add_generator_test(link run --opt=-O --with link inexact aliases --count 50)
add_generator_test(link-random-passes run --random-passes --with link debug --count 30)
