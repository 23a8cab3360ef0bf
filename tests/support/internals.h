/* For a test program that links the implementation, and also uses the header's basic tools. */
#ifndef INTERNALS_H
#define INTERNALS_H

#include <pmc.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <pmc_impl/sys/simulator.h>
#pragma GCC diagnostic pop

#endif
