#pragma once

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

// Writes statistics as DVM's run-time system does.
namespace wideshot::dvm_file {

struct Layout
{
    bool isBigEndian = false;
    std::size_t longSize = 8;
    std::size_t pointerSize = 8;
    bool isBeforeDvmh = false;
    std::size_t metricCount = 22;
    std::size_t threadCount = 1;
    std::size_t bufferSize = 400'000;
};

struct Cell
{
    double calls = 0, productive = 0, lost = 0;
};

struct Metric
{
    std::int64_t count = 0;
    double productive = -1, lost = -1, min = 3.4e38, mean = 0, max = 0, sum = 0;
};

struct Record
{
    std::size_t parent = 0; // the root's is ignored
    std::int64_t type = 21;
    std::int64_t line = 1;
    std::int64_t number = 2'000'000'000;
    std::int64_t team = 1;
    double entries = 1;
    std::map<std::pair<std::size_t, std::size_t>, Cell> cells;     // by calling and executing group
    std::map<std::pair<std::size_t, std::size_t>, Metric> metrics; // by GPU slot and position
    std::vector<double> threadTimes;                               // user, system, user...
    std::int64_t sendCount = 0;
    double sendSeconds = 0, longestSend = 0;
};

struct Stamp
{
    std::int64_t code = 0;
    std::size_t record = 0;
    double time = 0;
    std::int64_t object = 1;
};

struct Processor
{
    std::vector<Record> records;
    std::vector<Stamp> stamps; // the earliest first
    bool hasOverflowed = false;
};

class Writer
{
public:
    explicit Writer(const Layout &layout) : m_layout(layout) {}

    // One processor's, of `count`.
    std::string buffer(const Processor &processor, std::size_t count)
    {
        for (auto stamp = processor.stamps.rbegin(); stamp != processor.stamps.rend(); ++stamp) {
            put(stamp->code, 2);
            putLongs({static_cast<std::int64_t>(stamp->record) + 1});
            put(stamp->object, m_layout.pointerSize);
            putDoubles({stamp->time});
        }
        const std::string tail = std::exchange(m_bytes, {});
        putHeader(processor, count, 0, 0);
        std::vector<std::size_t> offsets;
        for (const Record &record : processor.records) {
            offsets.push_back(m_bytes.size());
            putRecord(record, offsets);
        }
        const std::string records = std::exchange(m_bytes, {}).substr(offsets.at(0));
        putHeader(processor, count, records.size(), tail.size());
        m_bytes += records;
        m_bytes.resize(m_layout.bufferSize);
        return std::move(m_bytes.replace(m_layout.bufferSize - tail.size(), tail.size(), tail));
    }

private:
    static constexpr std::int64_t base = 0x7000'0000;
    static constexpr std::size_t slotCount = 8;

    void put(std::int64_t value, std::size_t size)
    {
        for (std::size_t byte = 0; byte < size; ++byte)
            m_bytes += static_cast<char>(value >> (8 * (m_layout.isBigEndian ? size - 1 - byte : byte)));
    }
    void putShorts(std::initializer_list<std::size_t> values)
    {
        for (const std::size_t value : values)
            put(static_cast<std::int64_t>(value), 2);
    }
    void putLongs(std::initializer_list<std::int64_t> values)
    {
        for (const std::int64_t value : values)
            put(value, m_layout.longSize);
    }
    void putDoubles(std::initializer_list<double> values)
    {
        for (const double value : values)
            put(std::bit_cast<std::int64_t>(value), 8);
    }
    [[nodiscard]] std::size_t deviceSize() const { return m_layout.longSize + (slotCount * m_layout.metricCount * 64); }

