#pragma once

#include "collectors/kernel/address_space.h"
#include "collectors/kernel/output.h"

#include <memory>
#include <span>

namespace wideshot::tracing {

// Turns samples into stacks of names. It never guesses: a stack that it cannot follow to its end, as it is deeper than
// the sample's copy or passes through code without call frame information, starts with `[unknown callers]`.
class Unwinder
{
public:
    explicit Unwinder(Names &names);
    ~Unwinder();

    // From the fields of a sample's record, with the outermost name first. Empty for one of the kernel's own threads.
    // Valid until the next call.
    [[nodiscard]] std::span<const std::uint32_t> stackOf(std::string_view sample, pid_t pid, AddressSpace &space);

private:
    [[nodiscard]] CodeFile &fileOf(AddressSpace::Mapping &mapping, pid_t pid);

    Names &m_names;
    std::time_t m_startTime;
    // By path, inode and time of change.
    std::map<std::tuple<std::string, std::uint64_t, std::int64_t>, std::unique_ptr<CodeFile>> m_files;
    std::vector<std::uint32_t> m_stack;
};

} // namespace wideshot::tracing
