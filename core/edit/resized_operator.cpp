#include "edit/resized_operator.h"

#include "edit/wiring.h"
#include "model/open_shapes.h"
#include "model/shape_rules.h"
#include "model/slice.h"
#include "model/validate.h"

#include <algorithm>
#include <utility>

namespace weir::edit {
namespace {

using shape_rules::axisSize;
using shape_rules::Shapes;

template <typename T>
T required(Result<T> result)
{
    if (!result) {
        refuse("{}", result.error().message);
    }
    return std::move(*result);
}

std::int64_t elementsBetween(const Shape& shape, std::size_t first, std::size_t end)
{
    return elementsOf(Shape(shape.begin() + first, shape.begin() + end));
}

/// The axes of `output` that could hold all of one axis of `input`. There are several only if its size is 1.
std::vector<std::size_t> axesHolding(const Shape& input, std::size_t axis, const Shape& output)
{
    std::vector<std::size_t> axes;
    for (std::size_t other = 0; other < output.size(); ++other) {
        if (elementsBetween(input, 0, axis) % elementsBetween(output, 0, other) == 0 &&
            elementsBetween(input, axis + 1, input.size()) % elementsBetween(output, other + 1, output.size()) == 0) {
            axes.push_back(other);
        }
    }
    return axes;
}

/// Whether a slice runs through a whole axis, in steps. The first row or the second half are fixed parts of it.
bool spansAxis(const SliceAxis& taken, int size)
{
    const int step = std::abs(taken.step);
    const int margin = taken.step > 0 ? taken.begin : size - 1 - taken.begin;
    return margin < step && margin + std::int64_t{taken.count} * step >= size;
}

class OperatorResizer {
public:
    OperatorResizer(Model& model, const Model& before, OperatorId id)
        : m_model(model), m_op(model.operators[id]), m_old(before, before.operators[id]), m_new(model, m_op)
    {
    }

    void run()
    {
        require(!m_new.hasOpaqueTensor(), "only the runtime knows the shapes or values of its operands");
        const Shapes shapes = newShapes();
        require(!shapes.empty(), "{}",
                m_op.code == OpCode::Custom ? "only its own kernel knows its shapes"
                                            : "its shapes cannot be worked out for another");
        for (std::size_t position = 0; position < shapes.size(); ++position) {
            setOutputShape(m_model.tensors[m_op.outputs[position]], shapes[position]);
        }
    }

private:
    Shapes newShapes()
    {
        switch (m_op.code) {
        case OpCode::Reshape: return {followReshape()};
        case OpCode::AddN:
        case OpCode::ExpandDims:
        case OpCode::Squeeze: return required(deriveOpenShapes(m_new));
        case OpCode::ResizeBilinear:
        case OpCode::ResizeNearestNeighbor: followResize(); break;
        case OpCode::TransposeConv: followTransposedConvolution(); break;
        case OpCode::AveragePool2D:
        case OpCode::L2Pool2D:
        case OpCode::MaxPool2D: followGlobalPool(); break;
        case OpCode::Slice:
        case OpCode::StridedSlice: followSlice(); break;
        case OpCode::FullyConnected: requireSameRows(); break;
        case OpCode::ArgMax:
        case OpCode::ArgMin:
        case OpCode::Gather:
        case OpCode::GatherNd: requireSamePositions(); break;
        default: requireNoNewBroadcast(); break;
        }
        return required(inferShapes(m_new));
    }

    /// A file may state a result with other axes of size 1 than the rule gives.
    static void setOutputShape(Tensor& output, const Shape& shape)
    {
        require(std::ranges::count(shape, 0) == 0, "its output would be empty");
        if (shape.size() == output.shape.size()) {
            setShape(output, shape);
            const Result<> valid = checkTensor(output);
            require(valid.has_value(), "its output would not be valid: {}", valid ? "" : valid.error().message);
        } else {
            require(checkShape({.shape = shape}) && elementsOf(shape) == output.elements(),
                    "its output is {}, and would become {}", formatShape(output.shape), formatShape(shape));
        }
    }

