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
};

[[nodiscard]] std::span<const ViewKind> viewKinds();

} // namespace wideshot
