#include "loaders/wsrec/definitions.h"

#include "model/analysis/kernel.h"

#include <fmt/format.h>

namespace wideshot::wsrec {

std::string_view kernelGroupOf(NameKind kind)
{
    switch (kind) {
    case NameKind::Syscall:
        return kernelGroupName(KernelGroup::Syscall);
    case NameKind::Irq:
        return kernelGroupName(KernelGroup::Irq);
    case NameKind::BottomHalf:
        return kernelGroupName(KernelGroup::BottomHalf);
    case NameKind::Scheduler:
        return kernelGroupName(KernelGroup::Scheduler);
    case NameKind::Exception:
        return kernelGroupName(KernelGroup::Exception);
    case NameKind::Signal:
        return kernelGroupName(KernelGroup::Signal);
    case NameKind::Socket:
        return kernelGroupName(KernelGroup::Socket);
    default:
        return {};
    }
}

NameDefinition defineName(TraceBuilder &builder, FileKind definer, NameKind kind, std::string_view text, NameHint hint)
{
    const std::optional<NameClass> known = classifyName(text);
    if (kind >= NameKind::KernelProbe) {
        hint.category = Category::Kernel;
        hint.group = kernelGroupOf(kind);
        hint.isExact = true;
    } else if (kind == NameKind::Mpi || kind == NameKind::OpenMp) {
        hint.group = kind == NameKind::Mpi ? "MPI" : "OpenMP";
    } else if (known && definer != FileKind::Kernel) {
        // The program's own `read` or `mpi_setup` is no library's call, and must not hide the calls inside it.
        hint.category = Category::Computation;
        hint.isExact = true;
    }
    return {builder.name(text.empty() ? "(unnamed)" : text, hint),
            known.value_or(NameClass()).collective.value_or(CollectiveKind::Other)};
}

void Definitions::settleCommunicators(TraceBuilder &builder, const SourceWriter &source, const RecordedProcess &process)
{
    const std::size_t number = job != nullptr ? job->number : 0;
    for (const CommunicatorRecord &record : std::exchange(newCommunicators, {})) {
        // Each process has a communicator of one member to itself.
        const std::string own = record.members == 1 ? process.raw->name : std::string();
        const std::string key = fmt::format("wsrec {} {} {} {}", source.id(), number, record.key, own);
        const std::string label = number == 0 ? record.label : fmt::format("job {} {}", number + 1, record.label);
        communicators.set(record.id, builder.communicator(key, label, record.members));
    }
}

} // namespace wideshot::wsrec
