#pragma once

#include <unistd.h>

#include <utility>

namespace wideshot {

// Owns a file descriptor, or none if it is negative.
class UniqueDescriptor
{
public:
    UniqueDescriptor() = default;
    explicit UniqueDescriptor(int number) : m_number(number) {}
    UniqueDescriptor(UniqueDescriptor &&other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    UniqueDescriptor &operator=(UniqueDescriptor other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~UniqueDescriptor()
    {
        if (m_number >= 0)
            ::close(m_number);
    }

    [[nodiscard]] int get() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number = -1;
};

} // namespace wideshot
