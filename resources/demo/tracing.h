#pragma once

// EZTrace records MPI calls by itself. These add the program's own functions and one counter to its trace.

#include <eztrace-lib/eztrace.h>
#include <mpi.h>

// Records a state from here to the end of the block.
#define TRACE(name)                                                                                                    \
    static int region = -1;                                                                                            \
    __attribute__((cleanup(leave_region))) const int entered = enter_region(&region, name)

static int enter_region(int *region, const char *name)
{
    if (*region < 0)
        *region = ezt_otf2_register_function(name);
    OTF2_EvtWriter_Enter(evt_writer, NULL, ezt_get_timestamp(), *region);
    return *region;
}

static void leave_region(const int *region)
{
    OTF2_EvtWriter_Leave(evt_writer, NULL, ezt_get_timestamp(), *region);
}

// EZTrace counts from each rank's own start. On one host, all can count from the earliest.
static void share_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t start = now.tv_sec * 1000000000 + now.tv_nsec - (int64_t)ezt_get_timestamp();
    int64_t earliest = 0;
    PMPI_Allreduce(&start, &earliest, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    first_timestamp -= start - earliest;
}

static void define_counter(const char *name)
{
    if (ezt_mpi_rank != 0)
        return;
    const OTF2_MetricMemberRef member = 0;
    const OTF2_StringRef text = ezt_otf2_register_string(name);
    const OTF2_StringRef none = ezt_otf2_register_string("");
    OTF2_GlobalDefWriter_WriteMetricMember(_ezt_trace.global_def_writer, member, text, none, OTF2_METRIC_TYPE_USER,
                                           OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_INT64, OTF2_BASE_DECIMAL, 0, none);
    OTF2_GlobalDefWriter_WriteMetricClass(_ezt_trace.global_def_writer, 0, 1, &member, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

static void sample_counter(int64_t value)
{
    OTF2_EvtWriter_Metric(evt_writer, NULL, ezt_get_timestamp(), 0, 1, &(OTF2_Type){OTF2_TYPE_INT64},
                          &(OTF2_MetricValue){.signed_int = value});
}
