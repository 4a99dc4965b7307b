# What the Python package and the Rust crate need of this build. Each has a target of its own.

set(declarations ${PROJECT_BINARY_DIR}/bindings/declarations.json)
set(rust_declarations ${PROJECT_BINARY_DIR}/bindings/declarations.rs
                      ${PROJECT_BINARY_DIR}/bindings/spirv.rs)
add_custom_command(
  OUTPUT ${declarations} ${rust_declarations}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/generate_declarations.py
          ${PROJECT_SOURCE_DIR}/ir/include/spvt ${grammar_dir} ${PROJECT_BINARY_DIR}/bindings
  DEPENDS ${public_headers} ${CMAKE_CURRENT_LIST_DIR}/generate_declarations.py
          ${grammar_dir}/spirv.core.grammar.json
  COMMENT "Generating the declarations for Python and Rust")
add_custom_target(spvt_declarations DEPENDS ${declarations})

# The crate finds the archive and its declarations in bindings/.
add_custom_target(spvt_rust
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:spvt> ${PROJECT_BINARY_DIR}/bindings
  DEPENDS spvt spvt_declarations)

# The package is put together in python/, from where it can be imported as it is.
set(package ${PROJECT_BINARY_DIR}/python/spvt)
set(package_library ${package}/libspvt${CMAKE_SHARED_LIBRARY_SUFFIX})
file(GLOB package_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/python/spvt/*.py
     ${CMAKE_CURRENT_LIST_DIR}/python/spvt/py.typed)
add_custom_target(spvt_python
  COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${package_sources} ${declarations} ${package}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:spvt_shared> ${package_library}
  DEPENDS spvt_shared spvt_declarations)

if(SPVT_BUILD_TESTS)
  add_custom_target(spvt_bindings ALL DEPENDS spvt_python spvt_rust)
endif()
if(SKBUILD_PROJECT_NAME STREQUAL spvt)
  install(FILES ${package_library} ${declarations} DESTINATION spvt)
  install(FILES LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
endif()
