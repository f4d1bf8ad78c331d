#pragma once

#include "loaders/tau/decoded_run.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <map>
#include <optional>
#include <string>

namespace wideshot::tau {

struct XmlDefinitions
{
    absl::flat_hash_map<std::int64_t, std::string> metrics;
    absl::flat_hash_map<std::int64_t, const Timer *> timers;
    absl::flat_hash_map<std::int64_t, std::optional<std::uint32_t>> events;
};

// The numbers of a <profile>, still as text.
struct XmlSnapshot
{
    std::string metrics;
    std::string timers;
    std::string events;
    std::size_t offset = 0;
};

struct XmlThread
{
    std::optional<LaneKey> key;
    std::vector<Fact> facts;
    XmlDefinitions definitions;
    XmlSnapshot last; // each holds all that those before it do
    std::size_t snapshotCount = 0;
};

// The elements of a merged profile or of a file of snapshots.
struct XmlFile
{
    std::string name;
    XmlDefinitions common;
    std::map<std::string, XmlThread, std::less<>> threads; // by id
    Faults faults;
};

// By name and groups. For one thread.
using TimerCache = absl::node_hash_map<std::pair<std::string, std::string>, Timer>;

// After a fault, it goes on with the next definition, thread or profile. Throws Cancelled.
[[nodiscard]] XmlFile readXmlFile(const InputFile &file, TimerCache &timers, EventNames &events, LoadContext &context);

} // namespace wideshot::tau
