# The library quern::quern, and what `cmake --install` and CPack make of it and of the command.
include(CMakeDependentOption)
include(CMakePackageConfigHelpers)
option(QUERN_LIBRARY "Build libquern" ON)
cmake_dependent_option(QUERN_INSTALL "Add the rules that install and package quern" ${PROJECT_IS_TOP_LEVEL}
                       QUERN_LIBRARY OFF)
if(NOT QUERN_LIBRARY AND NOT QUERN_FLAC AND NOT QUERN_PYTHON AND NOT QUERN_TESTS) # they all need it
  return()
endif()

# It is shared and shows only quern::v1, so its users need none of our dependencies' headers, and meet none of our
# inner names. A struct that grows changes the binary interface, so each minor version has a soname of its own.
add_library(quern_library SHARED cmake/asmjit_stderr.cpp ${engine_objects})
add_library(quern::quern ALIAS quern_library)
set_target_properties(quern_library PROPERTIES OUTPUT_NAME quern EXPORT_NAME quern VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_compile_features(quern_library PUBLIC cxx_std_20)
target_include_directories(quern_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(quern_library PRIVATE quern_settings)
target_link_options(quern_library PRIVATE LINKER:--gc-sections LINKER:--wrap=stderr
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
if(NOT QUERN_INSTALL)
  if(NOT PROJECT_IS_TOP_LEVEL) # a parent wants only the library
    set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
  return()
endif()

include(GNUInstallDirs)
install(TARGETS quern_library EXPORT quern INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/quern TYPE INCLUDE)
install(EXPORT quern NAMESPACE quern:: FILE quern-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/quern)
write_basic_package_version_file(quern-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/quern-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/quern)

# The command looks for the MPI plug-in beside itself, so both have a folder, and bin has a link.
set(own_folder ${CMAKE_INSTALL_LIBEXECDIR}/quern)
install(TARGETS quern DESTINATION ${own_folder})
if(TARGET quern-mpi)
  set_target_properties(quern-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS quern-mpi DESTINATION ${own_folder})
endif()
set(extras ${PROJECT_BINARY_DIR}/extras)
file(MAKE_DIRECTORY ${extras})
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/quern/quern)
file(MAKE_DIRECTORY ${extras}/bin)
file(CREATE_LINK ${from_bin} ${extras}/bin/quern SYMBOLIC)
install(DIRECTORY ${extras}/bin/ TYPE BIN)

install(FILES data/words.txt DESTINATION ${CMAKE_INSTALL_DATADIR}/quern)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/quern RENAME copyright)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/quern)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/quern PATTERN build* EXCLUDE)

# Installs what the command prints when it is given the other arguments.
function(quern_install_output name folder)
  add_custom_command(OUTPUT ${extras}/${name} COMMAND quern ${ARGN} > ${extras}/${name} DEPENDS quern VERBATIM)
  target_sources(quern_extras PRIVATE ${extras}/${name})
  install(FILES ${extras}/${name} DESTINATION ${folder})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_target(quern_extras ALL)
  quern_install_output(quern.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  quern_install_output(quern ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
  quern_install_output(_quern ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completion zsh)
  quern_install_output(quern.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
endif()

# In a function, so that none of CPack's many variables is left behind.
function(quern_describe_package)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
  set(CPACK_SOURCE_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackSourceConfig.cmake)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} quern ALL /)
  set(CPACK_PACKAGE_NAME quern)
  set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
  set(CPACK_PACKAGE_CONTACT "The quern authors" CACHE STRING "The maintainer of the package")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "huge searches on GPUs and CPUs")
  set(CPACK_PACKAGE_DESCRIPTION "quern recovers texts from hashes, does proofs of work, makes rainbow tables\n\
and tests Mersenne numbers. This package has the command, the C++ library\n\
and the FLAC encoder quern-flac.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/debian.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, openmpi-bin")
  include(CPack)
endfunction()
quern_describe_package()
