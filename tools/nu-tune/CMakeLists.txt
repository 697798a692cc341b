nu_tool(nu-tune nu-tune.cpp Trial.cpp Variants.cpp LINK NuTransforms)
