#pragma once

#include "views/output/picture_format.h"

#include <span>
#include <string_view>

namespace wideshot {

struct Trace;

struct ViewKind
{
    PictureView view;
    std::string_view name; // for --view
    bool (*applies)(const Trace &);
    std::string_view subject; // what a run lacks for which it does not
};

[[nodiscard]] std::span<const ViewKind> viewKinds();
[[nodiscard]] const ViewKind &viewKindOf(PictureView view);

} // namespace wideshot
