#pragma once

#include "model/category.h"

#include <optional>
#include <string>
#include <string_view>

namespace wideshot {

struct Name;

enum class OperationKind : std::uint8_t { Io, Reduction, Shadow, RemoteAccess, Redistribution, StartUp, Other };
constexpr std::size_t operationKindCount = 7;

struct MpiCall
{
    std::string blockingForm; // in lower case and without its prefix: "send" for MPI_Isend
    bool isNonBlocking = false;
    NameClass nameClass{Category::Runtime};
    std::optional<OperationKind> kind; // nothing for a call that stays within its process
};

// Nothing unless the name is that of an MPI function, however a tracer spells it.
[[nodiscard]] std::optional<MpiCall> mpiCallOf(std::string_view name);
// Also without its prefix, as MPE writes it, if the file puts it in the group MPI.
[[nodiscard]] std::optional<MpiCall> mpiCallOf(const Name &name);

// `patterns` is a list of words, each of which may begin or end with a * for any text.
[[nodiscard]] bool isAmong(std::string_view name, std::string_view patterns);

} // namespace wideshot
