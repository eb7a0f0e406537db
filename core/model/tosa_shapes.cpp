#include "base/require.h"
#include "model/limits.h"
#include "model/tosa_check.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::tosa {
namespace {

class ShapeRules {
public:
    ShapeRules(const Model& model, const Node& node) : m_model(model), m_node(node), m_attributes(node.attributes) {}

    [[nodiscard]] Shape result() const
    {
        using enum Op;
        switch (m_node.op) {
        case Conv2D:
        case Conv3D:
        case DepthwiseConv2D:
        case TransposeConv2D: return ofConvolution();
        case AvgPool2D:
        case MaxPool2D: return ofPool();
        case MatMul: return ofProduct();
        case ArgMax:
        case ReduceAll:
        case ReduceAny:
        case ReduceMax:
        case ReduceMin:
        case ReduceProduct:
        case ReduceSum:
        case Reverse: return alongAxis();
        case Concat: return ofConcatenation();
        case Pad:
        case Slice:
        case Tile: return ofResizedAxes();
        case Reshape: return ofReshape();
        case Transpose: return ofTranspose();
        case Gather:
        case Scatter: return ofIndexing();
        case Resize: return ofResize();
        default: return ofBroadcast();
        }
    }

private:
    [[nodiscard]] const Shape& shape(int position) const { return m_model.tensors[m_node.inputs[position]].shape; }

    [[nodiscard]] const Shape& shape(int position, std::size_t rank) const
    {
        require(shape(position).size() == rank, "input {} is {}, but must have {} axes", position,
                formatShape(shape(position)), rank);
        return shape(position);
    }

    /// The values of an operand that TOSA calls a shape.
    [[nodiscard]] std::vector<std::int64_t> list(int position, std::size_t count) const
    {
        const Tensor& tensor = m_model.tensors[m_node.inputs[position]];
        require(tensor.isConstant() && tensor.type == DataType::Int64 && std::cmp_equal(tensor.elements(), count),
                "input {} must be a constant shape of {} values", position, count);
        std::vector<std::int64_t> values = integersOf(tensor);
        for (const std::int64_t value : values) {
            require(value >= -limits::tensorElements && value <= limits::tensorElements,
                    "input {} holds {}, which is beyond Weir's limit", position, value);
        }
        return values;
    }

    static int sizeFrom(std::int64_t size)
    {
        require(size >= 1 && size <= limits::tensorElements, "its inputs give its output a size of {}", size);
        return static_cast<int>(size);
    }

    static void requireList(const char* name, const std::vector<int>& values, std::size_t count, int least)
    {
        const auto isSound = [least](int value) { return value >= least && value <= limits::windowSize; };
        require(values.size() == count && std::ranges::all_of(values, isSound),
                "its {} must be {} numbers from {} to {}", name, count, least, limits::windowSize);
    }

    [[nodiscard]] int axis() const
    {
        require(m_attributes.axis >= 0 && m_attributes.axis < std::ssize(shape(0)),
                "its axis is {}, but its input is {}", m_attributes.axis, formatShape(shape(0)));
        return m_attributes.axis;
    }

    [[nodiscard]] int windowsAlong(int axis, int taps, int dilation) const
    {
        const std::int64_t span = std::int64_t{shape(0)[axis + 1]} + m_attributes.pad[2 * axis] +
                                  m_attributes.pad[2 * axis + 1] - std::int64_t{taps - 1} * dilation - 1;
        require(span >= 0 && span % m_attributes.stride[axis] == 0,
                "along axis {}, its last window does not end where its padded input does", axis + 1);
        return sizeFrom(span / m_attributes.stride[axis] + 1);
    }

    [[nodiscard]] int spreadAlong(int axis, int taps) const
    {
        const int before = m_attributes.pad[2 * axis];
        const int after = m_attributes.pad[2 * axis + 1];
        require(std::min(before, after) > -taps, "its out_pad crops a whole kernel or more");
        return sizeFrom(std::int64_t{shape(0)[axis + 1] - 1} * m_attributes.stride[axis] + taps + before + after);
    }

