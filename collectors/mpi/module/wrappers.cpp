// SPDX-License-Identifier: MIT
#include "collectors/mpi/functions.h"
#include "collectors/mpi/module/collectives.h"
#include "collectors/mpi/module/completion.h"
#include "collectors/mpi/module/constructors.h"
#include "collectors/mpi/module/fortran.h"

namespace wideshot::mpi {
namespace {

// Calls that have the same arguments and are recorded alike share this code.
template <typename How, typename... Arguments>
int recordCall(Arguments... arguments, Function &function, int (*next)(Arguments...), std::uintptr_t stack)
{
    Call call(function, stack);
    if constexpr (requires { How::after(call, arguments...); }) {
        const int result = next(arguments...);
        if (result == MPI_SUCCESS) [[likely]]
            How::after(call, arguments...);
        return result;
    } else {
        return How::run(call, next, arguments...);
    }
}

// For the calls that programs make by the million. In one piece, their values stay in registers.
template <typename How, typename... Arguments>
[[gnu::flatten, gnu::noinline]] int recordFrequentCall(Arguments... arguments, Function &function,
                                                       int (*next)(Arguments...), std::uintptr_t stack)
{
    return recordCall<How, Arguments...>(arguments..., function, next, stack);
}

template <typename How, typename... Frequent>
constexpr bool isOneOf = (std::is_same_v<How, Frequent> || ...);

// Only the outermost call is recorded: not what the MPI or another tool calls in turn, under either name.
template <typename How, Function &Called, bool IsProfiled, typename... Arguments>
int wrapper(Arguments... arguments)
{
    const auto next = reinterpret_cast<int (*)(Arguments...)>(Called.next[IsProfiled].load(std::memory_order_relaxed));
    const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
    if constexpr (requires { How::before(arguments...); })
        How::before(arguments...);
    if (stack < outerCall)
        return next(arguments...);
    if constexpr (std::is_same_v<How, Inquiry>) {
        if (Inquiry::isMadeByBinding(Called, __builtin_return_address(0)))
            return next(arguments...);
    }
    if constexpr (isOneOf<How, BlockingSend, StartSend, BlockingReceive, StartReceive, CompleteOne, CompleteAll>)
        return recordFrequentCall<How, Arguments...>(arguments..., Called, next, stack);
    else
        return recordCall<How, Arguments...>(arguments..., Called, next, stack);
}

template <typename How, Function &Called, typename Signature>
struct WrappersOf;

template <typename How, Function &Called, typename... Arguments>
struct WrappersOf<How, Called, int(Arguments...)>
{
    static constexpr auto plain = wrapper<How, Called, false, Arguments...>;
    static constexpr auto profiled = wrapper<How, Called, true, Arguments...>;
};

struct Wrappers
{
    const char *symbol;
    Function *function;
    std::array<void *, 2> entries;
};

#if MPI_VERSION >= 4
#define WIDESHOT_MPI_ALL(X, LARGE) WIDESHOT_MPI_3(X) WIDESHOT_MPI_4(X, LARGE)
#else
#define WIDESHOT_MPI_ALL(X, LARGE) WIDESHOT_MPI_3(X)
#endif

// A twin for large counts is recorded under the plain name.
#define WIDESHOT_MPI_FUNCTION(name, how) constinit Function of##name{"MPI_" #name};
#define WIDESHOT_MPI_LARGE_FUNCTION(name, how) constinit Function of##name##_c{"MPI_" #name};
WIDESHOT_MPI_ALL(WIDESHOT_MPI_FUNCTION, WIDESHOT_MPI_LARGE_FUNCTION) // NOLINT(readability-identifier-naming)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WIDESHOT_MPI_ENTRY(name, how, which)                                                                           \
    reinterpret_cast<void *>(WrappersOf<how, of##name, decltype(MPI_##name)>::which)
// NOLINTEND(bugprone-macro-parentheses)
#define WIDESHOT_MPI_ROW(name, how)                                                                                    \
    {"MPI_" #name, &of##name, {WIDESHOT_MPI_ENTRY(name, how, plain), WIDESHOT_MPI_ENTRY(name, how, profiled)}},
#define WIDESHOT_MPI_LARGE_ROW(name, how) WIDESHOT_MPI_ROW(name##_c, how)
const Wrappers allWrappers[]{WIDESHOT_MPI_ALL(WIDESHOT_MPI_ROW, WIDESHOT_MPI_LARGE_ROW)};

} // namespace
} // namespace wideshot::mpi

bool wideshotMpiAttach(void *library)
{
    return wideshot::mpi::library.attach(library);
}

void *wideshotMpiWrap(const char *name, void *next)
{
    const std::size_t side = *name == 'P' ? 1 : 0;
    for (const auto &[symbol, function, entries] : wideshot::mpi::allWrappers) {
        if (std::strcmp(symbol, name + side) != 0)
            continue;
        void *known = nullptr;
        return function->next[side].compare_exchange_strong(known, next) || known == next ? entries[side] : next;
    }
    return next;
}
