nu_library(NuPluginMain Plugin.cpp LINK NuFrontend NuPipelines)
add_library(NuPlugin SHARED $<TARGET_OBJECTS:NuPluginMain>)
target_link_libraries(NuPlugin PRIVATE NuFrontend NuPipelines NuRewriteModule)

# Apart from the pass plugin, which hosts without clang's library load too.
nu_library(NuClangPluginMain ClangPlugin.cpp LINK NuClangFrontend)
add_library(NuClangPlugin MODULE $<TARGET_OBJECTS:NuClangPluginMain>)
target_link_libraries(NuClangPlugin PRIVATE NuClangFrontend NuExtensions NuPlugin)

# Fewer exported symbols make a plugin quicker to load.
foreach(plugin NuPlugin NuClangPlugin)
  target_link_options(${plugin} PRIVATE
    LINKER:--exclude-libs,ALL LINKER:-z,defs)
endforeach()
