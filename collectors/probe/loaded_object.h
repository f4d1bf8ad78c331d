// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/mapped_object.h"

#include <dlfcn.h>
#include <link.h>

namespace wideshot::probe {

// The program or library that holds an address, kept loaded for as long as this lives.
class LoadedObject
{
public:
    explicit LoadedObject(const void *address)
    {
        Dl_info info;
        if (dladdr1(address, &info, reinterpret_cast<void **>(&m_map), RTLD_DL_LINKMAP) != 0)
            m_handle = dlopen(m_map->l_name, RTLD_LAZY | RTLD_NOLOAD);
    }
    ~LoadedObject()
    {
        if (m_handle != nullptr)
            dlclose(m_handle);
    }
    LoadedObject(const LoadedObject &) = delete;
    LoadedObject &operator=(const LoadedObject &) = delete;

    // In it and the libraries that it needs.
    [[nodiscard]] void *find(const char *name) const { return m_handle != nullptr ? dlsym(m_handle, name) : nullptr; }

    // It is then never unloaded.
    [[nodiscard]] void *keptHandle() const { return dlopen(m_map->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE); }

    [[nodiscard]] bool wasLoadedBefore(const LoadedObject &other) const
    {
        const link_map *each = other.m_map;
        while (each != nullptr && each != m_map)
            each = each->l_prev;
        return each != nullptr;
    }

private:
    link_map *m_map = nullptr;
    void *m_handle = nullptr;
};

// For a library that does not name the one that it needs, and relies on the one that loaded it.
inline void *functionOfAnyObject(const char *name)
{
    // One at a time, as dlopen() must not be called during the walk.
    for (std::size_t index = 0;; ++index) {
        const void *address = nullptr;
        const auto isNext = [&, toSkip = index](const MappedObject &object) mutable {
            address = object.info.dlpi_phdr;
            return toSkip-- == 0;
        };
        if (!MappedObject::any(isNext))
            return nullptr;
        if (void *function = LoadedObject(address).find(name))
            return function;
    }
}

} // namespace wideshot::probe
