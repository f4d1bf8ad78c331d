#pragma once

#include "loaders/tau/decoded_run.h"

#include <span>
#include <string_view>

// The three forms of a profile. Each decoder fills an empty run, and throws Cancelled.
namespace wideshot::tau {

// A file per lane and metric.
void decodeText(std::span<const InputFile *const> files, DecodedRun &run, LoadContext &context);

// One merged file, or a file of snapshots per lane.
[[nodiscard]] bool isXmlProfile(std::string_view head);
void decodeXml(std::span<const InputFile *const> inputs, DecodedRun &run, LoadContext &context);

// ParaProf's .ppk. Throws LoadError too.
[[nodiscard]] bool isPackedProfile(std::string_view head);
void decodePacked(const InputFile &file, DecodedRun &run, LoadContext &context);

} // namespace wideshot::tau
