#pragma once

#include "weights/encoding.h"
#include "weights/filter.h"

#include <any>
#include <concepts>
#include <functional>

namespace weir::weights {

/// Encodes each filter once in each format. Thread-safe. It forgets the encodings of a filter that no longer exists.
class Cache {
public:
    Cache();
    ~Cache();

    /// `format` is of a type of the NPU's own, and holds all that `encode` depends on besides the filter.
    template <std::equality_comparable Format>
    [[nodiscard]] SharedEncoding encoding(const SharedFilter& filter, const Format& format,
                                          const std::function<SharedEncoding()>& encode)
    {
        const auto isEqual = [](const std::any& known, const std::any& wanted) {
            const auto* typed = std::any_cast<Format>(&known);
            return typed != nullptr && *typed == *std::any_cast<Format>(&wanted);
        };
        return findOrEncode(filter, format, isEqual, encode);
    }

private:
    using FormatsEqual = bool (*)(const std::any& known, const std::any& wanted);

    SharedEncoding findOrEncode(const SharedFilter& filter, const std::any& format, FormatsEqual isEqual,
                                const std::function<SharedEncoding()>& encode);

    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace weir::weights
