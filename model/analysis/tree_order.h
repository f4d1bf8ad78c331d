#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace wideshot {

// The nodes of a forest in pre-order, with siblings in the order that they have in `preferred`, which lists every
// node once. A node's parent comes before it in `parents`; that of a root is parents.size(). O(n), at any depth.
[[nodiscard]] std::vector<std::size_t> inPreOrder(std::span<const std::size_t> parents,
                                                  std::span<const std::size_t> preferred);

} // namespace wideshot
