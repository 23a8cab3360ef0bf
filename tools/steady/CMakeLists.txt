# The string routines that `pmc gate` preloads. The compiler must not turn them into calls to
# themselves, or into loops that align their data first.
add_library(pmc-strings MODULE strings.c)
target_compile_options(pmc-strings PRIVATE -O2 -g0 -fno-builtin -fno-tree-vectorize -U_FORTIFY_SOURCE
    $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns -fno-semantic-interposition>)
target_link_options(pmc-strings PRIVATE LINKER:-Bsymbolic)
set_target_properties(pmc-strings PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/pmc)
add_dependencies(pmc-command pmc-strings)
