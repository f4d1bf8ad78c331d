#pragma once

#include "views/export/view_pictures.h"
#include "views/flame/flame_painting.h"

namespace wideshot {

// Of the state's metric, with the palette's labels. On all cores; throws Cancelled.
[[nodiscard]] std::shared_ptr<const FlameTree> runFlameTree(const ViewState &state, const Scope &scope,
                                                            const std::stop_token &stop = {});
// For such a tree.
[[nodiscard]] FlameLook runFlameLook(const ViewState &state);
[[nodiscard]] QString flameEmptyText(const ViewState &state);

struct FlameChoices
{
    FlameDirection direction = FlameDirection::TopDown;
    FlameFocus focus;
    std::optional<Pattern> pattern; // highlights the labels that match
    std::optional<NameSet> names;   // or else these
};

[[nodiscard]] Picture chosenFlamePicture(ViewState state, QSize size, FlameChoices choices);
[[nodiscard]] Picture flamePicture(ViewState state, QSize size, const PictureOptions &options);

// "Matches: 1.25 s, 12.5%".
[[nodiscard]] QString matchText(const ViewState &state, const FlameTree &tree, const FlameMatches &matches);

} // namespace wideshot
