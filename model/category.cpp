#include "model/category.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <string>

namespace wideshot {

namespace {

// `patterns` is a list of words, each of which may begin or end with a * for any text.
bool isAmong(std::string_view name, std::string_view patterns)
{
    while (!patterns.empty()) {
        const std::string_view pattern = patterns.substr(0, patterns.find(' '));
        patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
        if (pattern.starts_with('*') ? name.ends_with(pattern.substr(1))
            : pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                     : name == pattern)
            return true;
    }
    return false;
}

bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

std::string lowered(std::string_view text)
{
    std::string lower(text);
    absl::AsciiStrToLower(&lower);
    return lower;
}

// `call` is in lower case, without its prefix.
std::optional<NameClass> classifyBlockingMpi(std::string_view call)
{
    struct Row
    {
        std::string_view patterns;
        NameClass result;
    };
    using enum Category;
    static constexpr std::array<Row, 7> rows{{
        {"file_*", {Io}},
        {"allreduce reduce_scatter* allgather* alltoall*", {Communication, CollectiveKind::AllToAll}},
        {"reduce gather*", {Communication, CollectiveKind::AllToOne}},
        {"bcast scatter*", {Communication, CollectiveKind::OneToAll}},
        {"barrier", {Communication, CollectiveKind::Barrier}},
        {"scan exscan", {Communication, CollectiveKind::Other}},
        {"send ssend bsend rsend recv mrecv sendrecv* probe mprobe wait* test* start* neighbor_* put get rput rget "
         "*accumulate fetch_and_op compare_and_swap win_* init init_thread finalize comm_split* comm_dup comm_create* "
         "cart_create",
         {Communication}},
    }};
    const auto *row = std::ranges::find_if(rows, [&](const Row &each) { return isAmong(call, each.patterns); });
    return row == rows.end() ? std::nullopt : std::optional(row->result);
}

std::optional<NameClass> classifyMpi(std::string_view name)
{
    if (name.starts_with('p') || name.starts_with('P'))
        name.remove_prefix(1);
    if (lowered(name.substr(0, 4)) != "mpi_")
        return std::nullopt;
    name = name.substr(4, name.find_first_of("( ") - 4);
    const std::string call = lowered(name.substr(0, name.find_last_not_of('_') + 1));
    if (const auto blocking = classifyBlockingMpi(call))
        return blocking;
    const auto nonBlocking = call.starts_with('i') ? classifyBlockingMpi(call.substr(1)) : std::nullopt;
    return NameClass{nonBlocking ? nonBlocking->category : Category::Runtime};
}

// NCCL's kernels and Gloo's operations.
NameClass classifyCollectiveLibrary(std::string_view name)
{
    std::string operation = lowered(name);
    std::erase(operation, '_');
    const auto has = [&](std::string_view part) { return contains(operation, part); };
    std::optional<CollectiveKind> kind;
    if (has("allreduce") || has("allgather") || has("reducescatter") || has("alltoall"))
        kind = CollectiveKind::AllToAll;
    else if (has("barrier"))
        kind = CollectiveKind::Barrier;
    else if (has("broadcast") || has("scatter"))
        kind = CollectiveKind::OneToAll;
    else if (has("reduce") || has("gather"))
        kind = CollectiveKind::AllToOne;
    return {Category::Communication, kind};
}

std::optional<NameClass> classifyGpuRuntime(std::string_view name)
{
    for (const std::string_view prefix : {"cuda", "hip"}) {
        if (!name.starts_with(prefix) || name.size() == prefix.size() ||
            !absl::ascii_isupper(static_cast<unsigned char>(name[prefix.size()])))
            continue;
        const bool waits = isAmong(name.substr(prefix.size()), "*Synchronize Memcpy*");
        return NameClass{waits ? Category::Synchronization : Category::Runtime};
    }
    return std::nullopt;
}

bool isThreadWait(std::string_view name)
{
    if (name.starts_with("!$omp ") || name.starts_with("OpenMP "))
        return contains(name, "barrier") || name.starts_with("!$omp taskwait");
    return name.starts_with("pthread_") && isAmong(name.substr(8), "join *_lock *_wait *_timedwait");
}

} // namespace

std::string_view categoryName(Category category)
{
    constexpr std::array<std::string_view, categoryCount> names{
        "computation", "communication", "synchronization", "I/O", "GPU", "kernel", "runtime", "idle"};
    return names[static_cast<std::size_t>(category)];
}

std::optional<NameClass> classifyName(std::string_view name)
{
    if (const auto mpi = classifyMpi(name))
        return mpi;
    if (isAmong(name, "open close read write pread pwrite fsync fopen fclose fread fwrite fflush"))
        return NameClass{Category::Io};
    if (isThreadWait(name))
        return NameClass{Category::Synchronization};
    if (isAmong(name, "ncclKernel* ncclDevKernel* gloo:*"))
        return classifyCollectiveLibrary(name);
    if (name.starts_with("nccl"))
        return NameClass{Category::Communication};
    return classifyGpuRuntime(name);
}

} // namespace wideshot
