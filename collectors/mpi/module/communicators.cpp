// SPDX-License-Identifier: MIT
#include "collectors/mpi/module/communicators.h"

#include "collectors/mpi/module.h"
#include "collectors/mpi/module/job.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <unordered_map>

namespace wideshot::mpi {
namespace {

constexpr std::size_t mostLabelledRuns = 6;

// The finalizer of SplitMix64.
std::uint64_t mixed(std::uint64_t hash, std::uint64_t value)
{
    hash = (hash ^ value) + 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 30)) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ (hash >> 27)) * 0x94D049BB133111EB;
    return hash ^ (hash >> 31);
}

std::string hexadecimal(std::uint64_t number)
{
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr};
}

// The same on both sides of an intercommunicator.
std::uint64_t hashOfMembers(const Communicator &communicator)
{
    return communicator.local->hash + communicator.peers->hash;
}

std::vector<int> sortedMembers(const Communicator &communicator)
{
    std::vector<int> ranks = communicator.local->ranks;
    if (communicator.isInter())
        ranks.insert(ranks.end(), communicator.peers->ranks.begin(), communicator.peers->ranks.end());
    std::erase_if(ranks, [](int rank) { return rank < 0; });
    std::ranges::sort(ranks);
    return ranks;
}

// Such as "ranks 0-3, 8".
std::string describeMembers(const Communicator &communicator)
{
    const std::vector<int> ranks = sortedMembers(communicator);
    std::string text = ranks.size() == 1 ? "rank " : "ranks ";
    std::size_t runs = 0;
    for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
        if (runs++ == mostLabelledRuns)
            return text + " and " + std::to_string(ranks.size() - first) + " more";
        while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1)
            ++last;
        text += (first == 0 ? "" : ", ") + std::to_string(ranks[first]);
        if (last != first)
            text += '-' + std::to_string(ranks[last]);
    }
    return text;
}

std::uint32_t define(const Communicator &communicator, std::uint64_t key, const std::string &label)
{
    return probe::defineCommunicator(sortedMembers(communicator).size(), hexadecimal(key), label);
}

} // namespace

std::uint64_t hashOf(std::string_view text)
{
    return std::accumulate(text.begin(), text.end(), std::uint64_t{0},
                           [](std::uint64_t hash, unsigned char letter) { return mixed(hash, letter); });
}

struct Communicators::Known
{
    std::uint64_t job = 0;
    std::unordered_map<std::uint64_t, Group> groups;
    std::unordered_map<std::uint64_t, std::uint64_t> constructions; // how many, by the hash of what they share
};

void Communicators::start()
{
    std::call_once(m_start, [&] {
        int rank = 0;
        int size = 0;
        library.commRank(library.world, &rank);
        library.commSize(library.world, &size);
        m_known = new Known{hashOf(jobIdentity(size))};
        probe::defineRank(rank, size, hexadecimal(m_known->job));

        std::vector<int> ranks(size);
        std::iota(ranks.begin(), ranks.end(), 0);
        const Group *all = share(std::move(ranks));
        const Group *alone = share({rank});
        store(library.world, {all, all, rank}, {m_known->job, "MPI_COMM_WORLD"});
        store(library.self, {alone, alone, 0}, {mixed(m_known->job, alone->hash), "MPI_COMM_SELF"});
    });
}

Communicator Communicators::findSlowly(MPI_Comm handle)
{
    if (const Entry entry = entryOf(handle); entry.undefined == nullptr)
        return entry.communicator;
    const TableLock lock;
    Entry *entry = m_entries.find(handle);
    if (entry == nullptr)
        return {};
    if (const std::unique_ptr<std::string> label{std::exchange(entry->undefined, nullptr)})
        entry->communicator.id = define(entry->communicator, entry->key, *label);
    return entry->communicator;
}

// Each member may first use one whose construction was not seen at another time, so those are not counted.
Communicators::Entry Communicators::entryOf(MPI_Comm handle)
{
    const auto lookUp = [&] {
        const TableLock lock;
        const Entry *entry = m_entries.find(handle);
        return entry != nullptr ? *entry : Entry();
    };
    if (const Entry entry = lookUp(); entry.communicator)
        return entry;
    const Communicator communicator = inspect(handle);
    if (const Entry entry = lookUp(); entry.communicator || !communicator)
        return entry;
    return store(
        handle, communicator,
        {mixed(m_known->job, hashOfMembers(communicator)), "Communicator of " + describeMembers(communicator)});
}

