// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/thread_log.h"

// What libwideshot.so and the module for one MPI offer each other.
namespace wideshot::mpi {

// Where on its stack this thread made the MPI call that it is in, or 0. It is not the module's, as a library that is
// loaded late may find no room for quick thread-local variables.
WIDESHOT_EXPORT extern __thread std::uintptr_t outerCall [[gnu::tls_model("initial-exec")]];

inline void noticeOnce(std::atomic_flag &isNoticed, std::string_view sentence)
{
    if (!isNoticed.test_and_set())
        probe::writeNotice(wsrec::NoticeKind::Incomplete, 1, sentence);
}

} // namespace wideshot::mpi

// These may be called again, and by several threads at once.
extern "C" {
// `library` is from dlopen(), and stays open. False if it lacks something.
WIDESHOT_EXPORT bool wideshotMpiAttach(void *library);
// A function that records the call of that name and passes it on to `next`, or `next` itself.
WIDESHOT_EXPORT void *wideshotMpiWrap(const char *name, void *next);
}
