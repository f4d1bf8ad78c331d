#pragma once

#include <QRgb>

#include <cstddef>
#include <string>

// How the parts of the kernel's time, as kernelPartOf() numbers them, look in every view.
namespace wideshot {

struct Theme;

[[nodiscard]] QRgb kernelPartColour(std::size_t part, const Theme &theme);
// "SYSCALL", "SCHED, preempted".
[[nodiscard]] std::string kernelPartName(std::size_t part);
// "SYSCALL: system calls".
[[nodiscard]] std::string kernelPartText(std::size_t part);

} // namespace wideshot
