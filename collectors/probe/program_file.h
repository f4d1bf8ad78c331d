// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/recording/record_writer.h"

// The process's Program file, which is made when it is first needed. thread_log.h declares more of it.
namespace wideshot::probe {

struct CounterDefinition
{
    wsrec::CounterType type = wsrec::CounterType::Level;
    pid_t tid = 0;
    std::uint32_t set = 0;
    std::string_view name;
    std::string_view unit;
    std::string_view description;
};

// For the start of a program. Where it replaces one that had a file, it gets its own at once: the old states end there.
void noteExec();

// Each of these needs a ProcessLock.

// Gives 0 or an errno value.
[[nodiscard]] int createThreadFile(wsrec::RecordWriter &writer, pid_t tid);
[[nodiscard]] std::uint32_t newCounterSet();
[[nodiscard]] std::uint32_t defineCounter(const CounterDefinition &counter);
// Where the Program file has given up, so must a thread's, whose ids would mean nothing.
void passOnHalt(wsrec::RecordWriter &writer);
void closeProgramFile(wsrec::Halt reason);

} // namespace wideshot::probe
