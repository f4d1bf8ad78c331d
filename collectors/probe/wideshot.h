/* SPDX-License-Identifier: MIT
 *
 * Regions, marks and counters for `wideshot record`, in C99 and C++11. There is nothing to link. Without a recording,
 * each macro costs a test and a branch, and with WIDESHOT_DISABLE defined, nothing.
 *
 *   WIDESHOT_BEGIN(name);              begins a region on this thread
 *   WIDESHOT_END();                    ends its innermost region
 *   WIDESHOT_SCOPE(name);              a region until the block is left, by an exception too
 *   WIDESHOT_MARK(name);               an instant on this thread
 *   WIDESHOT_LEVEL(name, unit, value); sets a counter of the process, such as the length of a queue
 *   WIDESHOT_ADD(name, unit, amount);  adds to a total of this thread, such as the cells that it has updated
 *   WIDESHOT_IS_RECORDING()            whether the program was started by `wideshot record`
 *
 * Names and units are UTF-8 strings, which are copied. As with assert(), arguments are evaluated only when they are
 * needed, which is while recording.
 */
#ifndef WIDESHOT_H
#define WIDESHOT_H

/* NOLINTBEGIN */
#if defined(WIDESHOT_DISABLE) || !defined(__linux__) || !defined(__GNUC__)

#define WIDESHOT_IS_RECORDING() 0
#define WIDESHOT_IGNORE_(argument) (0 ? (void)(argument) : (void)0)
#define WIDESHOT_BEGIN(name) WIDESHOT_IGNORE_(name)
#define WIDESHOT_END() ((void)0)
#define WIDESHOT_SCOPE(name) WIDESHOT_BEGIN(name)
#define WIDESHOT_MARK(name) WIDESHOT_BEGIN(name)
#define WIDESHOT_LEVEL(name, unit, value) WIDESHOT_IGNORE_(((void)(name), (void)(unit), value))
#define WIDESHOT_ADD(name, unit, amount) WIDESHOT_LEVEL(name, unit, amount)

#else

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#ifdef __cplusplus
#define WIDESHOT_CAST_(type, value) static_cast<type>(value)
#define WIDESHOT_NULL_ nullptr
extern "C" {
#else
#define WIDESHOT_CAST_(type, value) ((type)(value))
#define WIDESHOT_NULL_ NULL
#endif

/* What libwideshot.so offers as `wideshot_calls_1`. */
struct wideshot_calls
{
    void (*begin)(const char *name, const char *file, int line);
    void (*end)(void);
    void (*mark)(const char *name, const char *file, int line);
    void (*level)(const char *name, const char *unit, double value);
    void (*add)(const char *name, const char *unit, double amount);
};

#define WIDESHOT_INLINE_ static __inline__ __attribute__((always_inline, no_instrument_function))

static int wideshot_is_absent_;
static const struct wideshot_calls *wideshot_found_;

/* A weak symbol would not do: a linker may settle it for good in a program that is not position-independent. */
static __attribute__((cold, noinline, no_instrument_function)) int wideshot_find_(void)
{
    const int error = errno;
    void *found = getenv("WIDESHOT_PROBE") ? dlsym(WIDESHOT_NULL_, "wideshot_calls_1") : WIDESHOT_NULL_;
    __atomic_store_n(&wideshot_found_, WIDESHOT_CAST_(const struct wideshot_calls *, found), __ATOMIC_RELAXED);
    __atomic_store_n(&wideshot_is_absent_, !found, __ATOMIC_RELAXED);
    errno = error;
    return !!found;
}

WIDESHOT_INLINE_ const struct wideshot_calls *wideshot_calls_(void)
{
    return __atomic_load_n(&wideshot_found_, __ATOMIC_RELAXED);
}

WIDESHOT_INLINE_ int wideshot_is_recording_(void)
{
    if (__builtin_expect(__atomic_load_n(&wideshot_is_absent_, __ATOMIC_RELAXED), 1))
        return 0;
    return wideshot_calls_() || wideshot_find_();
}

#define WIDESHOT_IS_RECORDING() wideshot_is_recording_()
#define WIDESHOT_CALL_(call) (wideshot_is_recording_() ? wideshot_calls_()->call : WIDESHOT_CAST_(void, 0))
#define WIDESHOT_BEGIN(name) WIDESHOT_CALL_(begin(name, __FILE__, __LINE__))
#define WIDESHOT_END() WIDESHOT_CALL_(end())
#define WIDESHOT_MARK(name) WIDESHOT_CALL_(mark(name, __FILE__, __LINE__))
#define WIDESHOT_LEVEL(name, unit, value) WIDESHOT_CALL_(level(name, unit, WIDESHOT_CAST_(double, value)))
#define WIDESHOT_ADD(name, unit, amount) WIDESHOT_CALL_(add(name, unit, WIDESHOT_CAST_(double, amount)))

#define WIDESHOT_JOIN_(first, second) first##second
#define WIDESHOT_SCOPE_NAME_(number) WIDESHOT_JOIN_(wideshot_scope_, number)

WIDESHOT_INLINE_ void wideshot_end_scope_(const int *scope)
{
    (void)scope;
    WIDESHOT_END();
}

#define WIDESHOT_SCOPE(name)                                                                                           \
    const int WIDESHOT_SCOPE_NAME_(__COUNTER__) __attribute__((cleanup(wideshot_end_scope_), unused)) =                \
        (WIDESHOT_BEGIN(name), 0)

#ifdef __cplusplus
}
#endif

#endif
/* NOLINTEND */

#endif
