#include "collectors/kernel/plan.h"

#include "collectors/kernel/call_frame.h"
#include "collectors/kernel/system_calls.h"
#include "collectors/perf/perf_open.h"
#include "collectors/tracefs/tracefs.h"

#include <event-parse.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace wideshot::tracing {

namespace {

using wsrec::NameKind;

// A tracepoint's fields, whose places differ from kernel to kernel.
class TracepointFormat
{
public:
    explicit TracepointFormat(const std::string &tracepoint)
    {
        const std::string text = tracefs::formatOf(tracepoint);
        tep_set_loglevel(TEP_LOG_NONE);
        tep_parse_format(m_parser.get(), &m_event, text.data(), text.size(), "");
    }

    [[nodiscard]] std::optional<int> offsetOf(const char *name) const
    {
        const tep_format_field *field = m_event != nullptr ? tep_find_field(m_event, name) : nullptr;
        return field != nullptr ? std::optional(field->offset) : std::nullopt;
    }

    // The words that it prints for a field's values, by value.
    [[nodiscard]] std::vector<std::string> symbols() const
    {
        const tep_print_arg *argument = m_event != nullptr ? m_event->print_fmt.args : nullptr;
        while (argument != nullptr && argument->type != TEP_PRINT_SYMBOL)
            argument = argument->next;
        std::vector<std::string> words;
        for (const auto *symbol = argument != nullptr ? argument->symbol.symbols : nullptr;
             symbol != nullptr && symbol->value == std::to_string(words.size()); symbol = symbol->next)
            words.emplace_back(symbol->str);
        return words;
    }

private:
    std::unique_ptr<tep_handle, decltype(&tep_free)> m_parser{tep_alloc(), tep_free};
    tep_event *m_event = nullptr;
};

Event countedEvent(Source source, std::uint64_t config, bool seesKernelMode, std::uint64_t period = 1)
{
    Event event{.source = source, .attributes = softwareAttributes(config, seesKernelMode)};
    event.attributes.sample_period = period;
    return event;
}

Part taskPart(const Plan &plan)
{
    Event tasks{.source = Source::Tasks, .attributes = softwareAttributes(PERF_COUNT_SW_DUMMY)};
    tasks.attributes.task = tasks.attributes.comm = tasks.attributes.comm_exec = 1;
    tasks.attributes.mmap = tasks.attributes.mmap2 = tasks.attributes.context_switch =
        plan.recordsKernel || plan.samplePeriod != 0;
    if (plan.recordsKernel)
        return {.what = "kernel time", .events = {tasks}, .measures = {NameKind::Scheduler}};
    return {.what = plan.samplePeriod != 0 ? "samples" : "probes", .events = {tasks}};
}

Part faultPart(bool seesKernelMode)
{
    Event begin = countedEvent(Source::FaultBegin, PERF_COUNT_SW_PAGE_FAULTS, seesKernelMode);
    if (instructionRegister() != 0) {
        begin.attributes.sample_type |= PERF_SAMPLE_REGS_USER;
        begin.attributes.sample_regs_user = instructionRegister();
    }
    return {.what = "page faults",
            .events = {begin, countedEvent(Source::MinorFaultEnd, PERF_COUNT_SW_PAGE_FAULTS_MIN, seesKernelMode),
                       countedEvent(Source::MajorFaultEnd, PERF_COUNT_SW_PAGE_FAULTS_MAJ, seesKernelMode)},
            .measures = {NameKind::Exception}};
}

Part systemCallPart()
{
    Part part{.what = "system calls",
              .isRequired = false,
              .measures = {NameKind::Syscall, NameKind::Socket, NameKind::Signal}};
    addTracepoint(part, Source::CallBegin, "raw_syscalls:sys_enter", {"id", "args"});
    addTracepoint(part, Source::CallEnd, "raw_syscalls:sys_exit");
    if (tracefs::idOf("sock:sock_send_length")) {
        addTracepoint(part, Source::SocketUse, "sock:sock_send_length");
        addTracepoint(part, Source::SocketUse, "sock:sock_recv_length");
    }
    return part;
}

Part interruptPart()
{
    Part part{.what = "interrupts", .isRequired = false, .measures = {NameKind::Irq}};
    addTracepoint(part, Source::DeviceIrqBegin, "irq:irq_handler_entry", {"name"});
    addTracepoint(part, Source::IrqEnd, "irq:irq_handler_exit");
    // On x86 the processor's own interrupts bypass the handlers of devices.
    for (const std::string vector : {"local_timer", "reschedule", "call_function", "call_function_single"}) {
        if (tracefs::idOf("irq_vectors:" + vector + "_entry")) {
            addTracepoint(part, Source::NamedIrqBegin, "irq_vectors:" + vector + "_entry", {}, vector);
            addTracepoint(part, Source::IrqEnd, "irq_vectors:" + vector + "_exit");
        }
    }
    return part;
}

Part softIrqPart()
{
    Part part{.what = "softirqs", .isRequired = false, .measures = {NameKind::BottomHalf}};
    addTracepoint(part, Source::SoftIrqBegin, "irq:softirq_entry", {"vec"});
    addTracepoint(part, Source::SoftIrqEnd, "irq:softirq_exit");
    return part;
}

Part samplePart(const Plan &plan)
{
    Event samples = countedEvent(Source::Sample, PERF_COUNT_SW_CPU_CLOCK, plan.seesKernelMode, plan.samplePeriod);
    samples.attributes.exclude_idle = 1;
    samples.attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    samples.attributes.sample_regs_user = sampledRegisters();
    // Up to 128 MB a second on each CPU.
    samples.attributes.sample_stack_user = std::clamp<std::uint64_t>(plan.samplePeriod / 64 * 8, 8192, 32768);
    Part part{.what = "samples", .events = {samples}};
    if (sampledRegisters() == 0)
        part.obstacle = "stacks are unwound only on x86-64 and AArch64; use -finstrument-functions";
    return part;
}

std::uint64_t samplePeriodFor(unsigned rate)
{
    // The kernel's timer takes no shorter period than 10 microseconds.
    constexpr unsigned highestOfTimer = 100'000;
    unsigned highest = highestOfTimer;
    std::ifstream("/proc/sys/kernel/perf_event_max_sample_rate") >> highest;
    highest = std::min(highest, highestOfTimer);
    if (rate > highest)
        throw RecordError(fmt::format("cannot sample at {} Hz: this kernel allows {}; ask for fewer", rate, highest));
    return rate != 0 ? 1'000'000'000 / rate : 0;
}

} // namespace

