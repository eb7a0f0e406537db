#include "base/geometry.h"
#include "model/window.h"
#include "reference/tflite/kernels.h"

#include <algorithm>
#include <cmath>

namespace weir::reference {
namespace {

/// For each output position of one axis, the real input positions under its window.
std::vector<Range> poolSpans(int inputs, AxisWindow window, PaddingMode mode)
{
    const AxisPadding padding = padAxis(inputs, window, mode);
    std::vector<Range> spans;
    for (int output = 0; output < padding.outputs; ++output) {
        const int first = output * window.stride - padding.before;
        spans.push_back(Range{first, first + window.kernel}.intersection({0, inputs}));
    }
    return spans;
}

/// Folds each window with `add`, from `start`, and gives `finish` the result and the number of values.
template <typename T, typename Add, typename Finish>
std::vector<T> foldWindows(const Operands& op, const std::vector<T>& values, T start, const Add& add,
                           const Finish& finish)
{
    const Shape& shape = op.shape(0);
    const Options& options = op.options();
    const auto rowSpans = poolSpans(shape[1], {options.filterHeight, options.strideHeight}, options.padding);
    const auto columnSpans = poolSpans(shape[2], {options.filterWidth, options.strideWidth}, options.padding);
    const int depth = shape[3];
    checkSteps(static_cast<double>(op.output().elements()) * std::min(options.filterHeight, shape[1]) *
               std::min(options.filterWidth, shape[2]));
    std::vector<T> result(op.output().elements(), start);
    T* out = result.data();
    for (std::int64_t image = 0; image < shape[0]; ++image) {
        for (const Range rows : rowSpans) {
            for (const Range columns : columnSpans) {
                for (int y = rows.begin; y < rows.end; ++y) {
                    const T* pixel = values.data() + ((image * shape[1] + y) * shape[2] + columns.begin) * depth;
                    for (int x = 0; x < columns.size(); ++x, pixel += depth) {
                        std::transform(out, out + depth, pixel, out, add);
                    }
                }
                const auto count = static_cast<T>(std::int64_t{rows.size()} * columns.size());
                out = std::transform(out, out + depth, out, [&](T total) { return finish(total, count); });
            }
        }
    }
    return result;
}

Blob poolFloats(const Operands& op)
{
    const OpCode code = op.code();
    const RealRange range = realRangeOf(op.options().activation);
    const auto add = [&](float total, float value) {
        return code == OpCode::MaxPool2D ? std::max(total, value)
                                         : total + (code == OpCode::L2Pool2D ? value * value : value);
    };
    const auto finish = [&](float total, float count) {
        const float value = code == OpCode::MaxPool2D ? total : total / count;
        return std::clamp(code == OpCode::L2Pool2D ? std::sqrt(value) : value, range.lowest, range.highest);
    };
    const float start = code == OpCode::MaxPool2D ? std::numeric_limits<float>::lowest() : 0;
    return bytesOf(foldWindows(op, op.floats(0), start, add, finish));
}

} // namespace

Blob runPool(const Operands& op)
{
    using Int = std::int64_t;
    const Tensor& output = op.output();
    if (output.type == DataType::Float32) {
        return poolFloats(op);
    }
    if (!isInteger(output.type) || bitsOf(output.type) > 16 || op.code() == OpCode::L2Pool2D) {
        refuseTypes(op);
    }
    // The stored values are pooled, and never rescaled.
    const ValueRange range = activationRange(op.options().activation, output);
    if (op.code() == OpCode::MaxPool2D) {
        const auto larger = [](Int a, Int b) { return std::max(a, b); };
        const auto finish = [&](Int most, Int) { return range.clamp(most); };
        return bytesOf(foldWindows(op, op.integers(0), range.lowest, larger, finish), output.type);
    }
    const auto average = [&](Int sum, Int count) {
        return range.clamp((sum + (sum > 0 ? count : -count) / 2) / count);
    };
    return bytesOf(foldWindows(op, op.integers(0), Int{0}, std::plus<>(), average), output.type);
}

} // namespace weir::reference
