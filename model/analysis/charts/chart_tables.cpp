#include "model/analysis/charts/chart_tables.h"

#include "model/analysis/charts/message_matrix.h"
#include "model/analysis/charts/mountain.h"
#include "model/analysis/charts/run_flame.h"
#include "model/analysis/lazy_table.h"
#include "model/metric.h"
#include "model/text.h"

namespace wideshot {

namespace {

// Without the root.
std::vector<std::uint32_t> framesInPreOrder(const FlameLayout &layout)
{
    std::vector<std::uint32_t> order;
    for (std::vector<std::uint32_t> waiting{0}; !waiting.empty();) {
        const std::uint32_t frame = waiting.back();
        waiting.pop_back();
        if (frame != 0)
            order.push_back(frame);
        for (const FlameFrame &child : layout.childrenOf(frame) | std::views::reverse)
            waiting.push_back(layout.indexOf(child));
    }
    return order;
}

std::vector<TableColumn> flameColumns(bool isTopDown, const Metric &metric)
{
    const std::string suffix = metric.isTime ? "_s" : "";
    const CellType type = metric.isTime ? CellType::Seconds : CellType::Number;
    std::vector<TableColumn> columns{
        {"level", "Level", "The row of the frame, from 0.", CellType::Id, true},
        {"name", "Name", isTopDown ? "Under each name lies what it calls." : "Under each name lie its callers."},
        {"calls", "Calls", "The calls that the frame counts.", CellType::Count}};
    if (isTopDown)
        columns.push_back({"inclusive" + suffix, "Inclusive", "With all that it calls.", type});
    columns.push_back({"exclusive" + suffix, "Exclusive",
                       isTopDown ? "Without what it calls." : "Of the name at level 0, when called this way.", type});
    columns.push_back({"share", "Share", "The frame's part of the whole graph.", CellType::Share});
    return columns;
}

void writeFrame(const FlameLayout &layout, const FlameFrame &frame, const Metric &metric, RowWriter &writer)
{
    const FlameTree &tree = layout.tree();
    const auto writeAmount = [&](double weight) {
        if (metric.isTime)
            writer.integer(amountOfWeight(weight));
        else
            writer.number(valueOfAmount(metric, amountOfWeight(weight)));
    };
    writer.count(frame.row - 1);
    if (frame.kind == FlameFrame::Kind::Merged)
        writer.text("(" + formatCount(frame.siblingCount) + " more)");
    else
        writer.text(tree.labels()[tree.nodes()[frame.node].label]);
    writer.integer(frame.sums.isSampled ? std::nullopt : std::optional<std::int64_t>(frame.sums.calls));
    writeAmount(frame.sums.weight);
    if (layout.direction() == FlameDirection::TopDown)
        writeAmount(layout.ownWeightOf(frame));
    writer.number(frame.sums.weight / tree.total(rootNode).weight);
    writer.finish({}, frame.row - 1);
}

std::vector<TableRow> binRows(std::span<const Bin> bins)
{
    std::vector<TableRow> rows;
    for (const Bin &bin : bins)
        rows.push_back({{bin.values.low, bin.values.high, static_cast<std::int64_t>(bin.count), bin.sum}});
    return rows;
}

} // namespace

std::shared_ptr<const Table> flameTable(std::shared_ptr<const FlameLayout> layout, const Metric &metric)
{
    std::vector<std::uint32_t> order = framesInPreOrder(*layout);
    const std::size_t rowCount = order.size();
    std::vector<TableColumn> columns = flameColumns(layout->direction() == FlameDirection::TopDown, metric);
    std::vector<std::string> notes;
    if (std::ranges::any_of(layout->frames(), &FlameFrame::isCut))
        notes.push_back("Callers beyond " + formatCountOf(FlameLayout::mostCallerRows, "level") + " are left out.");
    return lazyTable(
        std::move(columns), rowCount,
        [layout = std::move(layout), order = std::move(order), metric](auto first, auto last, RowWriter &writer) {
            for (const std::uint32_t frame : std::span(order).subspan(first, last - first))
                writeFrame(*layout, layout->frames()[frame], metric, writer);
        },
        std::move(notes));
}

std::shared_ptr<const Table> histogramTable(const Histogram &histogram)
{
    return std::make_shared<StoredTable>(
        std::vector<TableColumn>{{"from_s", "From", "The shortest duration that the bin takes.", CellType::Seconds},
                                 {"below_s", "Below", "The shortest that the next bin takes.", CellType::Seconds},
                                 {"calls", "Calls", "The states that begin in the range.", CellType::Count},
                                 {"time_s", "Time", "Their durations together.", CellType::Seconds}},
        binRows(histogram.bins));
}

std::shared_ptr<const Table> instanceTable(std::shared_ptr<const Trace> trace,
                                           std::shared_ptr<const std::vector<Instance>> instances)
{
    std::vector<TableColumn> columns{{"duration_s", "Duration", "From its begin to its end.", CellType::Seconds},
                                     laneColumn("The lane that it is on."),
                                     rankColumn(*trace),
                                     {"time_s", "Begin", "From the start of the run.", CellType::Moment}};
    const std::size_t rowCount = instances->size();
    return lazyTable(
        std::move(columns), rowCount,
        [trace = std::move(trace), instances = std::move(instances)](auto first, auto last, RowWriter &writer) {
            for (const Instance &instance : std::span(*instances).subspan(first, last - first)) {
                const Stack &stack = trace->stacks[instance.stack];
                const Time begin = stack.times[instance.enter];
                writer.integer(instance.duration);
                writer.lane(*trace, stack.lane);
                writer.integer(begin);
                writer.finish({.lane = stack.lane, .range = TimeRange{begin, begin + instance.duration}});
            }
        });
}

std::shared_ptr<const Table> sizeTable(const MessageMatrix &matrix)
{
    std::vector<TableRow> rows = binRows(matrix.sizes);
    if (matrix.unsizedCount > 0)
        rows.push_back({{Cell(), Cell(), static_cast<std::int64_t>(matrix.unsizedCount), Cell()}});
    return std::make_shared<StoredTable>(
        std::vector<TableColumn>{{"from_bytes", "From", "The smallest size that the bin takes.", CellType::Bytes},
                                 {"below_bytes", "Below", "The smallest that the next bin takes.", CellType::Bytes},
                                 {"count", "Messages", "The messages that were sent in the range.", CellType::Count},
                                 {"bytes", "Size", "Their sizes together.", CellType::Bytes}},
        std::move(rows));
}

std::shared_ptr<const Table> mountainTable(std::shared_ptr<const Trace> trace, std::shared_ptr<const Mountain> mountain)
{
    std::vector<std::size_t> entries; // in its counts
    for (std::size_t entry = 0; entry < mountain->counts.size(); ++entry) {
        const std::size_t column = entry / mountain->bands.size();
        if (mountain->counts[entry] > 0 && mountain->edges[column] < mountain->edges[column + 1])
            entries.push_back(entry);
    }
    std::vector<TableColumn> columns{
        {"from_s", "From", "Where the slice of time begins.", CellType::Moment},
        {"to_s", "To", "Where it ends.", CellType::Moment},
        {"name", "Name", "The innermost state, or the rest of a category."},
        {"category", "Category", "What kind of time it is."},
        {"lanes", "Lanes", "How many lanes are in it: the mean over the slice.", CellType::Number}};
    const std::size_t rowCount = entries.size();
    return lazyTable(std::move(columns), rowCount,
                     [trace = std::move(trace), mountain = std::move(mountain),
                      entries = std::move(entries)](auto first, auto last, RowWriter &writer) {
                         for (const std::size_t entry : std::span(entries).subspan(first, last - first)) {
                             const MountainBand &band = mountain->bands[entry % mountain->bands.size()];
                             const TimeRange range = mountain->rangeOf(entry / mountain->bands.size());
                             writer.integer(range.begin);
                             writer.integer(range.end);
                             writer.text(band.name ? trace->names[*band.name].text : restLabel(band.category));
                             writer.text(categoryName(band.category));
                             writer.number(mountain->counts[entry]);
                             writer.finish({.name = band.name, .range = range});
                         }
                     });
}

} // namespace wideshot
