#pragma once

#include "model/analysis/breakdown/stored_stamps.h"

#include <bitset>

namespace wideshot::dvm {

// What the run recorded at all; the rest is unknown.
struct Recorded
{
    bool stamps = false;
    bool transfers = false;
    bool devices = false;
};

// The groups that have calls or time, in each role.
struct UsedGroups
{
    std::bitset<groupCount> calling, executing;
};

// One processor's measurements of an interval, to which those of its children can be added.
class RecordSums
{
public:
    // Takes the record's measurements.
    RecordSums(Record &record, const StampFiguresByKind &stamps);

    void addChild(const RecordSums &child);

    [[nodiscard]] double executionSeconds() const;
    [[nodiscard]] double productiveSeconds() const;
    void addTo(UsedGroups &groups) const;
    // Without what depends on other members: idle time, imbalance and lost time.
    [[nodiscard]] Member member(const Recorded &recorded, const UsedGroups &groups) const;

private:
    void setOperations(Member &member, bool hasStamps) const;
    void setGroups(Member &member, const UsedGroups &groups) const;
    void setDevices(Member &member) const;

    std::vector<GroupCell> m_cells;
    double m_systemCpu = 0; // which cannot be had from the sum of the cells, as it is at least 0 in each record
    Transfers m_sends, m_receives;
    StampFiguresByKind m_stamps;
    std::vector<ThreadFigures> m_threads;
    std::vector<GpuFigures> m_gpus;
};

} // namespace wideshot::dvm
