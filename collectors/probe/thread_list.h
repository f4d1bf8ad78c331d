// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/thread_recorder.h"

// The threads that have a log: how they get it, and how it ends.
namespace wideshot::probe {

// Once, at the start. False if it cannot be done.
[[nodiscard]] bool watchThreadEnds();
// Closes all files of the process. Other threads may run on, unrecorded.
void endAllThreads(Ending ending);

// These need a ProcessLock.
void addThread(ThreadRecorder *recorder);
void forgetParentsThreads();

} // namespace wideshot::probe
