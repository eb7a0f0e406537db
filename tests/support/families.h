#pragma once

#include "model/model.h"

#include <array>
#include <span>

namespace weir::test {

/// Networks of one kind, at any size. Each kind has some shape that is hard on a scheduler.
struct Family {
    std::string_view name;
    Model (*build)(int size);
    std::array<int, 2> sizes; ///< A usual one and a large one, in the unit that the name ends in.
};

[[nodiscard]] std::span<const Family> families();
[[nodiscard]] const Family& familyNamed(std::string_view name);

} // namespace weir::test