    [[nodiscard]] std::vector<std::size_t> changedAxes() const
    {
        std::vector<std::size_t> axes;
        for (std::size_t axis = 0; axis < m_old.shape(0).size(); ++axis) {
            if (m_old.shape(0)[axis] != m_new.shape(0)[axis]) {
                axes.push_back(axis);
            }
        }
        return axes;
    }

    /// As a new constant, since operators may share the old one.
    void setParameters(int position, const std::vector<int>& values)
    {
        const std::vector<std::int64_t> wide(values.begin(), values.end());
        const Tensor& old = m_old.input(position);
        const DataType type = old.type == DataType::Int64 ? old.type : DataType::Int32;
        m_op.inputs[position] = m_model.tensors.add({.name = old.name + "_resized",
                                                     .shape = {static_cast<int>(values.size())},
                                                     .type = type,
                                                     .data = share(bytesOf(wide, type))});
    }

    Shape followReshape()
    {
        const Shape& input = m_old.shape(0);
        const Shape& output = m_old.output().shape;
        const Shape asked = m_old.has(1) && m_old.knows(1) ? m_old.parameters(1) : m_old.options().dimensions;
        require(m_old.input(0).elements() > 0, "its input is empty");
        Shape shape = output;
        for (const std::size_t axis : changedAxes()) {
            std::vector<std::size_t> holders = axesHolding(input, axis, output);
            if (holders.size() > 1) {
                // The size that is left open tells which, unless it is the batch.
                std::erase_if(holders, [&](std::size_t one) {
                    return one == 0 || one >= asked.size() || asked[one] != openSize;
                });
            }
            require(holders.size() == 1, "it turns {} into {}, which does not show what {} would become",
                    formatShape(input), formatShape(output), formatShape(m_new.shape(0)));
            int& size = shape[holders.front()];
            size = axisSize(std::int64_t{size / input[axis]} * m_new.shape(0)[axis]);
        }
        if (m_old.has(1)) {
            setParameters(1, shape);
        }
        if (!m_old.has(1) || !m_op.options.dimensions.empty()) {
            m_op.options.dimensions = shape;
        }
        return shape;
    }

    void followResize()
    {
        const Shape& input = m_old.shape(0);
        const Shape& output = m_old.output().shape;
        require(!changedAxes().empty(), "it takes its size from another tensor's");
        Shape size;
        for (const int axis : {1, 2}) {
            const std::int64_t scaled = std::int64_t{output[axis]} * m_new.shape(0)[axis];
            const bool isWholeFactor = output[axis] % input[axis] == 0 || input[axis] % output[axis] == 0;
            require(m_new.shape(0)[axis] == input[axis] || (isWholeFactor && scaled % input[axis] == 0),
                    "it resizes {}x{} to {}x{}, which is no whole factor of {}x{}", input[1], input[2], output[1],
                    output[2], m_new.shape(0)[1], m_new.shape(0)[2]);
            size.push_back(axisSize(scaled / input[axis]));
        }
        setParameters(1, size);
    }

    /// Each further position of the input adds one stride, whatever the padding.
    void followTransposedConvolution()
    {
        Shape shape = m_old.output().shape;
        for (const auto& [axis, stride] : {std::pair(1, m_op.options.strideHeight), {2, m_op.options.strideWidth}}) {
            shape[axis] = axisSize(shape[axis] + std::int64_t{stride} * (m_new.shape(2)[axis] - m_old.shape(2)[axis]));
        }
        require(m_old.shape(2) != m_new.shape(2), "it takes its size from another tensor's");
        shape[0] = m_new.shape(2)[0];
        setParameters(0, shape);
    }

    void followGlobalPool()
    {
        Options& options = m_op.options;
        const auto follow = [&](int axis, int& window, int& stride) {
            const int size = m_new.shape(0)[axis];
            if (window > 1 && window == m_old.shape(0)[axis] && m_old.output().shape[axis] == 1 && window != size) {
                window = size;
                stride = options.padding == PaddingMode::Same ? size : stride;
            }
        };
        follow(1, options.filterHeight, options.strideHeight);
        follow(2, options.filterWidth, options.strideWidth);
    }

