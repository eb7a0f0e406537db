#include "fuzz/targets/targets.h"

#include "base/invariant.h"
#include "formats/npz/npy.h"
#include "support/weight_streams.h"
#include "verify/compute/weight_stream.h"
#include "verify/data/inputs.h"
#include "verify/u55/weight_order.h"

#include <algorithm>

namespace weir::fuzz {
namespace {

constexpr std::int64_t mostWeights = 1 << 16;

void requireLosslessCompression(const std::vector<std::int16_t>& values, bool conservative)
{
    const weights::BitString piece = test::compress(values, conservative);
    Blob stream;
    test::appendStreamOf({&piece, 1}, stream);
    const auto decoded = verify::decodeWeightStream(stream, mostWeights);
    if (!decoded || *decoded != values) {
        breakInvariant("weights change when they are compressed: " + (decoded ? "" : decoded.error().message));
    }
}

} // namespace

void tryWeights(BlobView input)
{
    if (input.empty()) {
        return;
    }
    // Any bytes are weights too, and most are no stream.
    std::vector<std::int16_t> values(input.size());
    std::transform(input.begin(), input.end(), values.begin(), [&](std::uint8_t byte) { return byte - input[0]; });
    const auto decoded = verify::decodeWeightStream(input, mostWeights);
    requireLosslessCompression(decoded && !decoded->empty() ? *decoded : values, input.size() % 32 < 16);
    if (decoded) {
        const auto count = static_cast<int>(decoded->size());
        for (const auto traversal : {0, 1, 2}) {
            std::ignore = verify::u55::decodeWeights(
                input, {.traversal = static_cast<verify::u55::WeightOrder::Traversal>(traversal),
                        .outputs = 8,
                        .width = std::clamp(count / (traversal == 0 ? 256 : 64), 1, 64),
                        .inputs = traversal == 2 ? 1 : 8});
        }
    }
}

void tryArray(BlobView input)
{
    for (const DataType type : {DataType::Int8, DataType::Int16, DataType::Float32, DataType::Bool, DataType::Int4}) {
        for (const Shape& shape : {Shape{}, Shape{0}, Shape{6}, Shape{1, 2, 3}}) {
            const Tensor tensor{.shape = shape, .type = type};
            if (const auto data = npz::parseTensorFile(tensor, input)) {
                ensure(std::ssize(*data) == tensor.bytes(), "data of the wrong size are accepted");
                std::ignore = numbersOf(tensor, *data);
                ensure(type == DataType::Int4 ||
                           npz::parseTensorFile(tensor, npz::npyOf(tensor, *data)).value() == *data,
                       "an array changes when it is written and read");
            }
        }
    }
}

} // namespace weir::fuzz
