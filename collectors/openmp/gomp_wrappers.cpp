// SPDX-License-Identifier: MIT
// GCC's libgomp has no OMPT, so its entry points are wrapped. All their arguments are integers or pointers.
#include "collectors/openmp/constructs.h"
#include "collectors/openmp/gomp_runtime.h"
#include "collectors/openmp/gomp_tasks.h"
#include "collectors/probe/thread_log.h"

#include <tuple>

namespace wideshot::openmp {

namespace {

using Word = std::uintptr_t;

// One entry point of one runtime.
struct Real
{
    template <typename... Words>
    Word operator()(Words... words) const
    {
        return reinterpret_cast<Word (*)(Words...)>(function)(words...);
    }

    const Runtime &runtime;
    void *function;
};

// Each way of wrapping has a call(), and says whether its first argument is a function of the caller's.
struct TakesNoFunction
{
    static constexpr bool takesFunction = false;
};

struct TakesFunction
{
    static constexpr bool takesFunction = true;
};

template <Construct State>
struct Begins : TakesNoFunction
{
    static Word call(Real real, auto... words)
    {
        enter(State);
        return real(words...);
    }
};

template <Construct State>
struct Ends : TakesNoFunction
{
    static Word call(Real real, auto... words)
    {
        const Word result = real(words...);
        leave(State);
        return result;
    }
};

template <Construct State>
struct Lasts : TakesNoFunction
{
    static Word call(Real real, auto... words)
    {
        enter(State);
        return Ends<State>::call(real, words...);
    }
};

template <Construct Wait, Construct Held>
struct Acquires : TakesNoFunction
{
    static Word call(Real real, auto... words)
    {
        const Word result = Lasts<Wait>::call(real, words...);
        enter(Held);
        return result;
    }
};

using EntersCritical = Acquires<Construct::CriticalWait, Construct::Critical>;
using EntersOrdered = Acquires<Construct::OrderedWait, Construct::Ordered>;

struct ElectsOne : TakesNoFunction
{
    static Word call(Real real)
    {
        const Word result = real();
        // It is a bool, above which the word may hold anything.
        if (static_cast<std::uint8_t>(result) != 0)
            enter(Construct::Single);
        else
            leaveSharedWork();
        return result;
    }
};

// The others wait here for the data that the one gives them.
struct ElectsOneToCopy : TakesNoFunction
{
    static Word call(Real real)
    {
        leaveSharedWork();
        const std::uint64_t begin = now();
        const Word data = real();
        if (data == 0)
            enter(Construct::Single);
        else
            leaveBegunAt(Construct::ImplicitBarrier, begin);
        return data;
    }
};

struct MakesTask : TakesFunction
{
    static Word call(Real real, Word function, auto... words)
    {
        return real(reinterpret_cast<Word>(recordedTask(reinterpret_cast<Outlined>(function))), words...);
    }
};

// Unless told not to, it waits for its tasks.
struct MakesTaskLoop : TakesFunction
{
    static Word call(Real real, auto... words)
    {
        constexpr Word noGroupFlag = 1 << 11;
        const bool waits = (std::get<5>(std::tuple(words...)) & noGroupFlag) == 0;
        if (waits)
            enter(Construct::TaskGroupWait);
        const Word result = MakesTask::call(real, words...);
        if (waits)
            leave(Construct::TaskGroupWait);
        return result;
    }
};

struct Region
{
    void *reductions; // the runtime looks for them at the start of a region's data
    Outlined function;
    void *data;
    const Runtime &runtime;
    std::uint32_t name;
    Construct work;
    bool addsBarrier;
};

// The barrier that ends a region lies inside the runtime, where a worker goes on to wait for the next region. So one is
// put before it, which also runs the tasks that are left.
void runRegion(void *argument)
{
    const Region &region = *static_cast<const Region *>(argument);
    expectCallsTo(region.runtime);
    enterNamed(region.name);
    if (region.work != Construct::Parallel)
        enter(region.work);
    region.function(region.data);
    if (region.addsBarrier)
        Lasts<Construct::ImplicitBarrier>::call({region.runtime, region.runtime[Gomp::GOMP_barrier]});
    leaveNamed();
}

template <Construct Work = Construct::Parallel, bool HasReductions = false>
struct Forks : TakesFunction
{
    static Word call(Real real, Word function, Word data, auto... words)
    {
        const Runtime &runtime = real.runtime;
        // The threads of a cancelled region must not all meet at a barrier.
        Region region{.reductions = HasReductions ? *reinterpret_cast<void **>(data) : nullptr,
                      .function = reinterpret_cast<Outlined>(function),
                      .data = reinterpret_cast<void *>(data),
                      .runtime = runtime,
                      .name = nameAt(Construct::Parallel, reinterpret_cast<const void *>(function)),
                      .work = Work,
                      .addsBarrier = runtime.allowsCancelling == nullptr || runtime.allowsCancelling() == 0};
        return real(reinterpret_cast<Word>(runRegion), reinterpret_cast<Word>(&region), words...);
    }
};

using ForksWithReductions = Forks<Construct::Parallel, true>;

// After a tail call the return address says little, but a function that is handed over does.
template <typename How>
[[gnu::always_inline]] inline Word wrap(Gomp function, const void *caller, auto... words)
{
    if constexpr (How::takesFunction)
        caller = reinterpret_cast<const void *>(std::get<0>(std::tuple(words...)));
    const Runtime &runtime = runtimeOf(caller);
    const Real real{runtime, runtime[function]};
    if (runtime.hasOmpt || !probe::isRecording())
        return real(words...);
    return How::call(real, words...);
}

} // namespace

// clang-format off
#define WIDESHOT_WORDS_0(Type)
#define WIDESHOT_WORDS_1(Type) Type a
#define WIDESHOT_WORDS_3(Type) Type a, Type b, Type c
#define WIDESHOT_WORDS_4(Type) WIDESHOT_WORDS_3(Type), Type d
#define WIDESHOT_WORDS_5(Type) WIDESHOT_WORDS_4(Type), Type e
#define WIDESHOT_WORDS_6(Type) WIDESHOT_WORDS_5(Type), Type f
#define WIDESHOT_WORDS_7(Type) WIDESHOT_WORDS_6(Type), Type g
#define WIDESHOT_WORDS_8(Type) WIDESHOT_WORDS_7(Type), Type h
#define WIDESHOT_WORDS_9(Type) WIDESHOT_WORDS_8(Type), Type i
#define WIDESHOT_WORDS_10(Type) WIDESHOT_WORDS_9(Type), Type j
#define WIDESHOT_WORDS_11(Type) WIDESHOT_WORDS_10(Type), Type k
#define WIDESHOT_AND(...) __VA_OPT__(,) __VA_ARGS__

// The symbols have libgomp's versions, and not as their default. The dynamic linker binds calls to such a symbol, but
// dlsym() and the static linker do not see it: they find what they would without this library.
#define WIDESHOT_GOMP_WRAPPER(name, version, count, How)                                                               \
    extern "C" WIDESHOT_EXPORT Word wideshotWrap_##name(WIDESHOT_WORDS_##count(Word))                                  \
    {                                                                                                                  \
        return wrap<How>(Gomp::name, __builtin_return_address(0) WIDESHOT_AND(WIDESHOT_WORDS_##count()));              \
    }                                                                                                                  \
    asm(".symver wideshotWrap_" #name ", " #name "@" version);
// clang-format on

WIDESHOT_GOMP_FUNCTIONS(WIDESHOT_GOMP_WRAPPER) // NOLINT(readability-identifier-naming)

} // namespace wideshot::openmp
