// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module.h"
#include "collectors/mpi/module/library.h"

#include <optional>
#include <tuple>

namespace wideshot::mpi {

// One of those in functions.h.
struct Function
{
    static constexpr std::uint32_t unnamed = ~std::uint32_t{0};

    const char *name = nullptr;
    std::array<std::atomic<void *>, 2> next{}; // for MPI_ and for PMPI_
    std::atomic<std::uint32_t> id = unnamed;
};

// The state of an MPI call, and the records that belong to it. They are written once the call has returned: only then
// are its arguments known to be valid, and its message to have left.
class Call
{
public:
    Call(Function &function, std::uintptr_t stack) : m_function(function)
    {
        if (function.id.load(std::memory_order_relaxed) == Function::unnamed || outerCall != 0) [[unlikely]]
            prepare(function);
        outerCall = stack;
        if (const probe::HeldLog log; log)
            log->enter(m_begin = log->now(), id());
    }

    ~Call()
    {
        if (const probe::HeldLog log; log)
            log->leave(end(*log));
        outerCall = 0;
    }

    Call(const Call &) = delete;
    Call &operator=(const Call &) = delete;

    [[nodiscard]] const char *name() const { return m_function.name; }
    [[nodiscard]] std::uint32_t id() const { return m_function.id.load(std::memory_order_relaxed); }

    // These come before any at its end.
    template <wsrec::Record Type, typename... Fields>
    [[gnu::always_inline]] void writeAtBegin(Fields... fields)
    {
        if (const probe::HeldLog log; log && m_begin != 0)
            log->write<Type>(m_begin, fields...);
    }

    template <wsrec::Record Type, typename... Fields>
    [[gnu::always_inline]] void writeAtEnd(Fields... fields)
    {
        if (const probe::HeldLog log; log && m_begin != 0) {
            if constexpr (Type == wsrec::Record::Collective)
                log->write<Type>(end(*log), fields..., end(*log) - m_begin);
            else
                log->write<Type>(end(*log), fields...);
        }
    }

private:
    [[gnu::noinline]] static void prepare(Function &function)
    {
        function.id = probe::defineName(wsrec::NameKind::Mpi, function.name);
        // An error handler left the call before this one by an exception or longjmp().
        if (const probe::HeldLog log; log && outerCall != 0)
            log->leave(log->now());
    }

    [[gnu::always_inline]] std::uint64_t end(probe::ThreadLog &log) { return m_end != 0 ? m_end : m_end = log.now(); }

    Function &m_function;
    std::uint64_t m_begin = 0;
    std::uint64_t m_end = 0;
};

// For the fields that hold their value plus one.
constexpr std::uint64_t absent = 0;

// Counted from 1.
template <std::size_t Place, typename... Arguments>
[[nodiscard]] auto &fromEnd(Arguments &...arguments)
{
    return std::get<sizeof...(arguments) - Place>(std::tie(arguments...));
}

// How a call is recorded is a struct. Its run() makes the call through `next`; or else its after() is given the
// arguments of a call that succeeded.
struct State
{
    static void after(Call &, auto...) {}
};

} // namespace wideshot::mpi
