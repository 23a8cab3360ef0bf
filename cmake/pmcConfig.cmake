include(${CMAKE_CURRENT_LIST_DIR}/pmcTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/pmcGate.cmake)
