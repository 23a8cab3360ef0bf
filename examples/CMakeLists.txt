pmc_require(z zlib.h zlib1g-dev)

add_executable(compress compress.c)
target_link_libraries(compress PRIVATE pmc::pmc pmc_with_z)

add_executable(counters counters.c)
target_link_libraries(counters PRIVATE pmc::pmc)

pmc_find(criterion criterion/criterion.h)
if(TARGET pmc_with_criterion)
    add_executable(budget budget.c)
    target_link_libraries(budget PRIVATE pmc::pmc pmc_with_criterion)
endif()

foreach(name matrix particles search sharing)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE pmc::pmc)
endforeach()
