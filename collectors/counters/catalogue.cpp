#include "collectors/counters/catalogue.h"

#include "collectors/counters/known_events.h"
#include "collectors/counters/network_counters.h"
#include "collectors/counters/presets.h"
#include "collectors/counters/ratio_counter.h"
#include "collectors/tracefs/tracefs.h"

#include <algorithm>
#include <set>

namespace wideshot {

namespace {

class CataloguePrinter
{
public:
    explicit CataloguePrinter(std::ostream &out) : m_out(out) {}

    void printDefaults()
    {
        const bool keepsTransfers = ProcFile("/proc/self/io").readRecord().has_value();
        for (std::size_t index = 0; index < Usage::count; ++index) {
            const bool isTransfer = index >= Usage::BytesRead && index <= Usage::StorageWritten;
            const bool isKept = isTransfer ? keepsTransfers : index != Usage::Switches || kernelKeepsSchedules();
            print(Usage::counters()[index], "default",
                  isKept ? "" : "this kernel was built not to keep it; record on another");
        }
        std::string obstacle;
        for (CountedEvent &event : RatioCounter::eventsOfInstructionsPerCycle())
            obstacle = obstacle.empty() ? tryEvent(event, {.tid = 0}) : obstacle;
        print(RatioCounter::instructionsPerCycle(), "default", obstacle);
    }

    void printNetwork()
    {
        CounterLog log;
        for (const CounterInfo &counter : NetworkCounters(log, {}).counters())
            print(counter, "network", "");
    }

    void printEvents()
    {
        std::vector<CountedEvent> events;
        for (const std::string &name : libraryEventNames()) {
            if (Encoding encoding = encodingOf(name); encoding.event)
                events.push_back(std::move(*encoding.event));
        }
        const auto isSoftware = [](const CountedEvent &event) { return event.attributes.type == PERF_TYPE_SOFTWARE; };
        std::ranges::stable_partition(events, isSoftware);
        for (CountedEvent &event : events)
            printTried(event, isSoftware(event) ? "software" : "hardware");
    }

    void printPresets()
    {
        for (const Preset &preset : presets) {
            if (Encoding encoding = encodingOf(preset.name); encoding.event)
                printTried(*encoding.event, "preset");
            else
                print({std::string(preset.name), "", preset.meaning}, "preset", encoding.fault);
        }
    }

    // The kernel takes 50 ms to let go of each, so one trial stands for all.
    void printTracepoints()
    {
        const std::vector<std::string> names = tracefs::tracepoints();
        if (names.empty()) {
            if (!tracefs::obstacle().empty())
                print({"GROUP:NAME", "", "The kernel's tracepoints"}, "tracepoint", tracefs::obstacle());
            return;
        }
        Encoding trial = encodingOf("sched:sched_switch");
        if (!trial.event)
            trial = encodingOf(names.back());
        const std::string obstacle =
            trial.event ? tryEvent(*trial.event, {.tid = 0}) : "their ids cannot be read; run it with sudo";
        for (const std::string &name : names)
            print({name, "", tracepointDescription}, "tracepoint", obstacle);
    }

private:
    void printTried(CountedEvent &event, std::string_view source)
    {
        const bool isOfHost = !cpusOfSharedUnit(event).empty();
        const std::string obstacle = tryEvent(event, isOfHost ? perf::Place{} : perf::Place{.tid = 0});
        if (isOfHost)
            event.description += " (only with -a)";
        print({event.name, event.unit == "ns" ? "s" : "", event.description}, source, obstacle);
    }

    void print(const CounterInfo &counter, std::string_view source, std::string_view obstacle)
    {
        if (!m_printed.insert(counter.name).second)
            return;
        std::string description(counter.description);
        std::ranges::replace_if(description, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
        m_out << counter.name << '\t' << source << '\t' << obstacle << '\t' << counter.unit << '\t' << description
              << '\n';
    }

    std::ostream &m_out;
    std::set<std::string> m_printed;
};

} // namespace

void printCounterCatalogue(std::ostream &out)
{
    CataloguePrinter printer(out);
    printer.printDefaults();
    printer.printEvents();
    printer.printPresets();
    printer.printNetwork();
    printer.printTracepoints();
}

} // namespace wideshot
