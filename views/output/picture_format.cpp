#include "views/output/picture_format.h"

#include <absl/strings/ascii.h>

namespace wideshot {

std::optional<PictureFormat> pictureFormatOf(const std::filesystem::path &path)
{
    const std::string suffix = absl::AsciiStrToLower(path.extension().string());
    if (suffix == ".png")
        return PictureFormat::Png;
    if (suffix == ".svg")
        return PictureFormat::Svg;
    if (suffix == ".pdf")
        return PictureFormat::Pdf;
    return std::nullopt;
}

} // namespace wideshot
