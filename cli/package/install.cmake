# What is installed, and the packages that hold it. docs/install.md describes both.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spvt)
install(TARGETS spvt spvt_shared spvt_cli EXPORT spvt FILE_SET HEADERS
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT spvt NAMESPACE spvt:: FILE spvtConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(spvtConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/spvtConfigVersion.cmake DESTINATION ${package_dir})

# Paths are relative to the file itself, so that an archive works wherever it is unpacked.
file(RELATIVE_PATH lib_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/spvt.pc.in spvt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spvt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The man page is made from the program's own help, which takes running it.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT spvt.1
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/man_page.py $<TARGET_FILE:spvt_cli> spvt.1
    DEPENDS spvt_cli ${CMAKE_CURRENT_LIST_DIR}/man_page.py
    COMMENT "Writing the man page")
  add_custom_target(spvt_man_page ALL DEPENDS spvt.1)
  install(FILES ${PROJECT_BINARY_DIR}/spvt.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES ${CMAKE_CURRENT_LIST_DIR}/completion.bash RENAME spvt
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(PROJECT_IS_TOP_LEVEL)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  else()
    set(CPACK_GENERATOR TGZ ZIP DEB)
  endif()
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/\\.deps/" "${PROJECT_SOURCE_DIR}/build[^/]*/"
      "/__pycache__/" "/\\.[a-z_]*cache/")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_FILE_NAME spvt-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The spvt authors" CACHE STRING "The maintainer that packages name")
  set(CPACK_PACKAGE_DESCRIPTION
      "A library and command that lower SPIR-V to a structured IR, link, legalize\nand optimize it, and lift it back.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
