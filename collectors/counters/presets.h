#pragma once

#include <array>
#include <string_view>

namespace wideshot {

// PAPI defines its presets for each model of processor. Here they are matched by their meaning.
struct Preset
{
    std::string_view name;
    std::string_view meaning;
    std::array<std::string_view, 2> events; // the first that libpfm4 knows for this processor
    std::string_view difference = {};       // where the fit is approximate
};

constexpr std::string_view cacheDiffers = "the level of cache depends on the processor";
constexpr std::string_view loadsOnly = "stores are left out";
constexpr std::string_view countingDiffers = "processors differ in what they count";

constexpr auto presets = std::to_array<Preset>({
    {"PAPI_TOT_CYC", "Cycles", {"cycles"}},
    {"PAPI_REF_CYC", "Cycles at the reference frequency", {"ref-cycles"}},
    {"PAPI_TOT_INS", "Instructions completed", {"instructions"}},
    {"PAPI_BR_INS", "Branch instructions", {"branches"}},
    {"PAPI_BR_MSP", "Mispredicted branches", {"branch-misses"}, "not only conditional ones"},
    {"PAPI_LD_INS", "Load instructions", {"L1-dcache-loads"}, countingDiffers},
    {"PAPI_SR_INS", "Store instructions", {"L1-dcache-stores"}, countingDiffers},
    {"PAPI_STL_ICY", "Cycles in which no instruction was issued", {"stalled-cycles-frontend"}, countingDiffers},
    {"PAPI_RES_STL", "Cycles stalled on any resource", {"stalled-cycles-backend"}, countingDiffers},
    {"PAPI_FP_OPS", "Floating-point operations", {"RETIRED_SSE_AVX_FLOPS:ANY"}, "those of x87 are left out"},
    {"PAPI_L1_DCA", "Accesses to the level 1 data cache", {"L1-dcache-loads"}, loadsOnly},
    {"PAPI_L1_DCR", "Reads of the level 1 data cache", {"L1-dcache-loads"}, countingDiffers},
    {"PAPI_L1_DCW", "Writes to the level 1 data cache", {"L1-dcache-stores"}, countingDiffers},
    {"PAPI_L1_DCM", "Misses of the level 1 data cache", {"L1-dcache-load-misses"}, loadsOnly},
    {"PAPI_L1_LDM", "Loads that missed the level 1 cache", {"L1-dcache-load-misses"}, countingDiffers},
    {"PAPI_L1_STM", "Stores that missed the level 1 cache", {"L1-dcache-store-misses"}, countingDiffers},
    {"PAPI_L1_ICA", "Accesses to the level 1 instruction cache", {"L1-icache-loads"}, countingDiffers},
    {"PAPI_L1_ICM", "Misses of the level 1 instruction cache", {"L1-icache-load-misses"}, countingDiffers},
    {"PAPI_L2_TCA", "Accesses to the level 2 cache", {"L2_RQSTS:REFERENCES"}, "prefetches are included"},
    {"PAPI_L2_TCM", "Misses of the level 2 cache", {"L2_RQSTS:MISS"}, "prefetches are included"},
    {"PAPI_L2_DCM",
     "Misses of the level 2 cache for data",
     {"L2_RQSTS:DEMAND_DATA_RD_MISS", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"},
     countingDiffers},
    {"PAPI_L2_ICM",
     "Misses of the level 2 cache for instructions",
     {"L2_RQSTS:CODE_RD_MISS", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_MISS"},
     countingDiffers},
    {"PAPI_L3_TCA", "Accesses to the level 3 cache", {"cache-references"}, cacheDiffers},
    {"PAPI_L3_TCM", "Misses of the level 3 cache", {"cache-misses"}, cacheDiffers},
    {"PAPI_L3_DCR", "Reads of the level 3 cache", {"LLC-loads"}, cacheDiffers},
    {"PAPI_L3_DCW", "Writes to the level 3 cache", {"LLC-stores"}, cacheDiffers},
    {"PAPI_L3_LDM", "Loads that missed the level 3 cache", {"LLC-load-misses"}, cacheDiffers},
    {"PAPI_L3_STM", "Stores that missed the level 3 cache", {"LLC-store-misses"}, cacheDiffers},
    {"PAPI_TLB_DM", "Misses of the data TLB", {"dTLB-load-misses"}, loadsOnly},
    {"PAPI_TLB_IM", "Misses of the instruction TLB", {"iTLB-load-misses"}, countingDiffers},
});

} // namespace wideshot
