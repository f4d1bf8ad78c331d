#pragma once

#include "loaders/dvm/byte_stream.h"

#include <optional>

// The container that DVM calls gz+: two numbers, and then a frame for each processor, which is the size of a zlib
// stream and that stream.
namespace wideshot::dvm {

// Of the two numbers, which each buffer repeats. Nothing unless the text begins with them.
[[nodiscard]] std::optional<std::size_t> framesHeadingSize(std::string_view text);

struct Frame
{
    std::uint64_t offset = 0;
    std::string packed;
    // How many more frames its bytes would be enough for. If the next one's size is damaged, it ends up in here.
    std::uint64_t spareFrames = 0;
};

// A frame lasts until the next is seen to begin, so that a wrong size or lost bytes harm no other. Nothing at the end.
[[nodiscard]] std::optional<Frame> nextFrame(ByteStream &bytes);

} // namespace wideshot::dvm
