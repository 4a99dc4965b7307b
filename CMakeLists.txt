cmake_minimum_required(VERSION 3.24)
project(spvt VERSION 0.1.0 LANGUAGES C DESCRIPTION "A structured IR for SPIR-V")

include(CMakeDependentOption)
cmake_dependent_option(SPVT_BUILD_TESTS "Build the tests, which need cmocka" ${PROJECT_IS_TOP_LEVEL}
                       "NOT WIN32" OFF)
option(SPVT_INSTALL "Add the rules to install and package spvt" ${PROJECT_IS_TOP_LEVEL})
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
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                      -Wmissing-prototypes -Wvla)
  # Constant folding must round each operation as SPIR-V does, whatever flags a parent project has.
  add_compile_options(-ffp-contract=off -fno-fast-math)
  include(CheckSymbolExists)
  check_symbol_exists(__i386__ "" SPVT_HOST_IS_I386)
  if(SPVT_HOST_IS_I386) # x87 would round each double twice
    add_compile_options(-msse2 -mfpmath=sse)
  endif()
endif()
if(MINGW)
  # mingw-w64's own printf and strtod round correctly, and those of msvcrt.dll do not.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
  # GCC would check formats against the latter, and warns of the dead arms of macros such as isnan.
  add_compile_options(-Wno-format -Wno-float-conversion)
  add_link_options(-static) # so that no DLL of the compiler's is needed
endif()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(SPIRV-Headers QUIET)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
string(CONCAT where_to_get " On Debian and Ubuntu: apt-get install spirv-headers libxxhash-dev\n"
       " With conda: conda install -c conda-forge spirv-headers xxhash\n"
       " If you have it, name its prefix in the environment variable CMAKE_PREFIX_PATH.")
if(NOT SPIRV-Headers_FOUND)
  message(FATAL_ERROR " spvt needs SPIRV-Headers, and CMake found none.\n${where_to_get}")
elseif(NOT XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR " spvt needs the header xxhash.h, and CMake found none.\n${where_to_get}")
endif()

