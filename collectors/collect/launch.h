#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace wideshot::collect {

// This collector's place among those that one mpirun, mpiexec or srun started.
struct Launch
{
    std::string key; // the same for all of them
    std::uint32_t rank = 0;
    std::uint32_t size = 1;

    // Nothing if it is alone.
    [[nodiscard]] static std::optional<Launch> ofThisProcess();
};

} // namespace wideshot::collect
