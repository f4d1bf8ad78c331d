#include "loaders/dvm/statistics_file.h"

#include "loaders/argument_pool.h"
#include "loaders/dvm/buffer.h"
#include "loaders/dvm/frames.h"
#include "loaders/dvm/inflated_bytes.h"
#include "loaders/dvm/vocabulary.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <cstring>

namespace wideshot::dvm {
namespace {

constexpr ProblemKind damagedBuffer{"damaged_buffer", "The statistics of some processors are damaged or missing. They "
                                                      "were left out, and all figures cover only the others."};
constexpr ProblemKind malformedStamp{"malformed_stamp", "Stamps of operations make no sense. They were skipped."};
constexpr ProblemKind unknownDevicePart{
    "unknown_device_part", "The figures of GPUs and threads are laid out in an unknown way. They were skipped."};

// Matching calls as collectives takes more memory than all the rest, and the breakdown does not need it.
constexpr std::int64_t mostMatchedStamps = 100'000;

// What came of one processor's part of the file.
struct BufferOutcome
{
    std::uint64_t offset = 0;
    std::uint64_t spareRoom = 0; // for so many more buffers, which damage may have hidden
    std::optional<Buffer> buffer;
    std::string fault; // if there is none
};

// Takes the buffers in file order.
class BufferGatherer
{
public:
    explicit BufferGatherer(RunWriter &writer) : m_writer(writer), m_arguments(writer.builder()) {}

    void take(BufferOutcome outcome)
    {
        Part &part = m_parts.emplace_back(Part{outcome.offset, outcome.spareRoom, std::move(outcome.fault)});
        if (outcome.buffer)
            part.process = &keep(*outcome.buffer, outcome.offset);
    }

    // Of the first sound buffer.
    [[nodiscard]] std::optional<BufferHeader> firstHeader() const { return m_firstHeader; }

    // `end` is where the file ended.
    void finish(std::uint64_t end)
    {
        m_arguments.flush();
        if (m_processors.empty())
            throw ReadFault(fmt::format("no processor's statistics can be read. Those of rank 0: {}",
                                        m_parts.empty() ? "they are missing" : m_parts.front().fault));
        const auto expected = static_cast<std::uint64_t>(m_firstHeader->processorCount);
        const std::uint64_t count = placeParts(expected);
        if (count < expected)
            reportDamage(end, count, "the file ends before it", expected - count);
        const std::uint64_t missing = std::max(count, expected) - m_processors.size();
        m_writer.finish(storedRunOf(std::move(m_processors), missing));
    }

private:
    struct Part
    {
        std::uint64_t offset = 0;
        std::uint64_t spareRoom = 0;
        std::string fault;
        RawProcess *process = nullptr;
    };

    RawProcess &keep(Buffer &buffer, std::uint64_t offset)
    {
        if (!m_firstHeader) {
            m_firstHeader = buffer.header;
            m_hasCollectives =
                std::cmp_less_equal(buffer.stamps.size(), mostMatchedStamps / buffer.header.processorCount);
            m_writer.describe(buffer.grid, buffer.version, buffer.platform);
        }
        const auto [process, lane] = m_writer.addProcessor(buffer.host, buffer.header.benchmarkSeconds);
        if (!buffer.stamps.empty())
            writeToLane(buffer.stamps, argumentsOf(buffer.statistics.records), m_hasCollectives, m_writer.builder(),
                        lane);
        if (buffer.header.hasOverflowed)
            m_writer.reportDroppedStamps({.lane = &lane});
        m_writer.report(malformedStamp, {.byte = offset, .lane = &lane}, buffer.malformedStamps);
        m_writer.report(unknownDevicePart, {.lane = &lane}, buffer.hasUnknownDevicePart ? 1 : 0);
        m_processors.push_back(std::move(buffer.statistics));
        return process;
    }

    std::vector<ArgumentsId> argumentsOf(std::span<const Record> records)
    {
        std::vector<ArgumentsId> ids;
        ArgumentList list;
        for (const Record &record : records) {
            list.addText("in", fullName(record.key));
            ids.push_back(m_arguments.take(list));
        }
        return ids;
    }

    // Buffers do not hold their ranks, so those that vanished must be counted in their places. Gives the next rank.
    std::uint64_t placeParts(std::uint64_t expected)
    {
        std::uint64_t vanished = expected - std::min<std::uint64_t>(expected, m_parts.size());
        std::uint64_t rank = 0;
        for (const Part &part : m_parts) {
            if (part.process != nullptr)
                part.process->rank = static_cast<std::int64_t>(rank);
            else
                reportDamage(part.offset, rank, part.fault, 1);
            const std::uint64_t inside = std::min(vanished, part.spareRoom);
            reportDamage(part.offset + 1, rank + 1, "its beginning was not found", inside);
            vanished -= inside;
            rank += 1 + inside;
        }
        return rank;
    }

