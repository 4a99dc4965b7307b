cmake_minimum_required(VERSION 3.24)
project(spvt VERSION 0.1.0 LANGUAGES C DESCRIPTION "A structured IR for SPIR-V")

option(SPVT_BUILD_TESTS "Build the tests, which need cmocka" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(CMAKE_C_BYTE_ORDER STREQUAL BIG_ENDIAN)
  message(FATAL_ERROR "spvt reads SPIR-V strings in place, which needs a little-endian host")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  # Constant folding must round each operation as SPIR-V does.
  add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                      -Wstrict-prototypes -Wmissing-prototypes -Wvla)
endif()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(SPIRV-Headers REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

get_target_property(spirv_include SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
list(GET spirv_include 0 spirv_include)
set(grammar_dir ${spirv_include}/spirv/unified1)
set(grammar_tables ${PROJECT_BINARY_DIR}/grammar_tables.c)
add_custom_command(
  OUTPUT ${grammar_tables}
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/ir/spv/generate_grammar.py ${grammar_dir}
          ${PROJECT_SOURCE_DIR}/ir/spv/effects.txt ${grammar_tables}
  DEPENDS ir/spv/generate_grammar.py ir/spv/effects.txt ${grammar_dir}/spirv.core.grammar.json
  COMMENT "Generating the SPIR-V grammar tables")

# The whole library with its internal symbols, for the tests and the installed libraries.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ir/*.c lower/*.c lift/*.c print/*.c)
add_library(spvt_internal OBJECT ${library_sources} ${grammar_tables})
target_include_directories(spvt_internal PUBLIC ${PROJECT_SOURCE_DIR} ir/include)
target_include_directories(spvt_internal SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(spvt_internal PRIVATE SPVT_VERSION="${PROJECT_VERSION}")
target_link_libraries(spvt_internal PUBLIC SPIRV-Headers::SPIRV-Headers m)
set_target_properties(spvt_internal PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(spvt STATIC $<TARGET_OBJECTS:spvt_internal>)
add_library(spvt::spvt ALIAS spvt)
target_include_directories(spvt PUBLIC ir/include)
target_link_libraries(spvt PRIVATE m)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(spvt_cli ${cli_sources})
find_package(Threads REQUIRED)
target_link_libraries(spvt_cli PRIVATE spvt Threads::Threads)
target_compile_definitions(spvt_cli PRIVATE _XOPEN_SOURCE=700)
set_target_properties(spvt_cli PROPERTIES OUTPUT_NAME spvt)

if(SPVT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
