#pragma once

#include "collectors/recording/record_writer.h"
#include "collectors/recording/target.h"

#include <memory>
#include <string>
#include <vector>

namespace wideshot {

struct KernelOptions
{
    bool recordsKernel = false;      // --kernel
    std::vector<std::string> probes; // --probe, each as it was typed: commas part the names, outside brackets
    unsigned sampleRate = 0;         // --sample, in Hz
    std::string program;             // the path of a Command's, beside which a probe's FILE is looked for

    [[nodiscard]] bool asksForAnything() const { return recordsKernel || !probes.empty() || sampleRate != 0; }
};

// Records what --kernel, --probe and --sample ask for into a Kernel file. It works on a thread of its own, so that no
// other work of the collector's lets the kernel's rings fill: there is nothing to poll.
class KernelRecorder
{
public:
    // Opens the events, and makes no file. Throws RecordError. It needs the collector's full privilege, and raises
    // the limit of open files, so a Command must have been forked before.
    KernelRecorder(const Target &target, const KernelOptions &options);
    // Does not wait for the kernel, which takes about a second to let go of tracepoints.
    ~KernelRecorder();
    KernelRecorder(const KernelRecorder &) = delete;
    KernelRecorder &operator=(const KernelRecorder &) = delete;

    // What is left out and what would add it, as one line. Empty if nothing is.
    [[nodiscard]] const std::string &advice() const;

    // `writer` is an open Kernel file, which nothing else may touch until finish(). A Command is recorded from its
    // exec on, so call this before it is released.
    void start(wsrec::RecordWriter &writer);
    // Stops, and writes all that is left. The caller then closes the writer.
    void finish();
    // Records that the kernel had no room for, so far.
    [[nodiscard]] std::uint64_t lostRecords() const;

private:
    class Session;
    std::unique_ptr<Session> m_session;
};

} // namespace wideshot
