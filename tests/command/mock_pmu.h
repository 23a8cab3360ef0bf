/* Runs the command on a made-up machine, through record/precise.c. */
#ifndef MOCK_PMU_H
#define MOCK_PMU_H

#include "command.h"

#define MOCKED " LD_PRELOAD='" BUILD_FOLDER "/tests/libprecise.so' "
#define MOCK_PMUS "mock/sys/bus/event_source/devices"

/* `pmus` are words like cpu_atom:10. `cpu` is x86's vendor, family and model, or "". */
static inline void mock_cores(const char *cpu, const char *pmus)
{
    setenv("CPU", cpu, 1);
    setenv("PMUS", pmus, 1);
    expect_success(
        "rm -rf mock opened && mkdir -p mock/sys/devices/system/cpu mock/proc/sys/kernel &&"
        "echo cpu:type:x86,$CPU: >mock/sys/devices/system/cpu/modalias &&"
        "for pmu in $PMUS; do folder=" MOCK_PMUS "/${pmu%:*}; mkdir -p $folder &&"
        "echo ${pmu#*:} >$folder/type && echo 0 >$folder/cpus || exit; done");
}

#define INTEL_MODEL(model) "ven0000fam0006mod00" #model
#define ONE_KIND "cpu:4"
#define TWO_KINDS "cpu_core:4 cpu_atom:10"

#endif