    void putHeader(const Processor &processor, std::size_t count, std::size_t recordsSize, std::size_t stampsSize)
    {
        using namespace std::string_view_literals;
        constexpr std::string_view strings = "5.0\0gnu\0node\0"sv;
        const auto asLong = [](std::size_t size) { return static_cast<std::int64_t>(size); };
        putShorts({1, 2, m_layout.longSize, m_layout.pointerSize, 8, 2, 9, processor.hasOverflowed, strings.size()});
        putLongs({asLong(count), 3, 0, asLong(processor.records.size()), asLong(m_layout.bufferSize),
                  asLong(recordsSize), asLong(stampsSize)});
        put(base, m_layout.pointerSize);
        putDoubles({0.5});
        putLongs({asLong(count), 1});
        m_bytes += strings;
        if (m_layout.isBeforeDvmh)
            return;
        putLongs({asLong((3 * m_layout.longSize) + (slotCount * (m_layout.longSize + 73))), asLong(deviceSize()),
                  asLong(m_layout.threadCount)});
        for (std::size_t slot = 0; slot < slotCount; ++slot) {
            putLongs({-1});
            m_bytes += "Card" + std::string(61, '\0');
        }
        m_bytes.append(slotCount * 8, '\0');
    }

    void putRecord(const Record &record, const std::vector<std::size_t> &offsets)
    {
        const bool isRoot = offsets.size() == 1;
        putShorts({isRoot ? 0U : 1U, static_cast<std::size_t>(record.type)});
        putLongs({record.line, record.line + 5, record.number, record.team, static_cast<std::int64_t>(offsets.size()),
                  record.sendCount, 0});
        put(isRoot ? 0 : base + static_cast<std::int64_t>(offsets[record.parent]), m_layout.pointerSize);
        m_bytes.append(3 * m_layout.pointerSize, '\0');
        putDoubles({record.entries, record.sendSeconds, 0, record.longestSend, 0, 0, 0});
        const std::size_t groups = m_layout.isBeforeDvmh ? 18 : 28;
        const auto groupAt = [&](std::size_t place) { return place + 1 == groups ? 27 : place; };
        for (std::size_t place = 0; place < groups * groups; ++place) {
            const auto cell = record.cells.find({groupAt(place / groups), groupAt(place % groups)});
            if (cell == record.cells.end())
                m_bytes.append(24, '\0');
            else
                putDoubles({cell->second.calls, cell->second.productive, cell->second.lost});
        }
        if (!m_layout.isBeforeDvmh)
            putDevicePart(record);
        m_bytes.append("main.cdv").push_back('\0');
    }

    void putDevicePart(const Record &record)
    {
        const std::size_t end = m_bytes.size() + deviceSize() + (16 * m_layout.threadCount);
        std::int64_t usedSlots = 0;
        for (const auto &[place, metric] : record.metrics)
            usedSlots |= std::int64_t{1} << place.first;
        putLongs({usedSlots});
        for (std::size_t place = 0; place < slotCount * m_layout.metricCount; ++place) {
            const auto found = record.metrics.find({place / m_layout.metricCount, place % m_layout.metricCount});
            const Metric metric = found == record.metrics.end() ? Metric() : found->second;
            putShorts({0, 0});
            putLongs({metric.count});
            putDoubles({metric.productive, metric.lost, metric.min, metric.mean, metric.max, metric.sum});
        }
        for (const double seconds : record.threadTimes)
            putDoubles({seconds});
        m_bytes.resize(end);
    }

    Layout m_layout;
    std::string m_bytes;
};

inline std::string zlibPacked(const std::string &bytes, int level = Z_DEFAULT_COMPRESSION)
{
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    compress2(reinterpret_cast<Bytef *>(packed.data()), &size, reinterpret_cast<const Bytef *>(bytes.data()),
              bytes.size(), level);
    return packed.substr(0, size);
}

// The container gz+ is this, and then a frame for each buffer.
inline std::string heading(std::size_t bufferSize, std::size_t count)
{
    return std::to_string(bufferSize) + '\0' + std::to_string(count) + '\0';
}

inline std::string frame(const std::string &buffer, int level = Z_DEFAULT_COMPRESSION)
{
    const std::string packed = zlibPacked(buffer, level);
    const std::string size = std::to_string(packed.size());
    return std::string(10 - size.size(), '0') + size + '\0' + packed;
}

} // namespace wideshot::dvm_file
