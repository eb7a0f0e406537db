#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace weir {

using Blob = std::vector<std::uint8_t>;
using BlobView = std::span<const std::uint8_t>;

/// Immutable bytes that values share without copying.
using SharedBlob = std::shared_ptr<const Blob>;

[[nodiscard]] inline SharedBlob share(Blob bytes)
{
    return std::make_shared<const Blob>(std::move(bytes));
}

} // namespace weir