perf_event_attr softwareAttributes(std::uint64_t config, bool seesKernelMode)
{
    perf_event_attr attributes{.type = PERF_TYPE_SOFTWARE, .config = config};
    attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attributes.disabled = attributes.sample_id_all = attributes.use_clockid = 1;
    attributes.exclude_kernel = attributes.exclude_hv = !seesKernelMode;
    attributes.clockid = CLOCK_MONOTONIC;
    return attributes;
}

void addTracepoint(Part &part, Source source, const std::string &tracepoint, const std::vector<const char *> &fields,
                   const std::string &name)
{
    const std::optional<std::uint64_t> id = tracefs::idOf(tracepoint);
    Event event = countedEvent(source, id.value_or(0), true);
    event.attributes.type = PERF_TYPE_TRACEPOINT;
    event.name = name;
    if (id && !fields.empty()) {
        event.attributes.sample_type |= PERF_SAMPLE_RAW;
        const TracepointFormat format(tracepoint);
        for (const char *field : fields) {
            if (const std::optional<int> offset = format.offsetOf(field))
                event.fields.push_back(*offset);
        }
    }
    if (id && event.fields.size() == fields.size())
        part.events.push_back(event);
    else if (!tracefs::obstacle().empty())
        part.obstacle = tracefs::obstacle();
    else
        part.obstacle = fmt::format("this kernel lacks the tracepoint {}; use one that has it", tracepoint);
}

Plan planFor(const KernelOptions &options)
{
    Plan plan{.recordsKernel = options.recordsKernel,
              .seesKernelMode = bool(perf::openEvent(softwareAttributes(PERF_COUNT_SW_DUMMY, true), {.tid = 0})),
              .samplePeriod = samplePeriodFor(options.sampleRate)};
    plan.parts.push_back(taskPart(plan));
    if (plan.recordsKernel) {
        plan.parts.insert(plan.parts.end(),
                          {faultPart(plan.seesKernelMode), systemCallPart(), interruptPart(), softIrqPart()});
        plan.softIrqNames = TracepointFormat("irq:softirq_entry").symbols();
    }
    if (plan.samplePeriod != 0)
        plan.parts.push_back(samplePart(plan));
    return plan;
}

void addOwnCallMarks(Plan &plan)
{
    Part part{.what = "the probes"};
    addTracepoint(part, Source::OwnCallMark, "syscalls:sys_enter_rt_sigprocmask", {markedFieldOf("rt_sigprocmask")});
    if (!plan.recordsKernel && part.obstacle.empty())
        plan.parts.push_back(part);
}

bool addSystemCallProbe(Plan &plan, const std::string &name)
{
    if (!isSystemCall(name))
        return false;
    if (std::ranges::find(plan.probedCalls, name) != plan.probedCalls.end())
        return true;
    plan.probedCalls.push_back(name);
    if (plan.recordsKernel) {
        std::ranges::find(plan.parts, "system calls", &Part::what)->isRequired = true;
        return true;
    }
    // A tracepoint is named after the kernel's function, which a few calls do not share their name with.
    std::string function = name;
    for (const std::string &other : {"new" + name, name + "64", name.substr(0, name.rfind('2'))}) {
        if (!isSystemCall(other) && tracefs::idOf("syscalls:sys_enter_" + other))
            function = other;
    }
    Part part{.what = "sys_" + name};
    const char *marked = markedFieldOf(name);
    addTracepoint(part, Source::NamedCallBegin, "syscalls:sys_enter_" + function,
                  marked != nullptr ? std::vector{marked} : std::vector<const char *>(), name);
    // This call replaces the register that holds its number, so that its own tracepoint never sees it end.
    addTracepoint(part, Source::CallEnd,
                  name == "rt_sigreturn" ? "raw_syscalls:sys_exit" : "syscalls:sys_exit_" + function);
    plan.parts.push_back(part);
    return true;
}

} // namespace wideshot::tracing