    void followSlice()
    {
        const bool isStrided = m_op.code == OpCode::StridedSlice;
        require(m_old.knows(1) && m_old.knows(2) && (!isStrided || m_old.knows(3)), "its bounds are not constant");
        const Options& options = m_op.options;
        const ResolvedSlice old = required(resolveSlice(m_old));
        const bool namesAxesInOrder = options.ellipsisMask == 0 && options.newAxisMask == 0 && !options.endIsOffset;
        std::vector<int> ends = m_old.parameters(2);
        for (const std::size_t axis : changedAxes()) {
            if (namesAxesInOrder && axis < ends.size() && old.axes[axis].step > 0) {
                ends[axis] = m_new.shape(0)[axis] - (isStrided ? 0 : old.axes[axis].begin);
            }
        }
        if (ends != m_old.parameters(2)) {
            setParameters(2, ends);
        }
        const Result<ResolvedSlice> now = resolveSlice(m_new);
        for (const std::size_t axis : changedAxes()) {
            require(spansAxis(old.axes[axis], m_old.shape(0)[axis]) && now &&
                        spansAxis(now->axes[axis], m_new.shape(0)[axis]),
                    "it takes a fixed part of axis {} of {}", axis, formatShape(m_old.shape(0)));
        }
    }

    /// The runtime would take more values for more rows, and so for a batch.
    void requireSameRows() const
    {
        const int row = m_new.shape(1).back();
        require(m_old.shape(1) == m_new.shape(1) && !m_old.shape(0).empty() && m_old.shape(0).back() == row &&
                    m_new.shape(0).back() == row,
                "its weights take {} values, and its input would be {}", m_old.shape(1).back(),
                formatShape(m_new.shape(0)));
    }

    /// Positions along an axis mean other pixels at another size, which only the application can be told.
    void requireSamePositions() const
    {
        for (const std::size_t axis : changedAxes()) {
            bool isIndexed = false;
            if (m_op.code == OpCode::Gather) {
                isIndexed = std::cmp_equal(axis, Operands::resolveAxis(m_op.options.axis, m_old.shape(0).size()));
            } else if (m_op.code == OpCode::GatherNd) {
                isIndexed = std::cmp_less(axis, m_old.shape(1).back());
            } else {
                isIndexed =
                    !m_old.knows(1) || (reducedAxes(m_old)[axis] && !readersOf(m_model, m_op.outputs[0]).empty());
            }
            require(!isIndexed, "it works with positions along axis {} of {}", axis, formatShape(m_old.shape(0)));
        }
    }

    /// Two operands that matched must not pass because one has shrunk to a single row or column.
    void requireNoNewBroadcast() const
    {
        const bool isElementwise = m_op.inputs.size() == 2 && m_old.has(0) && m_old.has(1) &&
                                   m_op.outputs.size() == 1 &&
                                   broadcastShape(m_old.shape(0), m_old.shape(1)) == m_old.output().shape &&
                                   m_old.input(0).type == m_old.input(1).type && m_op.code != OpCode::BatchMatmul;
        const std::size_t shared = isElementwise ? std::min(m_old.shape(0).size(), m_old.shape(1).size()) : 0;
        for (std::size_t back = 1; back <= shared; ++back) {
            const auto sizeOf = [&](const Operands& op, int position) {
                return op.shape(position)[op.shape(position).size() - back];
            };
            require(sizeOf(m_old, 0) == 1 || sizeOf(m_old, 0) != sizeOf(m_old, 1) ||
                        sizeOf(m_new, 0) == sizeOf(m_new, 1),
                    "its inputs would be {} and {}", formatShape(m_new.shape(0)), formatShape(m_new.shape(1)));
        }
    }

    Model& m_model;
    Operator& m_op;
    Operands m_old;
    Operands m_new;
};

} // namespace

void resizeOperator(Model& model, const Model& before, OperatorId id)
{
    OperatorResizer(model, before, id).run();
}

} // namespace weir::edit