    [[nodiscard]] Shape ofConvolution() const
    {
        const int axes = m_node.op == Op::Conv3D ? 3 : 2;
        const bool isDepthwise = m_node.op == Op::DepthwiseConv2D;
        const bool isTransposed = m_node.op == Op::TransposeConv2D;
        Shape result = shape(0, axes + 2);
        const Shape& weights = shape(1, axes + 2);
        requireList("stride", m_attributes.stride, axes, 1);
        requireList("padding", m_attributes.pad, 2 * axes, isTransposed ? -limits::windowSize : 0);
        if (!isTransposed) {
            requireList("dilation", m_attributes.dilation, axes, 1);
        }
        require((isDepthwise ? weights[2] : weights.back()) == result.back(),
                "its weights, {}, do not suit {} channels", formatShape(weights), result.back());
        for (int axis = 0; axis < axes; ++axis) {
            const int taps = weights[isDepthwise ? axis : axis + 1];
            require(taps <= limits::windowSize, "its kernel has {} taps, and Weir's limit is {}", taps,
                    limits::windowSize);
            result[axis + 1] =
                isTransposed ? spreadAlong(axis, taps) : windowsAlong(axis, taps, m_attributes.dilation[axis]);
        }
        result.back() = isDepthwise ? weights[2] * weights[3] : weights[0];
        const int biases = shape(2, 1).front();
        require(biases == 1 || biases == result.back(), "it has {} biases for {} channels", biases, result.back());
        return result;
    }

    [[nodiscard]] Shape ofPool() const
    {
        Shape result = shape(0, 4);
        requireList("kernel", m_attributes.kernel, 2, 1);
        requireList("stride", m_attributes.stride, 2, 1);
        requireList("padding", m_attributes.pad, 4, 0);
        for (const int axis : {0, 1}) {
            require(std::max(m_attributes.pad[2 * axis], m_attributes.pad[2 * axis + 1]) < m_attributes.kernel[axis],
                    "its padding must be smaller than its kernel");
            result[axis + 1] = windowsAlong(axis, m_attributes.kernel[axis], 1);
        }
        return result;
    }

    [[nodiscard]] Shape ofProduct() const
    {
        const Shape& left = shape(0, 3);
        const Shape& right = shape(1, 3);
        require(left[0] == right[0] && left[2] == right[1], "{} cannot be multiplied by {}", formatShape(left),
                formatShape(right));
        return {left[0], left[1], right[2]};
    }

    [[nodiscard]] Shape alongAxis() const
    {
        Shape result = shape(0);
        const int along = axis();
        if (m_node.op == Op::ArgMax) {
            result.erase(result.begin() + along);
        } else if (m_node.op != Op::Reverse) {
            result[along] = 1;
        }
        return result;
    }

    [[nodiscard]] Shape ofConcatenation() const
    {
        Shape result = shape(0);
        const int along = axis();
        std::int64_t total = 0;
        for (int position = 0; position < std::ssize(m_node.inputs); ++position) {
            result[along] = shape(position, result.size())[along];
            require(shape(position) == result, "{} cannot be joined to {} along axis {}", formatShape(shape(position)),
                    formatShape(shape(0)), along);
            total += result[along];
        }
        result[along] = sizeFrom(total);
        return result;
    }

    [[nodiscard]] Shape ofResizedAxes() const
    {
        Shape result = shape(0);
        const auto first = list(1, result.size() * (m_node.op == Op::Pad ? 2 : 1));
        const auto sizes = m_node.op == Op::Slice ? list(2, result.size()) : first;
        require(std::ranges::all_of(first, [](std::int64_t value) { return value >= 0; }),
                "input 1, [{}], has a negative value", fmt::join(first, ", "));
        for (std::size_t i = 0; i < result.size(); ++i) {
            if (m_node.op == Op::Slice) {
                require(first[i] + sizes[i] <= result[i], "along axis {}, it ends at {} of {}", i, first[i] + sizes[i],
                        result[i]);
                result[i] = sizeFrom(sizes[i]);
            } else {
                result[i] =
                    sizeFrom(m_node.op == Op::Pad ? first[2 * i] + result[i] + first[2 * i + 1] : first[i] * result[i]);
            }
        }
        return result;
    }

    [[nodiscard]] Shape ofReshape() const
    {
        const Tensor& output = m_model.tensors[m_node.output()];
        require(output.elements() == elementsOf(shape(0)), "it cannot turn {} into {}", formatShape(shape(0)),
                formatShape(output.shape));
        const auto sizes = list(1, output.shape.size());
        return {sizes.begin(), sizes.end()};
    }

