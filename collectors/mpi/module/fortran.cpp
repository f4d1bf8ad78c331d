// SPDX-License-Identifier: MIT
#include "collectors/mpi/module/fortran.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <span>

namespace wideshot::mpi {
namespace {

bool isFortranBindings(std::string_view path)
{
    const std::string_view file = path.substr(path.rfind('/') + 1);
    constexpr std::array<std::string_view, 4> names{"libmpi_mpifh", "libmpi_usempi", "libmpichfort", "libmpifort"};
    return std::ranges::any_of(names, [&](std::string_view name) { return file.starts_with(name); });
}

// Far quicker than dladdr(), which reads all symbols of the program.
bool liesInFortranBindings(const void *address)
{
    const auto visit = [](dl_phdr_info *info, std::size_t, void *wanted) {
        const auto holds = [&](const Elf64_Phdr &segment) {
            return reinterpret_cast<std::uintptr_t>(wanted) - info->dlpi_addr - segment.p_vaddr < segment.p_memsz;
        };
        if (std::ranges::none_of(std::span(info->dlpi_phdr, info->dlpi_phnum), holds))
            return 0;
        return isFortranBindings(info->dlpi_name) ? 1 : -1;
    };
    return dl_iterate_phdr(visit, const_cast<void *>(address)) == 1;
}

[[gnu::noinline]] bool liesInOtherBinding(const Function &function, const void *address)
{
    Dl_info info{};
    return liesInFortranBindings(address) && dladdr(address, &info) != 0 &&
           (info.dli_sname == nullptr || strcasestr(info.dli_sname, function.name + std::strlen("MPI")) == nullptr);
}

} // namespace

bool Inquiry::isMadeByBinding(const Function &function, const void *caller)
{
    // Each is a caller's address, above the answer.
    static std::array<std::atomic<std::uintptr_t>, 4093> answers;
    const auto address = reinterpret_cast<std::uintptr_t>(caller);
    std::atomic<std::uintptr_t> &known = answers[address % answers.size()];
    std::uintptr_t answer = known.load(std::memory_order_relaxed);
    if (answer >> 1 != address) [[unlikely]]
        known = answer = (address << 1) | (liesInOtherBinding(function, caller) ? 1 : 0);
    return (answer & 1) != 0;
}

} // namespace wideshot::mpi
