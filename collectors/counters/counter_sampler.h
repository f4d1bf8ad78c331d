#pragma once

#include "collectors/recording/record_writer.h"
#include "collectors/recording/target.h"

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace wideshot {

class ExitReports;

// Samples the default counters and those of -e into a Collector file. It also writes the Task and Exit records of the
// threads and processes that it follows. It has no thread and no timer of its own.
class CounterSampler
{
public:
    static constexpr std::chrono::milliseconds defaultInterval{50};

    // `names` are the values of -e, whole or parted at their commas. Opens the events, and makes no file. Throws
    // RecordError. It raises the limit of open files, so a Command must have been forked before.
    CounterSampler(const Target &target, const std::vector<std::string> &names);
    ~CounterSampler();
    CounterSampler(const CounterSampler &) = delete;
    CounterSampler &operator=(const CounterSampler &) = delete;

    // Takes the first sample; call it before a Command is released. `writer` is the open Collector file. `token`
    // is that of an OrphanSearch, or empty.
    void start(wsrec::RecordWriter &writer, ExitReports &reports, const std::string &token);
    // Of a run's collectors on one host, only one should sample the host's counters. It does unless told otherwise,
    // which may be at any time.
    void setSamplesHost(bool samplesHost);

    // Where sampling takes long, as with thousands of threads, it lets calls pass so as to stay cheap.
    void sample();
    // The last sample. Call it once a Command has ended but before it is reaped (waitid with WNOWAIT), as its totals
    // are gone afterwards; or while the target still runs.
    void finish();

    // Each takes what one -e takes, and throws RecordError having changed nothing.
    void add(std::string_view names);
    void remove(std::string_view names);
    // As remove() takes them.
    [[nodiscard]] std::vector<std::string> recorded() const;

private:
    class Sources;
    std::unique_ptr<Sources> m_sources;
};

} // namespace wideshot