get_target_property(spirv_include SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
list(GET spirv_include 0 spirv_include)
set(grammar_dir ${spirv_include}/spirv/unified1)
set(grammar_tables ${PROJECT_BINARY_DIR}/grammar_tables.c)
file(GLOB table_sources CONFIGURE_DEPENDS ir/spv/*.py ir/spv/*.txt)
add_custom_command(
  OUTPUT ${grammar_tables}
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/ir/spv/generate_grammar.py ${grammar_dir}
          ${grammar_tables}
  DEPENDS ${table_sources} ${grammar_dir}/spirv.core.grammar.json
  COMMENT "Generating the SPIR-V grammar tables")

set(page_assets ${PROJECT_BINARY_DIR}/page_assets.c)
file(GLOB asset_sources CONFIGURE_DEPENDS print/html/assets/*.*)
add_custom_command(
  OUTPUT ${page_assets}
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/print/html/assets/embed.py ${page_assets}
  DEPENDS ${asset_sources}
  COMMENT "Embedding the style sheet and scripts of the pages")

# The whole library with its internal symbols, for the tests and the installed libraries.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ir/*.c lower/*.c lift/*.c print/*.c)
list(FILTER library_sources EXCLUDE REGEX /ir/bindings/) # a build there has C files of its own
add_library(spvt_internal OBJECT ${library_sources} ${grammar_tables} ${page_assets})
target_include_directories(spvt_internal PUBLIC ${PROJECT_SOURCE_DIR} ir/include)
target_compile_definitions(spvt_internal PRIVATE SPVT_VERSION="${PROJECT_VERSION}")
target_link_libraries(spvt_internal PUBLIC m)
# These functions call setjmp(), and after a jump read only what they declare volatile. Without
# optimization, GCC warns of their other variables too.
file(GLOB api_sources ir/api/*.c)
set_source_files_properties(${api_sources} PROPERTIES COMPILE_OPTIONS
                            $<$<C_COMPILER_ID:GNU>:-Wno-clobbered>)
set_target_properties(spvt_internal PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(CMAKE_CROSSCOMPILING) # the headers may lie beside the host's C library, which must stay unseen
  set(copied_headers ${PROJECT_BINARY_DIR}/copied_headers)
  file(COPY ${XXHASH_INCLUDE_DIR}/xxhash.h ${spirv_include}/spirv DESTINATION ${copied_headers}
       FILES_MATCHING PATTERN *.h)
  target_include_directories(spvt_internal SYSTEM PUBLIC ${copied_headers})
else()
  target_include_directories(spvt_internal SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
  target_link_libraries(spvt_internal PUBLIC SPIRV-Headers::SPIRV-Headers)
endif()

# Hidden visibility does nothing in an archive. So its objects are joined into one, in which all but
# the public names are local and cannot clash with a user's.
set(archive_objects $<TARGET_OBJECTS:spvt_internal>)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  set(archive_objects ${PROJECT_BINARY_DIR}/libspvt-$<CONFIG>.o)
  separate_arguments(c_flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
  target_compile_options(spvt_internal PRIVATE -fno-lto) # objcopy cannot see into such objects
  # Their paths can be too long for a command line.
  file(GENERATE OUTPUT ${archive_objects}.rsp
       CONTENT "\"$<JOIN:$<TARGET_OBJECTS:spvt_internal>,\"\n\">\"\n")
  add_custom_command(
    OUTPUT ${archive_objects}
    COMMAND ${CMAKE_C_COMPILER} ${c_flags} -fno-lto -fno-sanitize=all -nostdlib -r
            -Wl,--force-group-allocation @${archive_objects}.rsp -o ${archive_objects}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${archive_objects}
    DEPENDS spvt_internal $<TARGET_OBJECTS:spvt_internal>
    COMMENT "Joining the objects of libspvt"
    COMMAND_EXPAND_LISTS VERBATIM)
endif()

add_library(spvt STATIC ${archive_objects})
# Joining would corrupt Windows' unwind tables, which longjmp() reads, so there the names are changed.
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  # The default model reaches data through pointers that the linker merges by name with a user's.
  target_compile_options(spvt_internal PRIVATE -mcmodel=small)
  add_custom_command(TARGET spvt POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -DARCHIVE=$<TARGET_FILE:spvt>
            -P ${PROJECT_SOURCE_DIR}/cli/package/prefix_names.cmake
    VERBATIM)
endif()
add_library(spvt_shared SHARED $<TARGET_OBJECTS:spvt_internal>)
add_library(spvt::spvt ALIAS spvt)
add_library(spvt::shared ALIAS spvt_shared)
# Every release keeps old programs working, so the soname stays.
set_target_properties(spvt_shared PROPERTIES OUTPUT_NAME spvt EXPORT_NAME shared
                      VERSION ${PROJECT_VERSION} SOVERSION 0)
file(GLOB public_headers CONFIGURE_DEPENDS ir/include/spvt/*.h)
foreach(library spvt spvt_shared)
  target_sources(${library} PUBLIC FILE_SET HEADERS BASE_DIRS ir/include FILES ${public_headers})
  target_link_libraries(${library} PRIVATE m)
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C)
endforeach()

# A DLL exports what a list names. Marks in the objects would also make a program that links the
# static library export them.
if(WIN32)
  set(exports EXPORTS)
  foreach(header IN LISTS public_headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "\nSPVT_API [^(]*" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*[ *\n](spvt_[a-z0-9_]+)$" "\\1")
    list(APPEND exports ${declarations})
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
  list(JOIN exports "\n" exports)
  file(CONFIGURE OUTPUT spvt.def CONTENT "${exports}\n")
  target_sources(spvt_shared PRIVATE ${PROJECT_BINARY_DIR}/spvt.def)
  set_target_properties(spvt_shared PROPERTIES PREFIX "")
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/system_[a-z]+\\.c$")
add_executable(spvt_cli ${cli_sources})
target_link_libraries(spvt_cli PRIVATE spvt)
if(WIN32)
  target_sources(spvt_cli PRIVATE cli/system_windows.c)
  target_link_options(spvt_cli PRIVATE -municode LINKER:--stack,8388608) # as much as on Linux
else()
  find_package(Threads REQUIRED)
  target_sources(spvt_cli PRIVATE cli/system_posix.c)
  target_link_libraries(spvt_cli PRIVATE Threads::Threads)
  # Without the last two, stat() on a 32-bit host fails for a large size, inode number or date.
  target_compile_definitions(spvt_cli PRIVATE _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64 _TIME_BITS=64)
endif()
set_target_properties(spvt_cli PROPERTIES OUTPUT_NAME spvt EXPORT_NAME cli)
add_executable(spvt::cli ALIAS spvt_cli)

if(SPVT_INSTALL)
  include(cli/package/install.cmake)
else() # a project that holds spvt builds only what it uses
  set_target_properties(spvt_shared spvt_cli PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

include(ir/bindings/bindings.cmake)

if(SPVT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(samples/loop_passes)
endif()
