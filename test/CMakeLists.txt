configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# The parsers that stand alone are compiled once more, for libFuzzer. `make
# check` builds this, since it needs clang's sanitizer libraries.
set(parsers
  lib/Dialect/Directives.cpp lib/Extensions/Library.cpp lib/Extensions/Parse.cpp
  lib/Frontend/Dialog/Answers.cpp lib/Frontend/Dialog/Claim.cpp
  lib/Transforms/ScheduleFile.cpp lib/Transforms/Step.cpp
  tools/nu-cc/FortranDirectives.cpp tools/nu-cc/FortranStatements.cpp
  tools/nu-cc/MarkFortran.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(NuFuzzedParsers OBJECT EXCLUDE_FROM_ALL ${parsers})
set_target_properties(NuFuzzedParsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(NuFuzzedParsers PRIVATE ${sanitize} -gline-tables-only
  -D_GLIBCXX_ASSERTIONS)
# These count on the precompiled header, which has other flags.
list(FILTER parsers INCLUDE REGEX "lib/(Frontend|Transforms)/")
set_source_files_properties(${parsers} PROPERTIES
  COMPILE_OPTIONS "-include;${PROJECT_SOURCE_DIR}/cmake/Precompiled.h")
add_dependencies(NuFuzzedParsers NuGenerated)

add_executable(nu-fuzz-parsers EXCLUDE_FROM_ALL Fuzz/Inputs/parsers.cpp)
target_include_directories(nu-fuzz-parsers PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(nu-fuzz-parsers PRIVATE
  NuFuzzedParsers NuTransforms NuExtensions)
target_link_options(nu-fuzz-parsers PRIVATE ${sanitize})
