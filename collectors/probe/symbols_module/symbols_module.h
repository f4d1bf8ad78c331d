// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/probe_settings.h"

// What libwideshot.so loads at the first call of an instrumented function, so that only such programs need libdw.
namespace wideshot::probe {

constexpr const char *symbolsModuleName = "libwideshot-symbols.so";
constexpr const char *symbolsModuleEntry = "wideshotSymbolsModule";

// Its texts last until the next is asked for.
struct FunctionDescription
{
    std::string_view name;
    std::string_view file;
    std::uint32_t line = 0;
    bool isRecorded = true;
    std::string_view notice; // at the first function of a file that has no name for it
    std::string_view shortName;
};

struct SymbolsModule
{
    // Once in each thread. Only this calls the program's malloc(), through the dynamic linker.
    void (*prepareThread)() = nullptr;
    // For one thread at a time. False if it fails.
    bool (*describe)(const void *function, std::uint32_t unloadCount, const Settings &settings,
                     FunctionDescription &description) = nullptr;
};

} // namespace wideshot::probe
