#include "views/common/kernel_parts.h"

#include "model/analysis/recorded_kernel.h"
#include "views/common/palette.h"
#include "views/common/print_colours.h"

namespace wideshot {

QRgb kernelPartColour(std::size_t part, const Theme &theme)
{
    if (theme.isPrintSafe)
        return printColourOfKernelPart(part, theme);
    // Sleep is long and mostly harmless, so it is pale, and preemption is the strong shade of the same hue.
    if (part == static_cast<std::size_t>(KernelGroup::Scheduler))
        return theme.isDark ? qRgb(0x6a, 0x5d, 0x8a) : qRgb(0xcf, 0xbf, 0xe8);
    if (part == preemptedPart)
        return theme.isDark ? qRgb(0xd2, 0x8c, 0xff) : qRgb(0x74, 0x26, 0xb0);
    // The seven hues of a graph's lines would come round again for TCP, which often stands beside SYSCALL.
    if (part == static_cast<std::size_t>(KernelGroup::Tcp))
        return theme.isDark ? qRgb(0xe8, 0x62, 0x55) : qRgb(0xb8, 0x2e, 0x26);
    return Palette::seriesColour(part, theme);
}

std::string kernelPartName(std::size_t part)
{
    return part == preemptedPart ? "SCHED, preempted" : std::string(kernelGroupName(static_cast<KernelGroup>(part)));
}

std::string kernelPartText(std::size_t part)
{
    const std::string_view meaning =
        part == preemptedPart ? "ready to run, but without a CPU" : kernelGroupMeaning(static_cast<KernelGroup>(part));
    return kernelPartName(part) + ": " + std::string(meaning);
}

} // namespace wideshot
