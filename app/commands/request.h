#pragma once

#include "loaders/alignment.h"
#include "model/user_rules.h"
#include "views/output/picture_format.h"
#include "views/output/picture_page.h"
#include "views/output/table_export.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace wideshot {

// One line that says what is wrong with the command line, and what would be right.
struct UsageError : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

struct Command;
struct SavedView;

// Both ends belong to it.
struct RankRange
{
    std::int64_t first = 0;
    std::int64_t last = 0;
};

// The part of a run that --from, --to, --steps, --lanes, --name and a saved view choose.
struct PartRequest
{
    std::optional<Time> from;
    std::optional<Time> to;
    std::optional<StepNumbers> steps;
    std::vector<RankRange> ranks; // all if empty
    std::string pattern;          // all names if empty
    bool namesSteps = false;      // the pattern says which states are the steps
    // Without what the options above choose. May be null.
    std::shared_ptr<const SavedView> view;

    [[nodiscard]] bool isWhole() const;
    [[nodiscard]] bool holdsRank(std::int64_t rank) const;
};

struct TableRequest
{
    TableFormat format = TableFormat::Text;
    std::size_t by = 0; // among the words of the command's --by
    bool listsSamples = false;
    std::uint64_t skip = 0;
    std::optional<std::uint64_t> limit;
};

struct PictureRequest
{
    PictureFormat format = PictureFormat::Png;
    PictureView view = PictureView::Timeline;
    PicturePage page;
    double scale = 1;
    bool isDark = false;
    bool isPrintSafe = false;
    bool hidesLegend = false;
    std::optional<std::string> title; // empty for none
    bool expandsLanes = false;
    bool showsWaits = false;
    bool showsCriticalPath = false;
    ViewChoices choices;
};

struct CompareRequest
{
    enum class View : std::uint8_t { Flame, Change, Timeline };

    std::string limit;            // of --fail-above; empty without one
    std::optional<bool> isPerRun; // or per step; without it, whichever fits
    bool isScaling = false;
    bool isPicture = false;
    View view = View::Flame;
};

struct ReportRequest
{
    bool isWanted = false; // by `report`, or by the suffix that `compare` is given
    bool isOfOneRun = false;
    bool isComparison = false; // without either, the paths tell
};

// A command line that is right as far as can be told without the run.
struct Request
{
    const Command *command = nullptr;
    std::vector<std::filesystem::path> paths;
    bool isDemo = false;
    bool skipsCache = false;
    std::optional<int> attachedPid;
    std::optional<std::filesystem::path> viewFile; // of --saved-view
    Clocks clocks = Clocks::Aligned;
    bool choosesClocks = false;
    std::vector<SourceShift> shifts;
    UserRules rules;
    std::optional<int> threads;
    std::optional<std::size_t> memory; // in bytes
    std::filesystem::path output = "-";
    PartRequest part;
    std::optional<std::string> metric;
    std::optional<std::string> interval;
    TableRequest table;
    PictureRequest picture;
    CompareRequest compare;
    ReportRequest report;

    [[nodiscard]] bool isWindow() const;
    [[nodiscard]] bool isAttach() const;
    [[nodiscard]] bool isRender() const;
    [[nodiscard]] bool needsQt() const
    {
        return isWindow() || isAttach() || isRender() || compare.isPicture || report.isWanted;
    }
    // What to call the run: its first path.
    [[nodiscard]] std::string title() const;
};

} // namespace wideshot
