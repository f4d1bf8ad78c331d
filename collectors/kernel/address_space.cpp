#include "collectors/kernel/address_space.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

namespace wideshot::tracing {

void AddressSpace::add(Mapping mapping)
{
    if (mapping.path == "[vdso]")
        m_isNarrow = mapping.end <= std::uint64_t{1} << 32;
    for (auto entry = m_mappings.upper_bound(mapping.begin);
         entry != m_mappings.end() && entry->second.begin < mapping.end;) {
        Mapping &old = entry->second;
        if (old.begin < mapping.begin)
            m_mappings.emplace(mapping.begin, old).first->second.end = mapping.begin;
        if (old.end <= mapping.end) {
            entry = m_mappings.erase(entry);
        } else {
            old.offset += mapping.end - old.begin;
            old.begin = mapping.end;
        }
    }
    m_mappings.emplace(mapping.end, std::move(mapping));
}

void AddressSpace::read(pid_t pid)
{
    std::ifstream list(fmt::format("/proc/{}/maps", pid));
    for (std::string line; std::getline(list, line);) {
        std::istringstream fields(line);
        Mapping mapping;
        std::string permissions;
        std::string device;
        (fields >> std::hex >> mapping.begin).ignore() >> mapping.end >> permissions;
        if (permissions.find('x') == std::string::npos)
            continue;
        fields >> mapping.offset >> device >> std::dec >> mapping.inode >> std::ws;
        std::getline(fields, mapping.path);
        add(std::move(mapping));
    }
}

AddressSpace::Mapping *AddressSpace::mappingAt(std::uint64_t address)
{
    const auto entry = m_mappings.upper_bound(address);
    return entry != m_mappings.end() && entry->second.begin <= address ? &entry->second : nullptr;
}

bool AddressSpace::isInWideshot(std::uint64_t address)
{
    const Mapping *mapping = mappingAt(address);
    return mapping != nullptr &&
           std::string_view(mapping->path).substr(mapping->path.rfind('/') + 1).starts_with("libwideshot");
}

} // namespace wideshot::tracing
