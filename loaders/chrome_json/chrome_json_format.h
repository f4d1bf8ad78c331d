#pragma once

#include "loaders/loader.h"

#include <cstddef>
#include <span>

namespace wideshot {

// The trace-event JSON of Chrome, PyTorch, TensorFlow, clang and many others.
extern const Format chromeJsonFormat;

// What the format's load() does, in chunks of about the given size. The result does not depend on it.
void loadChromeJson(std::span<const InputFile> files, LoadContext &context, std::size_t chunkSize);

} // namespace wideshot
