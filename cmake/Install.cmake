# What `cmake --install`, the wheel and the Debian package hold. Programs find
# their libraries in ../lib, so an installed tree may be moved.

include(CMakePackageConfigHelpers)

set(programs nu-cc nu-c++ nu-fc nu-devices nu-lsp-server nu-opt nu-translate
  nu-tune)
set(plugins NuPlugin NuClangPlugin)
# The build folder gets the same search path. CMake would pad one of its own
# with empty entries, which load libraries from the current directory.
set_target_properties(${programs} ${plugins} NuCompiler PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON
  BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS ${programs} ${plugins}
  RUNTIME DESTINATION bin COMPONENT Tools
  LIBRARY DESTINATION lib COMPONENT Tools)
# The script follows its link to find its page.
install(PROGRAMS tools/nu-report/nu_report.py DESTINATION share/nu COMPONENT Tools)
install(FILES tools/nu-report/page.html DESTINATION share/nu COMPONENT Tools)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/cmake)
file(CREATE_LINK ../share/nu/nu_report.py ${PROJECT_BINARY_DIR}/cmake/nu-report
  SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/cmake/nu-report DESTINATION bin
  COMPONENT Tools)
install(TARGETS Nu nurt EXPORT NuTargets
  LIBRARY DESTINATION lib COMPONENT Libraries NAMELINK_COMPONENT Development
  INCLUDES DESTINATION include)
install(TARGETS NuCompiler LIBRARY DESTINATION lib COMPONENT Libraries)
install(FILES runtime/include/nu.h DESTINATION include COMPONENT Tools)
install(DIRECTORY include/Nu-c DESTINATION include COMPONENT Development)

# The libraries behind NuPipelines, for projects that use MLIR themselves.
set(pending NuPipelines)
set(libraries)
while(pending)
  list(POP_FRONT pending library)
  if(library MATCHES "^Nu" AND NOT library IN_LIST libraries)
    list(APPEND libraries ${library})
    get_target_property(needed ${library} LINK_LIBRARIES)
    list(APPEND pending ${needed})
  endif()
endwhile()
install(TARGETS ${libraries} EXPORT NuMLIRTargets
  ARCHIVE DESTINATION lib COMPONENT Development INCLUDES DESTINATION include)
install(DIRECTORY include/Nu ${PROJECT_BINARY_DIR}/include/Nu
  DESTINATION include COMPONENT Development
  FILES_MATCHING PATTERN *.h PATTERN *.inc PATTERN *.td
  PATTERN CMakeFiles EXCLUDE)

foreach(targets NuTargets NuMLIRTargets)
  install(EXPORT ${targets} NAMESPACE Nu:: DESTINATION lib/cmake/Nu
    COMPONENT Development)
endforeach()
configure_file(cmake/NuConfig.cmake.in cmake/NuConfig.cmake @ONLY)
write_basic_package_version_file(cmake/NuConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cmake/NuConfig.cmake
  ${PROJECT_BINARY_DIR}/cmake/NuConfigVersion.cmake
  DESTINATION lib/cmake/Nu COMPONENT Development)
configure_file(cmake/nu.pc.in cmake/nu.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cmake/nu.pc DESTINATION lib/pkgconfig
  COMPONENT Development)

if(TARGET NuPython)
  set(NU_PYTHON_DIR lib/python3/dist-packages/nu CACHE STRING
    "Where the Python package is installed, under the prefix")
  install(TARGETS NuPython LIBRARY DESTINATION ${NU_PYTHON_DIR} COMPONENT Python)
  install(DIRECTORY python/nu/ DESTINATION ${NU_PYTHON_DIR} COMPONENT Python
    PATTERN __pycache__ EXCLUDE)
  # The package finds the compiler in its own `lib`, which in a wheel is the
  # prefix's.
  if(NOT NU_PYTHON_DIR STREQUAL ".")
    file(RELATIVE_PATH compiler /${NU_PYTHON_DIR}/lib /lib/libNu.so.1)
    file(CREATE_LINK ${compiler} ${PROJECT_BINARY_DIR}/cmake/libNu.so.1 SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/cmake/libNu.so.1
      DESTINATION ${NU_PYTHON_DIR}/lib COMPONENT Python)
  endif()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME nu)
set(CPACK_PACKAGE_CONTACT "The maintainers of Nu")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A loop compiler on MLIR")
set(CPACK_PACKAGE_DESCRIPTION
  "Turns plain loop nests in C, C++, Fortran, Python or MLIR into tuned code.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
math(EXPR next_python "${Python3_VERSION_MINOR} + 1")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, libmlir-22, libomp-22-dev, \
python3 (>= 3.${Python3_VERSION_MINOR}), python3 (<< 3.${next_python}), \
python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-22, libmlir-22-dev, libpolly-22-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${PROJECT_SOURCE_DIR}/cmake/debian/postinst
  ${PROJECT_SOURCE_DIR}/cmake/debian/prerm)
include(CPack)