    void reportDamage(std::uint64_t offset, std::uint64_t rank, std::string_view fault, std::uint64_t count)
    {
        m_writer.report(damagedBuffer, {.byte = offset, .note = fmt::format("rank {}: {}", rank, fault)}, count);
    }

    RunWriter &m_writer;
    ArgumentPool m_arguments;
    std::vector<Part> m_parts;
    std::vector<ProcessorStatistics> m_processors;
    std::optional<BufferHeader> m_firstHeader;
    bool m_hasCollectives = false;
};

BufferOutcome inflateFrame(const Frame &frame, const std::stop_token &stop)
{
    BufferOutcome outcome{frame.offset, frame.spareFrames};
    try {
        InflatedBytes bytes(frame.packed, stop);
        Buffer buffer = readBuffer(bytes);
        bytes.checkEnd();
        outcome.buffer = std::move(buffer);
    } catch (const ReadFault &fault) {
        outcome.fault = fault.what();
    }
    return outcome;
}

void readFrames(FileBytes &bytes, BufferGatherer &gatherer, const std::stop_token &stop)
{
    // Each holds all its stamps until its turn has come.
    constexpr int mostFramesAtOnce = 8;
    const auto read = [&](tbb::flow_control &control) {
        std::optional<Frame> frame = nextFrame(bytes);
        if (!frame)
            control.stop();
        return std::move(frame).value_or(Frame());
    };
    const auto inflate = [&](const Frame &frame) { return inflateFrame(frame, stop); };
    const auto gather = [&](BufferOutcome outcome) { gatherer.take(std::move(outcome)); };
    tbb::parallel_pipeline(
        static_cast<std::size_t>(std::min(tbb::this_task_arena::max_concurrency() + 1, mostFramesAtOnce)),
        tbb::make_filter<void, Frame>(tbb::filter_mode::serial_in_order, read) &
            tbb::make_filter<Frame, BufferOutcome>(tbb::filter_mode::parallel, inflate) &
            tbb::make_filter<BufferOutcome, void>(tbb::filter_mode::serial_in_order, gather));
}

// Up to where they are next, or else to the end.
void skipToBytes(ByteStream &bytes, std::string_view wanted)
{
    for (;;) {
        const std::string_view text = bytes.peek(wanted.size());
        if (const void *found = ::memmem(text.data(), text.size(), wanted.data(), wanted.size())) {
            bytes.skip(static_cast<std::size_t>(static_cast<const char *>(found) - text.data()));
            return;
        }
        if (!bytes.skip(text.size() < wanted.size() ? wanted.size() : text.size() - wanted.size() + 1))
            return;
    }
}

// All begin with the same bytes, by which the next is found after damage.
void readAdjoiningBuffers(ByteStream &bytes, BufferGatherer &gatherer)
{
    const std::string declaration(bytes.peek(Words::declarationSize).substr(0, Words::declarationSize));
    for (std::int64_t count = 0; !bytes.peek(1).empty(); ++count) {
        const std::optional<BufferHeader> first = gatherer.firstHeader();
        BufferOutcome outcome{bytes.position()};
        try {
            if (first && peekHeader(bytes).bufferSize != first->bufferSize)
                throw ReadFault("it is not as long as the others");
            outcome.buffer = readBuffer(bytes);
        } catch (const ReadFault &fault) {
            outcome.fault = fault.what();
            bytes.skip(bytes.position() == outcome.offset ? 1 : 0);
            skipToBytes(bytes, declaration);
            const std::uint64_t passed = bytes.position() - outcome.offset;
            outcome.spareRoom = first ? (passed - 1) / static_cast<std::uint64_t>(first->bufferSize) : 1;
        }
        const bool isPadding = !outcome.buffer && first && count >= first->processorCount;
        if (!isPadding)
            gatherer.take(std::move(outcome));
    }
}

} // namespace

bool isStatisticsFile(std::string_view head)
{
    return framesHeadingSize(head) || declaredWords(head);
}

void readStatisticsFile(FileBytes &bytes, RunWriter &writer, const std::stop_token &stop)
{
    BufferGatherer gatherer(writer);
    if (const std::optional<std::size_t> heading = framesHeadingSize(bytes.peek(InputFile::headSize))) {
        bytes.skip(*heading);
        readFrames(bytes, gatherer, stop);
    } else {
        readAdjoiningBuffers(bytes, gatherer);
    }
    gatherer.finish(bytes.position());
}

} // namespace wideshot::dvm
