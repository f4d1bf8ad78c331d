#include "loaders/dvm/frames.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

namespace wideshot::dvm {
namespace {

constexpr std::size_t sizeDigits = 10;
constexpr std::size_t sizeFieldSize = sizeDigits + 1;
constexpr char firstOfZlib = 0x78;

// Digits and a NUL, which are taken off the text.
std::optional<std::int64_t> takeDecimal(std::string_view &text)
{
    constexpr std::size_t mostDigits = 18;
    const std::string_view digits = text.substr(0, text.substr(0, mostDigits).find('\0'));
    std::int64_t number = 0;
    if (digits.size() == text.size() || !std::ranges::all_of(digits, absl::ascii_isdigit) ||
        !absl::SimpleAtoi({digits.data(), digits.size()}, &number))
        return std::nullopt;
    text.remove_prefix(digits.size() + 1);
    return number;
}

// Of the frame that the text begins with.
std::optional<std::int64_t> declaredFrameSize(std::string_view text)
{
    if (text.size() <= sizeFieldSize || text[sizeDigits] != '\0' || text[sizeFieldSize] != firstOfZlib)
        return std::nullopt;
    const std::optional<std::int64_t> size = takeDecimal(text);
    return text.starts_with(firstOfZlib) ? size : std::nullopt;
}

std::size_t findFrameAfterFirst(std::string_view text)
{
    for (std::size_t at = text.find(firstOfZlib, 2 * sizeFieldSize); at != std::string_view::npos;
         at = text.find(firstOfZlib, at + 1)) {
        if (declaredFrameSize(text.substr(at - sizeFieldSize)))
            return at - sizeFieldSize;
    }
    return std::string_view::npos;
}

} // namespace

std::optional<std::size_t> framesHeadingSize(std::string_view text)
{
    std::string_view rest = text;
    const std::optional<std::int64_t> bufferSize = takeDecimal(rest);
    const std::optional<std::int64_t> processorCount = takeDecimal(rest);
    return bufferSize > 0 && processorCount > 0 ? std::optional(text.size() - rest.size()) : std::nullopt;
}

std::optional<Frame> nextFrame(ByteStream &bytes)
{
    std::string_view text = bytes.peek(2 * sizeFieldSize);
    std::size_t end = findFrameAfterFirst(text);
    while (end == std::string_view::npos) {
        const std::size_t seen = text.size();
        text = bytes.peek(2 * seen);
        end = text.size() == seen ? seen : findFrameAfterFirst(text);
    }
    if (end == 0)
        return std::nullopt;
    Frame frame{bytes.position(), std::string(text.substr(0, end).substr(std::min(end, sizeFieldSize)))};
    const auto size = static_cast<std::uint64_t>(declaredFrameSize(text).value_or(0));
    if (size > 0 && frame.packed.size() > size)
        frame.spareFrames = std::max<std::uint64_t>((frame.packed.size() - (size / 2)) / size, 1);
    bytes.skip(end);
    return frame;
}

} // namespace wideshot::dvm