Communicator Communicators::inspect(MPI_Comm handle)
{
    int isInitialized = 0;
    library.initialized(&isInitialized);
    if (isInitialized == 0) {
        static std::atomic_flag isNoticed;
        noticeOnce(isNoticed, "Messages and collectives of MPI sessions were not recorded: without MPI_Init, there is "
                              "no MPI_COMM_WORLD to number the ranks.");
        return {};
    }
    start();

    int isInter = 0;
    library.commTestInter(handle, &isInter);
    Communicator communicator{groupOf(handle, library.commGroup)};
    communicator.peers = isInter != 0 ? groupOf(handle, library.commRemoteGroup) : communicator.local;
    library.commRank(handle, &communicator.rank);
    return communicator;
}

const Group *Communicators::groupOf(MPI_Comm handle, decltype(Library::commGroup) ask)
{
    MPI_Group group{};
    MPI_Group world{};
    int size = 0;
    ask(handle, &group);
    library.commGroup(library.world, &world);
    library.groupSize(group, &size);
    std::vector<int> own(size);
    std::vector<int> ranks(size);
    std::iota(own.begin(), own.end(), 0);
    library.groupTranslateRanks(group, size, own.data(), world, ranks.data());
    library.groupFree(&group);
    library.groupFree(&world);
    return share(std::move(ranks));
}

const Group *Communicators::share(std::vector<int> ranks)
{
    static_assert(MPI_UNDEFINED < 0);
    const std::uint64_t hash = std::accumulate(ranks.begin(), ranks.end(), std::uint64_t{0}, mixed);
    if (static std::atomic_flag isNoticed; std::ranges::count(ranks, MPI_UNDEFINED) > 0)
        noticeOnce(isNoticed, "Messages to and from another MPI job, such as a spawned one, were not recorded.");
    const TableLock lock;
    return &m_known->groups.try_emplace(hash, Group{std::move(ranks), hash}).first->second;
}

void Communicators::add(MPI_Comm handle, const Origin &origin)
{
    if (handle != library.noCommunicator)
        addConstructed(handle, inspect(handle), origin);
}

void Communicators::addDuplicate(MPI_Comm handle, const Origin &origin)
{
    addConstructed(handle, entryOf(*origin.parent).communicator, origin);
}

void Communicators::addConstructed(MPI_Comm handle, const Communicator &communicator, const Origin &origin)
{
    if (communicator)
        store(handle, communicator, identify(communicator, origin));
}

Communicators::Identity Communicators::identify(const Communicator &communicator, const Origin &origin)
{
    const std::uint64_t parent = origin.parent ? entryOf(*origin.parent).key : m_known->job;
    const std::uint64_t ofLabel = mixed(hashOfMembers(communicator), hashOf(origin.call));
    const std::uint64_t ofKey = mixed(mixed(ofLabel, parent), origin.tag);
    const auto count = [&](std::uint64_t shared) {
        const TableLock lock;
        return ++m_known->constructions[shared];
    };
    const std::uint64_t number = count(ofLabel);
    return {mixed(ofKey, count(ofKey)),
            origin.call + (number == 1 ? "" : ' ' + std::to_string(number)) + " of " + describeMembers(communicator)};
}

Communicators::Entry Communicators::store(MPI_Comm handle, const Communicator &communicator, Identity identity)
{
    const TableLock lock;
    const auto [entry, isNew] = m_entries.add(handle);
    if (!isNew)
        delete entry->undefined;
    return *entry = {communicator, identity.key, new std::string(std::move(identity.label))};
}

void Communicators::setName(MPI_Comm handle, const char *name)
{
    const TableLock lock;
    if (const Entry *entry = m_entries.find(handle); entry != nullptr && entry->undefined != nullptr && *name != 0)
        *entry->undefined = name;
}

void Communicators::forget(MPI_Comm handle)
{
    const TableLock lock;
    if (Entry *entry = m_entries.find(handle)) {
        delete entry->undefined;
        m_entries.erase(entry);
    }
}

void Communicators::addFile(MPI_File file, const Origin &origin)
{
    Communicator communicator = entryOf(*origin.parent).communicator;
    if (communicator) {
        const auto [key, label] = identify(communicator, origin);
        communicator.id = define(communicator, key, label);
    }
    const TableLock lock;
    *m_files.add(file).first = communicator;
}

Communicator Communicators::ofFile(MPI_File file)
{
    const TableLock lock;
    const Communicator *found = m_files.find(file);
    return found != nullptr ? *found : Communicator();
}

} // namespace wideshot::mpi
