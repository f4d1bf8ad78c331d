// SPDX-License-Identifier: MIT
#pragma once

#include <dlfcn.h>
#include <link.h>

namespace wideshot::mpi {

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

private:
    link_map *m_map = nullptr;
    void *m_handle = nullptr;
};

} // namespace wideshot::mpi
