add_library(pmc-static STATIC pmc.c)
add_library(pmc-shared SHARED pmc.c)
set_target_properties(pmc-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# Or a first call between its own functions would run the dynamic linker inside a region.
target_link_options(pmc-shared PRIVATE LINKER:-z,now)

foreach(kind static shared)
    add_library(pmc::${kind} ALIAS pmc-${kind})
    target_link_libraries(pmc-${kind} PUBLIC pmc::pmc)
    set_target_properties(pmc-${kind} PROPERTIES OUTPUT_NAME pmc EXPORT_NAME ${kind})
endforeach()
