// SPDX-License-Identifier: MIT
#include "collectors/mpi/module/fortran.h"

#include "collectors/probe/mapped_object.h"

#include <dlfcn.h>

namespace wideshot::mpi {
namespace {

using probe::MappedObject;

bool isFortranBindings(std::string_view path)
{
    const std::string_view file = path.substr(path.rfind('/') + 1);
    constexpr std::array<std::string_view, 4> names{"libmpi_mpifh", "libmpi_usempi", "libmpichfort", "libmpifort"};
    return std::ranges::any_of(names, [&](std::string_view name) { return file.starts_with(name); });
}

// Far quicker than dladdr(), which reads all symbols of the program.
bool liesInFortranBindings(const void *address)
{
    return MappedObject::any([&](const MappedObject &object) {
        return object.segmentAround(address) != nullptr && isFortranBindings(object.info.dlpi_name);
    });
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
