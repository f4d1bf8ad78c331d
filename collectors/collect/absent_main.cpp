#include "collectors/counters/catalogue.h"
#include "collectors/counters/counter_sampler.h"
#include "collectors/counters/event.h"
#include "collectors/kernel/kernel_recorder.h"

// clang-format off
namespace wideshot {
#ifdef NO_COUNTERS
class CounterSampler::Sources {};
CounterSampler::CounterSampler(const Target &, const std::vector<std::string> &names) { for (auto &name : names) add(name); }
CounterSampler::~CounterSampler() = default;
void CounterSampler::start(wsrec::RecordWriter &) {}
void CounterSampler::setSamplesHost(bool) {}
void CounterSampler::sample() {}
void CounterSampler::finish() {}
void CounterSampler::add(std::string_view) { throw RecordError("this build has no counters."); }
void CounterSampler::remove(std::string_view name) { add(name); }
std::vector<std::string> CounterSampler::recorded() const { return {}; }
void printCounterCatalogue(std::ostream &) {}
CountedEvent resolveEvent(std::string_view) { throw RecordError("this build has no counters."); }
#endif
#ifdef NO_KERNEL
class KernelRecorder::Session {};
KernelRecorder::KernelRecorder(const Target &, const KernelOptions &) { throw RecordError("this build cannot record the kernel."); }
KernelRecorder::~KernelRecorder() = default;
const std::string &KernelRecorder::advice() const { static std::string none; return none; }
void KernelRecorder::start(wsrec::RecordWriter &) {}
void KernelRecorder::finish() {}
std::uint64_t KernelRecorder::lostRecords() const { return 0; }
#endif
}