    [[nodiscard]] Shape ofTranspose() const
    {
        const std::vector<int>& perms = m_attributes.perms;
        require(perms.size() == shape(0).size(), "its permutation has {} axes, and its input {}", perms.size(),
                shape(0).size());
        Shape result;
        for (const int axis : perms) {
            require(axis >= 0 && axis < std::ssize(perms) && std::ranges::count(perms, axis) == 1,
                    "[{}] is no permutation", fmt::join(perms, ", "));
            result.push_back(shape(0)[axis]);
        }
        return result;
    }

    [[nodiscard]] Shape ofIndexing() const
    {
        const Shape& values = shape(0, 3);
        const Shape& indices = shape(1, 2);
        require(indices[0] == values[0], "its indices, {}, do not suit {}", formatShape(indices), formatShape(values));
        const Shape rows = {values[0], indices[1], values[2]};
        require(m_node.op == Op::Gather || shape(2) == rows, "input 2 must be {}", formatShape(rows));
        return m_node.op == Op::Gather ? rows : values;
    }

    [[nodiscard]] Shape ofResize() const
    {
        constexpr int finestStep = 2048;
        constexpr int mostShrink = 16;
        Shape result = shape(0, 4);
        const auto scale = list(1, 4);
        const auto offsets = list(2, 2);
        const auto borders = list(3, 2);
        for (const int axis : {0, 1}) {
            const std::int64_t n = scale[2 * axis];
            const std::int64_t d = scale[2 * axis + 1];
            require(n > 0 && n <= finestStep && d > 0 && d < mostShrink * n, "its scale, {}/{}, is out of range", n, d);
            require(offsets[axis] >= -n && offsets[axis] < mostShrink * n && borders[axis] >= -mostShrink * n &&
                        borders[axis] < n,
                    "its offset, {}, or its border, {}, is out of range", offsets[axis], borders[axis]);
            const std::int64_t span = (result[axis + 1] - 1) * n - offsets[axis] + borders[axis];
            require(span >= 0 && span % d == 0, "along axis {}, its steps do not end at its border", axis + 1);
            result[axis + 1] = sizeFrom(span / d + 1);
        }
        return result;
    }

    [[nodiscard]] Shape ofBroadcast() const
    {
        Shape result = shape(0);
        for (int position = 1; position < std::ssize(m_node.data()); ++position) {
            const Shape& other = shape(position, result.size());
            for (std::size_t i = 0; i < result.size(); ++i) {
                require(result[i] == other[i] || std::min(result[i], other[i]) == 1, "{} and {} do not broadcast",
                        formatShape(shape(0)), formatShape(other));
                result[i] = std::max(result[i], other[i]);
            }
        }
        return result;
    }

    const Model& m_model;
    const Node& m_node;
    const Attributes& m_attributes;
};

/// Whether its operands are what another block, a variable or a transform says, which Weir only ever shows.
bool hasNoShapeRule(Op op)
{
    return op >= Op::Custom || op == Op::Fft2D || op == Op::Rfft2D;
}

} // namespace

Shape shapeOfResult(const Model& model, const Node& node)
{
    return ShapeRules(model, node).result();
}

Result<> checkNode(const Model& model, const Node& node)
{
    return attempt([&] {
        const std::optional<int> inputs = inputCountOf(node.op);
        require(!inputs || *inputs == std::ssize(node.inputs), "it has {} inputs, where it takes {}",
                node.inputs.size(), inputs.value_or(0));
        if (hasNoShapeRule(node.op)) {
            return;
        }
        require(!node.inputs.empty(), "it has no inputs");
        require(node.outputs.size() == 1, "it has {} outputs, where it makes 1", node.outputs.size());
        for (const TensorId id : node.data()) {
            require(model.tensors[id].elements() > 0, "one of its inputs has no elements");
        }
        const Tensor& output = model.tensors[node.output()];
        const Shape shape = shapeOfResult(model, node);
        require(output.shape == shape, "its output is {}, but its inputs give {}", formatShape(output.shape),
                formatShape(shape));
        require(isIntegerOp(node.op) || !isInteger(output.type), "it takes only floats, but its output is {}",
                typeNameOf(output.type));
        if (isIntegerNode(model, node)) {
            requireTypes(model, node);
        }
    });
}

} // namespace weir::tosa
