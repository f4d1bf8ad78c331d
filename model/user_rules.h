#pragma once

#include "model/category.h"
#include "model/types.h"

#include <optional>
#include <string>
#include <vector>

namespace wideshot {

// Gives the names that match a Pattern another category, another colour, or both.
struct CategoryRule
{
    std::string pattern;
    std::optional<Category> category;
    std::optional<Rgb> colour;

    bool operator==(const CategoryRule &) const = default;
};

// A counter that is one counter over another, both by their names.
struct RatioRule
{
    std::string name;
    std::string numerator;
    std::string denominator;

    bool operator==(const RatioRule &) const = default;
};

// What the user adds to a run. Rules go by names, so they fit the next run too.
struct UserRules
{
    std::vector<CategoryRule> categories; // the first that matches a name counts
    std::vector<RatioRule> ratios;

    [[nodiscard]] bool isEmpty() const { return categories.empty() && ratios.empty(); }
    bool operator==(const UserRules &) const = default;
};

// By its categoryName(), in any case; also "io" and "synchronisation".
[[nodiscard]] std::optional<Category> categoryNamed(std::string_view name);
// "#1f77b4".
[[nodiscard]] std::optional<Rgb> colourFromText(std::string_view text);
[[nodiscard]] std::string colourText(Rgb colour);

} // namespace wideshot
