#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir {

struct ImageSize {
    int height = 0;
    int width = 0;

    friend bool operator==(const ImageSize&, const ImageSize&) = default;
};

/// Changes to a model's ends, made before it is lowered.
struct ModelEdits {
    bool integerIo = false;         ///< Drop the QUANTIZE and DEQUANTIZE at the ends.
    bool channelsLast = false;      ///< Drop the TRANSPOSE at the ends.
    std::vector<std::string> cutAt; ///< The tensors at which the model ends.
    std::optional<ImageSize> inputSize;

    friend bool operator==(const ModelEdits&, const ModelEdits&) = default;
};

} // namespace weir
