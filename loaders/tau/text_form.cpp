#include "loaders/input/input_file.h"
#include "loaders/tau/forms.h"
#include "loaders/tau/scanning.h"
#include "loaders/tau/text_reader.h"

#include <fmt/format.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <map>

namespace wideshot::tau {
namespace {

constexpr ProblemKind missingMetric{"missing_metric", "A lane has no file for a metric, whose sums lack its part."};

// All files of a folder have one metric.
struct TextFolder
{
    std::vector<const InputFile *> files;
    std::optional<LaneKey> observer; // where they are kernel profiles of processes
    std::string head;                // of a sound file; empty if there is none
    std::string kind;
    std::string metricName;
    MetricId metric = 0;

    // By a vote, so that one damaged file does not cost the others.
    void findMetric(const std::stop_token &stop)
    {
        std::vector<std::string> names;
        for (const InputFile *file : files) {
            std::string text = file->headIfReadable(stop);
            const std::optional<TextHeader> header = textHeaderOf(text);
            if (!header)
                continue;
            const std::string name = header->metricName();
            const bool isAgreed = std::ranges::find(names, name) != names.end();
            if (names.empty() || (isAgreed && name != metricName)) {
                kind = header->kind;
                metricName = name;
                head = std::move(text);
            }
            if (isAgreed || names.size() == 2)
                return;
            names.push_back(name);
        }
    }
};

struct TextFile
{
    const InputFile *file = nullptr;
    const TextFolder *folder = nullptr;
    LaneKey named; // as its name has it
    LaneKey lane;
    bool isOfProcess = false;
};

class TextForm
{
public:
    TextForm(DecodedRun &run, LoadContext &context) : m_run(run), m_context(context) {}

    void decode(std::span<const InputFile *const> files)
    {
        for (const InputFile *file : files) {
            const std::string_view path = file->path().native();
            // Without its slash, so that "MULTI__TIME" comes before "MULTI__TIME - Copy".
            m_folders[path.substr(0, std::max<std::size_t>(path.rfind('/') + 1, 1) - 1)].files.push_back(file);
        }
        findMetrics();
        const std::vector<std::span<const TextFile>> lanes = filesByLane();
        m_run.lanes.resize(lanes.size());
        tbb::enumerable_thread_specific<Worker> workers(std::ref(m_run), std::ref(m_context.builder));
        tbb::parallel_for(std::size_t{0}, lanes.size(),
                          [&](std::size_t index) { readLane(lanes[index], workers.local(), m_run.lanes[index]); });
    }

private:
    struct Worker
    {
        Worker(DecodedRun &run, TraceBuilder &builder) : reader(run, builder) {}

        TextReader reader;
        std::vector<char> buffer;
    };

    void findMetrics()
    {
        for (auto &[path, folder] : m_folders)
            folder.observer = observerOfFolder(path);
        m_run.isOfHost =
            std::ranges::all_of(m_folders, [](const auto &each) { return each.second.observer.has_value(); });
        std::vector<TextFolder *> ofLanes;
        std::vector<std::string> names;
        for (auto &[path, folder] : m_folders) {
            if (folder.observer && !m_run.isOfHost)
                continue;
            folder.findMetric(m_context.stop);
            if (!folder.head.empty()) {
                ofLanes.push_back(&folder);
                names.push_back(folder.metricName);
            }
        }
        m_run.metrics = MetricList(names, m_folders.begin()->first);
        for (TextFolder *folder : ofLanes | std::views::reverse) {
            folder->metric = m_run.metrics.idOf(folder->metricName);
            if (const auto header = textHeaderOf(folder->head); header && folder->metric == 0)
                m_run.metadata = MetadataModel(header->metadata);
        }
    }

