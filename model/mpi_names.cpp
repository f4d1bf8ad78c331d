#include "model/mpi_names.h"

#include "model/trace.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace wideshot {
namespace {

struct MpiRow
{
    std::string_view patterns;
    OperationKind kind;
    std::optional<CollectiveKind> collective;
};

const MpiRow *mpiRowOf(std::string_view call)
{
    using enum OperationKind;
    static constexpr auto rows = std::to_array<MpiRow>({
        {"file_read_all file_write_all file_read_at_all file_write_at_all", Io, CollectiveKind::Other},
        {"file_*", Io},
        {"allreduce reduce_scatter*", Reduction, CollectiveKind::AllToAll},
        {"reduce", Reduction, CollectiveKind::AllToOne},
        {"scan exscan", Reduction, CollectiveKind::Other},
        {"send ssend bsend rsend recv mrecv sendrecv* probe mprobe wait* test* start* neighbor_*", Shadow},
        {"bcast", RemoteAccess, CollectiveKind::OneToAll},
        {"put get rput rget *accumulate fetch_and_op compare_and_swap win_*", RemoteAccess},
        {"allgather* alltoall*", Redistribution, CollectiveKind::AllToAll},
        {"gather*", Redistribution, CollectiveKind::AllToOne},
        {"scatter*", Redistribution, CollectiveKind::OneToAll},
        {"barrier", Other, CollectiveKind::Barrier},
        {"init init_thread finalize", StartUp},
        {"comm_split* comm_dup comm_create* cart_create", Other},
    });
    const auto *row = std::ranges::find_if(rows, [&](const MpiRow &each) { return isAmong(call, each.patterns); });
    return row == rows.end() ? nullptr : row;
}

// PICL's calls mean the same as MPI's, but some go by other words.
std::string mpiWordOfPicl(const std::string &call)
{
    if (call == "recv_blocking")
        return "recv";
    if (call == "sync")
        return "barrier";
    if (call == "globalOp")
        return "reduce";
    return isAmong(call, "broadcast bcast*") ? "bcast" : call;
}

} // namespace

bool isAmong(std::string_view name, std::string_view patterns)
{
    while (!patterns.empty()) {
        const std::string_view pattern = patterns.substr(0, patterns.find(' '));
        patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
        if (pattern.size() > 2 && pattern.starts_with('*') && pattern.ends_with('*')) {
            if (name.find(pattern.substr(1, pattern.size() - 2)) != std::string_view::npos)
                return true;
            continue;
        }
        if (pattern.starts_with('*') ? name.ends_with(pattern.substr(1))
            : pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                     : name == pattern)
            return true;
    }
    return false;
}

std::optional<MpiCall> mpiCallOf(std::string_view name)
{
    if (name.starts_with('p') || name.starts_with('P'))
        name.remove_prefix(1);
    std::string prefix(name.substr(0, 4));
    absl::AsciiStrToLower(&prefix);
    if (prefix != "mpi_")
        return std::nullopt;
    name = name.substr(4, name.find_first_of("( ") - 4);
    MpiCall call{std::string(name.substr(0, name.find_last_not_of('_') + 1))};
    absl::AsciiStrToLower(&call.blockingForm);

    const MpiRow *row = mpiRowOf(call.blockingForm);
    if (row == nullptr && call.blockingForm.starts_with('i')) {
        row = mpiRowOf(std::string_view(call.blockingForm).substr(1));
        call.isNonBlocking = row != nullptr;
    }
    if (row == nullptr)
        return call;
    call.kind = row->kind;
    call.nameClass.category = row->kind == OperationKind::Io ? Category::Io : Category::Communication;
    if (call.isNonBlocking)
        call.blockingForm.erase(0, 1);
    else
        call.nameClass.collective = row->collective;
    return call;
}

std::optional<MpiCall> mpiCallOf(const Name &name)
{
    // A user may call waiting synchronization, and it is MPI's all the same.
    const auto fits = [&](const MpiCall &call) {
        return call.nameClass.category ==
               (name.category == Category::Synchronization ? Category::Communication : name.category);
    };
    if (auto call = mpiCallOf(name.text))
        return fits(*call) ? call : std::nullopt;
    const auto bare = name.group == "MPI"    ? mpiCallOf("MPI_" + name.text)
                      : name.group == "PICL" ? mpiCallOf("MPI_" + mpiWordOfPicl(name.text))
                                             : std::nullopt;
    return bare && fits(*bare) ? bare : std::nullopt;
}

} // namespace wideshot
