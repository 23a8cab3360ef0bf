# The string routines of baselines that were measured with them. The compiler must not turn them into
# calls to themselves, or into loops that align their data first.
add_library(pmc-strings MODULE strings.c)
target_compile_options(pmc-strings PRIVATE -O2 -g0 -fno-builtin -fno-tree-vectorize -U_FORTIFY_SOURCE
    $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns -fno-semantic-interposition>)
target_link_options(pmc-strings PRIVATE LINKER:-Bsymbolic)
set_target_properties(pmc-strings PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/pmc)
add_dependencies(pmc-command pmc-strings)

if(TARGET vpmu)
    add_library(pmc-by-length MODULE by_length.c)
    target_include_directories(pmc-by-length SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
    target_compile_definitions(pmc-by-length PRIVATE _GNU_SOURCE)
    target_compile_options(pmc-by-length PRIVATE -O2 -g0 -fno-builtin -U_FORTIFY_SOURCE)
    target_link_libraries(pmc-by-length PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(pmc-by-length PRIVATE LINKER:-Bsymbolic)
    set_target_properties(pmc-by-length PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/pmc)
    add_dependencies(pmc-command pmc-by-length)
endif()