    std::vector<std::span<const TextFile>> filesByLane()
    {
        for (const auto &[path, folder] : m_folders) {
            std::int64_t position = 0;
            for (const InputFile *file : folder.files) {
                const LaneKey named = laneOfFile(file->path().native()).value_or(LaneKey{position++});
                const bool isOfProcess = folder.observer && !m_run.isOfHost;
                m_files.push_back({file, &folder, named, isOfProcess ? *folder.observer : named, isOfProcess});
            }
        }
        std::ranges::stable_sort(m_files, {}, [](const TextFile &each) {
            return std::tie(each.lane, each.isOfProcess, each.folder->metric);
        });
        std::vector<std::span<const TextFile>> lanes;
        for (auto first = m_files.begin(); first != m_files.end(); first += std::ssize(lanes.back())) {
            const auto isOfOther = [&](const TextFile &each) { return each.lane != first->lane; };
            lanes.emplace_back(first, std::find_if(first, m_files.end(), isOfOther));
        }
        return lanes;
    }

    void readLane(std::span<const TextFile> files, Worker &worker, DecodedLane &lane) const
    {
        lane.key = files.front().lane;
        const auto ofProcesses = std::ranges::find_if(files, &TextFile::isOfProcess);
        std::vector<bool> hasMetric(m_run.metrics.metrics.size());
        for (const TextFile &each : std::span(files.begin(), ofProcesses)) {
            const bool isRepeat = !each.folder->head.empty() && hasMetric[each.folder->metric];
            if (isRepeat)
                lane.faults.add(repeatedProfile, [&] { return Place{.file = each.file->name()}; });
            else
                readFile(each, worker, lane);
            if (!each.folder->head.empty())
                hasMetric[each.folder->metric] = true;
        }
        worker.reader.finish(lane.settled);
        for (MetricId metric = 0; metric < hasMetric.size(); ++metric) {
            if (!hasMetric[metric])
                lane.faults.add(missingMetric, [&] { return Place{.note = m_run.metrics.metrics[metric].name}; });
        }
        for (const TextFile &each : std::span(ofProcesses, files.end())) {
            SettledLane process;
            readFile(each, worker, lane);
            worker.reader.finish(process);
            lane.settled.stored.hostProcesses.push_back(
                {each.named.node, each.named.thread == 1, std::move(process.stored.asides)});
        }
    }

    void readFile(const TextFile &each, Worker &worker, DecodedLane &lane) const
    {
        const std::string_view text = readWhole(*each.file, worker.buffer, lane.faults, m_context);
        const std::optional<TextHeader> header = textHeaderOf(text);
        if (const std::string fault = faultOf(each, text, header); !header || !fault.empty()) {
            lane.faults.add(unusableProfile, [&] { return Place{.file = each.file->name(), .note = fault}; });
            return;
        }
        if (lane.metadata.isShared.empty() && lane.metadata.own.empty())
            m_run.metadata.read(header->metadata, lane.metadata);
        worker.reader.read(*each.file, text, *header, each.folder->metric, lane.faults);
    }

    // Empty if the file can be read.
    [[nodiscard]] std::string faultOf(const TextFile &each, std::string_view text,
                                      const std::optional<TextHeader> &header) const
    {
        if (!header)
            return trimmed(text).empty() ? "it is empty" : "it does not begin as a TAU profile does";
        if (each.isOfProcess) {
            const bool hasTime = !m_run.metrics.metrics.empty() && m_run.metrics.metrics.front().isTime;
            return hasTime ? "" : "it has the kernel's times, but the run has no metric of time";
        }
        if (each.folder->head.empty())
            return "its first lines are too long";
        if (header->kind == each.folder->kind || header->metricName() == each.folder->metricName)
            return "";
        return fmt::format("its metric is {}, and not {} as in the files beside it", header->metricName(),
                           each.folder->metricName);
    }

    DecodedRun &m_run;
    LoadContext &m_context;
    std::map<std::string_view, TextFolder> m_folders;
    std::vector<TextFile> m_files;
};

} // namespace

void decodeText(std::span<const InputFile *const> files, DecodedRun &run, LoadContext &context)
{
    TextForm(run, context).decode(files);
}

} // namespace wideshot::tau
