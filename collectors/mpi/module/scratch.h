// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <memory>

namespace wideshot::mpi {

constexpr std::size_t fewRequests = 32;

// Room for values that are not initialized, on the stack if they are few.
template <typename Value, std::size_t Few>
class Scratch
{
public:
    Value *reserve(std::size_t count)
    {
        if (count <= Few) [[likely]]
            return m_few.data();
        m_many = std::make_unique_for_overwrite<Value[]>(count);
        return m_many.get();
    }

private:
    std::array<Value, Few> m_few;
    std::unique_ptr<Value[]> m_many;
};

} // namespace wideshot::mpi
