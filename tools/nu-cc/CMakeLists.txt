# A driver runs for every file, so it links LLVM's support library alone.
add_library(NuDriver STATIC Driver.cpp)
target_link_libraries(NuDriver PUBLIC LLVMSupport)
target_link_options(NuDriver INTERFACE LINKER:--as-needed LINKER:--gc-sections)
target_compile_definitions(NuDriver PUBLIC
  NU_HOST_TOOLS="${LLVM_TOOLS_BINARY_DIR}"
  NU_DEVICE_RUNTIME="../lib/$<TARGET_FILE_NAME:nurt>"
  NU_PLUGIN="../lib/$<TARGET_FILE_NAME:NuPlugin>"
  NU_CLANG_PLUGIN="../lib/$<TARGET_FILE_NAME:NuClangPlugin>")

add_executable(nu-cc nu-cc.cpp)
add_executable(nu-c++ nu-c++.cpp)
add_executable(nu-fc nu-fc.cpp FortranDirectives.cpp FortranStatements.cpp
  MarkFortran.cpp ${PROJECT_SOURCE_DIR}/lib/Dialect/Directives.cpp
  $<TARGET_OBJECTS:NuExtensions>)
foreach(driver nu-cc nu-c++ nu-fc)
  target_link_libraries(${driver} PRIVATE NuDriver)
  add_dependencies(${driver} NuPlugin NuClangPlugin nurt nu-tune)
endforeach()
