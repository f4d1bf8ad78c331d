// SPDX-License-Identifier: MIT
#include "collectors/probe/function_names.h"

#include "collectors/probe/process.h"
#include "collectors/probe/thread_log.h"

#include <dlfcn.h>

#include <cstdio>
#include <ctime>

namespace wideshot::probe {

namespace {

struct KnownFunction
{
    std::uint64_t hash = 0;
    std::uint32_t unloadCount = 0; // when it was looked up
    FunctionName name;
};

EntryTable<KnownFunction> knownFunctions;

constexpr SymbolsModule missingModule{};
std::atomic<const SymbolsModule *> symbolsModule = nullptr;
std::atomic<std::uint32_t> moduleLoader = 0; // the generation in which a thread has set out to load it
std::atomic<std::uint32_t> moduleUser = 0;   // the generation of the thread that is in it, or 0
constinit thread_local const SymbolsModule *preparedModule [[gnu::tls_model("initial-exec")]] = nullptr;

// In a namespace of its own, it has its own libc and so its own malloc(): a function may first be called by a signal
// handler or the program's allocator. Nor do its libraries meet the program's.
const SymbolsModule *loadSymbolsModule()
{
    std::array<char, PATH_MAX> text{};
    void *library = findModule(symbolsModuleName, text) ? dlmopen(LM_ID_NEWLM, text.data(), RTLD_NOW) : nullptr;
    if (const void *module = library != nullptr ? dlsym(library, symbolsModuleEntry) : nullptr)
        return static_cast<const SymbolsModule *>(module);
    const char *cause = dlerror();
    std::snprintf(text.data(), text.size(), "Functions are named by their addresses, and not filtered: %s.",
                  cause != nullptr ? cause : symbolsModuleName);
    dlerror();
    writeNotice(wsrec::NoticeKind::Incomplete, 1, text.data());
    return &missingModule;
}

// Another thread's loading is waited for, but not for ever: it may itself wait for a lock of the dynamic linker that
// this one holds.
const SymbolsModule *loadedSymbolsModule()
{
    constexpr timespec pause{.tv_nsec = 200'000};
    constexpr int mostPauses = 5000;

    const std::uint32_t generation = process.generation;
    // A fork while a thread was in it has left it unfit for use.
    if (std::uint32_t user = moduleUser; user != 0 && user != generation) {
        const ProcessLock lock;
        if (moduleUser.compare_exchange_strong(user, 0))
            symbolsModule = nullptr;
    }
    if (symbolsModule == nullptr && moduleLoader.exchange(generation) == generation) {
        for (int pauses = 0; symbolsModule == nullptr && pauses < mostPauses; ++pauses)
            nanosleep(&pause, nullptr);
    }
    if (const SymbolsModule *none = nullptr; symbolsModule == nullptr)
        symbolsModule.compare_exchange_strong(none, loadSymbolsModule());
    return symbolsModule;
}

FunctionName defineFunction(const SymbolsModule &module, const void *function)
{
    FunctionDescription description = describeCode(module, function);
    std::array<char, 24> address{};
    if (description.name.empty()) {
        std::snprintf(address.data(), address.size(), "%p", function);
        description = {.name = address.data()};
    }
    if (!description.isRecorded)
        return {};
    if (!description.notice.empty())
        writeNotice(wsrec::NoticeKind::Incomplete, 1, description.notice);
    return {defineName(wsrec::NameKind::Function, description.name, description.file, description.line), true};
}

// The next library may come to lie at the same addresses.
void noteUnload()
{
    if (symbolsModule == nullptr)
        return;
    const ProcessLock lock;
    ++process.unloadCount;
    process.beginEpoch();
}

} // namespace

const SymbolsModule &preparedSymbolsModule()
{
    const SymbolsModule *module = loadedSymbolsModule();
    if (preparedModule != module && module->prepareThread != nullptr)
        module->prepareThread();
    preparedModule = module;
    return *module;
}

FunctionDescription describeCode(const SymbolsModule &module, const void *address)
{
    FunctionDescription description;
    moduleUser = process.generation.load();
    if (module.describe == nullptr || !module.describe(address, process.unloadCount, *process.settings, description))
        description = {};
    moduleUser = 0;
    return description;
}

FunctionName nameOfFunction(const void *function)
{
    const SymbolsModule &module = preparedSymbolsModule();
    const ProcessLock lock;
    const std::uint64_t hash = hashOf(function);
    KnownFunction *known = knownFunctions.find(hash, [hash](const KnownFunction &one) { return one.hash == hash; });
    if (known != nullptr && known->unloadCount == process.unloadCount)
        return known->name;
    const KnownFunction found{hash, process.unloadCount, defineFunction(module, function)};
    if (known != nullptr)
        *known = found;
    else
        knownFunctions.add(found, process.arena);
    return found.name;
}

} // namespace wideshot::probe

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" WIDESHOT_EXPORT int dlclose(void *library) noexcept
{
    const int result = reinterpret_cast<int (*)(void *)>(dlsym(RTLD_NEXT, "dlclose"))(library);
    wideshot::probe::noteUnload();
    return result;
}
