// SPDX-License-Identifier: MIT
#include "collectors/probe/symbols_module/symbols_module.h"

#include "collectors/probe/symbols_module/function_filter.h"
#include "collectors/probe/symbols_module/loaded_files.h"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <clocale>
#include <utility>

namespace wideshot::probe {

namespace {

// It is never destroyed, as the program has events until its very end.
struct SymbolLookup
{
    LoadedFiles files;
    std::uint32_t unloadCount = 0;
    std::uintptr_t address = 0;
    std::optional<LoadedFiles::Function> function;
    std::string shortName;
    bool isRecorded = true;
    const Settings *settings = nullptr;

    ucontext_t caller{};
    ucontext_t own{};
    void *stack = MAP_FAILED;
};

SymbolLookup *symbolLookup = nullptr;

[[gnu::constructor]] void startSymbolsModule()
{
    // Else each thread that comes here would reserve address space for an arena.
    mallopt(M_ARENA_MAX, 1);
    symbolLookup = new (std::nothrow) SymbolLookup;
}

void prepareThreadForSymbols()
{
    // The thread was started by another libc, so this one's tables for <cctype> are not set up.
    uselocale(LC_GLOBAL_LOCALE);
    // Each library's thread-local variables are allocated at their first use.
    elf_errno();
    dwarf_errno();
    [[maybe_unused]] const void *volatile exceptions = abi::__cxa_get_globals();
}

void lookUpSymbol()
{
    SymbolLookup &lookup = *symbolLookup;
    try {
        lookup.function = lookup.files.functionAt(lookup.address);
        if (lookup.function)
            lookup.shortName = shortFormOf(lookup.function->name.substr(0, lookup.function->name.find(" [clone ")));
        const std::string_view include = lookup.settings->include.data();
        lookup.isRecorded = lookup.function && (include.empty() || matchesAnyPattern(lookup.function->name, include)) &&
                            !matchesAnyPattern(lookup.function->name, lookup.settings->exclude.data());
    } catch (const std::exception &) {
        lookup.function.reset();
    }
}

// libdw and the demangler need more stack than a small thread or a signal handler may have.
bool lookUpOnOwnStack(SymbolLookup &lookup)
{
    constexpr std::size_t stackSize = 4 << 20;

    if (lookup.stack == MAP_FAILED)
        lookup.stack = mmap(nullptr, stackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (lookup.stack == MAP_FAILED || getcontext(&lookup.own) != 0)
        return false;
    lookup.own.uc_stack = {.ss_sp = lookup.stack, .ss_size = stackSize};
    lookup.own.uc_link = &lookup.caller;
    makecontext(&lookup.own, lookUpSymbol, 0);
    return swapcontext(&lookup.caller, &lookup.own) == 0;
}

bool describeFunction(const void *function, std::uint32_t unloadCount, const Settings &settings,
                      FunctionDescription &description)
{
    if (symbolLookup == nullptr)
        return false;
    SymbolLookup &lookup = *symbolLookup;
    if (std::exchange(lookup.unloadCount, unloadCount) != unloadCount)
        lookup.files.forgetMappings();
    lookup.address = reinterpret_cast<std::uintptr_t>(function);
    lookup.settings = &settings;
    if (!lookUpOnOwnStack(lookup) || !lookup.function)
        return false;
    const LoadedFiles::Function &found = *lookup.function;
    description = {found.name,        found.source.file, static_cast<std::uint32_t>(found.source.line),
                   lookup.isRecorded, found.notice,      lookup.shortName};
    return true;
}

} // namespace

extern "C"
    [[gnu::visibility("default")]] const SymbolsModule wideshotSymbolsModule{prepareThreadForSymbols, describeFunction};

} // namespace wideshot::probe
