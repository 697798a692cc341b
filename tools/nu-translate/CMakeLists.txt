nu_tool(nu-translate nu-translate.cpp Parse.cpp LINK NuPipelines)
add_dependencies(nu-translate nurt)
