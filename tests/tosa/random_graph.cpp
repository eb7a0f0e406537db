#include "random_graph.h"

#include "support/tosa_builder.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace weir::test {
namespace {

using enum DataType;
using tosa::Op;

/// Each step makes a tensor of 8 or 16 bits from one, or throws std::invalid_argument and is drawn again.
class GraphGrower : public TosaBuilder {
public:
    explicit GraphGrower(std::uint64_t seed) : TosaBuilder(seed)
    {
        Shape shape = {dice.chance(90) ? 1 : 2, dice.between(1, 14), dice.between(1, 14),
                       dice.among({1, 3, 8, 16, 19, 32})};
        if (dice.chance(30)) {
            shape.resize(dice.between(1, 6));
            const int longest = shape.size() > 3 ? 5 : 20;
            std::ranges::generate(shape, [&] { return dice.between(1, longest); });
        }
        m_made.push_back(input(shape, dice.chance(80) ? Int8 : Int16));
    }

    void grow()
    {
        using Step = TensorId (GraphGrower::*)(TensorId);
        using G = GraphGrower;
        const Step step = dice.among({&G::convolve, &G::convolve, &G::convolve, &G::spread,  &G::pool,    &G::combine,
                                      &G::combine,  &G::combine,  &G::map,      &G::map,     &G::choose,  &G::mixBits,
                                      &G::reduce,   &G::multiply, &G::resize,   &G::permute, &G::permute, &G::permute,
                                      &G::regroup,  &G::cut,      &G::extend,   &G::join,    &G::lookUp});
        const TensorId result = (this->*step)(dice.chance(70) ? m_made.back() : dice.among(m_made));
        demand(tensor(result).elements() <= 12'000);
        m_made.push_back(result);
    }

    TosaGraph finish()
    {
        std::set<TensorId> read;
        for (const tosa::Node& node : graph.nodes) {
            read.insert(node.inputs.begin(), node.inputs.end());
        }
        std::vector<TensorId>& outputs = graph.model.outputs;
        std::ranges::copy_if(m_made, std::back_inserter(outputs), [&](TensorId id) { return !read.contains(id); });
        if (outputs.empty() || dice.chance(20)) {
            outputs.push_back(dice.chance(70) ? dice.among(m_made) : dice.among(graph.nodes).output());
        }
        std::erase_if(outputs, [&](TensorId id) { return tensor(id).type == tosa::int48; });
        if (dice.chance(5)) {
            input({3, 5});
        }
        shuffle(graph.nodes);
        shuffle(graph.model.inputs);
        return graph;
    }

private:
    static void demand(bool holds)
    {
        if (!holds) {
            throw std::invalid_argument("the step does not suit");
        }
    }

    template <typename T>
    void shuffle(std::vector<T>& items)
    {
        for (int i = 1; i < std::ssize(items); ++i) {
            std::swap(items[i], items[dice.between(0, i)]);
        }
    }

    int anyAxisOf(TensorId id) { return dice.between(0, static_cast<int>(tensor(id).shape.size()) - 1); }
    DataType nextType(TensorId id) { return dice.chance(90) ? tensor(id).type : dice.among({Int8, Int16}); }

    TensorId clamped(TensorId id)
    {
        const int top = static_cast<int>(rangeOf(tensor(id).type).highest);
        return add(Op::Clamp, {id}, {.minimum = dice.between(-top - 1, 0), .maximum = dice.among({top, top / 2})});
    }

    TensorId finished(TensorId wide, DataType type, bool perChannel = false)
    {
        const TensorId result = narrowed(wide, type, perChannel);
        return dice.chance(30) ? clamped(result) : result;
    }

    /// Often one that another step has made.
    TensorId widened(TensorId id)
    {
        if (!m_widened.contains(id) || dice.chance(40)) {
            const double scale = dice.among({1.0, 0.5, dice.between(20, 99) / 100.0});
            const double headroom = dice.among({1, 64, tensor(id).type == Int8 ? 1 << 20 : 1 << 12});
            m_widened[id] = dice.chance(10) ? add(Op::Cast, {id}, {}, Int32) : rescaled(id, Int32, scale * headroom);
        }
        return m_widened[id];
    }

    /// With the last axes as they are.
    TensorId ofRank(TensorId id, std::size_t rank)
    {
        Shape shape = tensor(id).shape;
        for (; shape.size() > rank; shape.erase(shape.begin())) {
            shape[1] *= shape[0];
        }
        shape.insert(shape.begin(), rank - shape.size(), 1);
        demand(shape[0] <= 6);
        return shape == tensor(id).shape ? id : reshaped(id, shape);
    }

    /// An earlier tensor, an input or a constant.
    TensorId anyOf(const Shape& shape, DataType type)
    {
        std::vector<TensorId> alike;
        std::ranges::copy_if(m_made, std::back_inserter(alike),
                             [&](TensorId id) { return tensor(id).shape == shape && tensor(id).type == type; });
        if (!alike.empty() && dice.chance(75)) {
            return dice.among(alike);
        }
        const int top = static_cast<int>(rangeOf(type).highest);
        return dice.chance(50) ? input(shape, type) : randomConstant(shape, type, -top, top);
    }

    TensorId partnerOf(TensorId id)
    {
        Shape shape = tensor(id).shape;
        const int share = dice.among({0, 0, 40, 100});
        for (int& size : shape) {
            size = dice.chance(share) ? 1 : (size == 1 && dice.chance(share / 4) ? 3 : size);
        }
        return anyOf(shape, tensor(id).type);
    }

    /// The padding after each axis is what makes the last window end there.
    tosa::Attributes anyWindow(const Shape& shape, bool mayDilate)
    {
        tosa::Attributes window;
        const int usual = dice.among({1, 2, 3, 3, 5});
        for (const int size : {shape[1], shape[2]}) {
            const int taps = dice.chance(80) ? usual : dice.between(1, 9);
            const int stride = dice.among({1, 1, 1, 1, 2, 2, 3, 4});
            const int dilation = mayDilate && dice.chance(15) ? dice.between(2, 3) : 1;
            const int reach = (taps - 1) * dilation;
            const int before = dice.among({0, reach / 2, reach / 2, dice.between(0, reach)});
            int after = std::max(dice.among({0, before}), reach + 1 - size - before);
            after += (stride - (size + before + after - reach - 1) % stride) % stride;
            window.kernel.push_back(taps);
            window.stride.push_back(stride);
            window.dilation.push_back(dilation);
            window.pad.insert(window.pad.end(), {before, after});
        }
        return window;
    }

    TensorId convolve(TensorId id)
    {
        id = ofRank(id, 4);
        const Shape shape = tensor(id).shape;
        const tosa::Attributes window = anyWindow(shape, true);
        const std::vector<int>& taps = window.kernel;
        demand(shape[3] <= 200);
        const TensorId wide =
            dice.chance(35)
                ? sums(Op::DepthwiseConv2D, id, {taps[0], taps[1], shape[3], dice.among({1, 1, 1, 2})}, window)
                : sums(Op::Conv2D, id, {dice.among({1, 5, 8, 16, 24}), taps[0], taps[1], shape[3]}, window);
        const DataType type = nextType(id);
        return finished(wide, type, dice.chance(70));
    }

    TensorId spread(TensorId id)
    {
        id = ofRank(id, 4);
        const Shape weights = {dice.among({3, 8}), dice.between(1, 4), dice.between(1, 4), tensor(id).shape[3]};
        const int stride = dice.among({1, 2, 2, 3});
        const tosa::Attributes window{
            .stride = {stride, dice.among({stride, stride, 1, 2})},
            .pad = {dice.between(-2, 1), dice.between(-2, 1), dice.between(-1, 1), dice.between(-1, 1)}};
        const TensorId wide = sums(Op::TransposeConv2D, id, weights, window);
        return finished(wide, tensor(id).type, dice.chance(70));
    }

    TensorId pool(TensorId id)
    {
        id = ofRank(id, 4);
        const Shape shape = tensor(id).shape;
        const tosa::Attributes window =
            dice.chance(20) ? tosa::Attributes{.kernel = {shape[1], shape[2]}, .stride = {1, 1}, .pad = {0, 0, 0, 0}}
                            : anyWindow(shape, false);
        if (dice.chance(50)) {
            return add(Op::MaxPool2D, {id}, window);
        }
        const bool movesZero = tensor(id).type == Int8 && dice.chance(30);
        return add(Op::AvgPool2D, {id, zeroOf(id), movesZero ? randomConstant({1}, Int8, -20, 20) : zeroOf(id)},
                   window);
    }

    TensorId combine(TensorId id)
    {
        std::vector<TensorId> pair = {id, partnerOf(id)};
        shuffle(pair);
        const DataType type = nextType(id);
        if (dice.chance(30)) {
            const bool isDirect = dice.chance(30);
            for (TensorId& operand : pair) {
                operand = isDirect ? operand : rescaled(operand, Int32, 1);
            }
            const int shift = !isDirect && dice.chance(15) ? dice.between(1, 8) : 0;
            return finished(add(Op::Mul, {pair[0], pair[1], constant({1}, Int8, {shift})}, {}, Int32), type);
        }
        const Op op = dice.among({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Maximum, Op::Minimum});
        TensorId wide = add(op, {widened(pair[0]), widened(pair[1])});
        wide = dice.chance(10) ? add(Op::Add, {wide, widened(id)}) : wide;
        return finished(wide, type, dice.chance(5));
    }

    TensorId map(TensorId id)
    {
        const DataType type = tensor(id).type;
        switch (dice.between(0, 6)) {
        case 0: return clamped(id);
        case 1: {
            const DataType wanted = dice.among({Int8, Int8, Int16});
            return finished(id, wanted, dice.chance(30));
        }
        case 2: return add(Op::Negate, {id, zeroOf(id), zeroOf(id)});
        case 3: return finished(add(Op::Abs, {widened(id)}), type);
        case 4: return add(Op::Cast, {id}, {}, type == Int8 ? Int16 : Int8);
        default: break;
        }
        return type == Int8
                   ? add(Op::Table, {id, randomConstant({256}, Int8, -128, 127)})
                   : finished(add(Op::Table, {id, randomConstant({513}, Int16, -16000, 16000)}, {}, Int32), type);
    }

    TensorId choose(TensorId id)
    {
        const TensorId other = partnerOf(id);
        const Op comparison = dice.among({Op::Greater, Op::GreaterEqual, Op::Equal});
        TensorId flags = add(comparison, {widened(id), widened(other)}, {}, Bool);
        if (dice.chance(40)) {
            const Op logic = dice.among({Op::LogicalAnd, Op::LogicalOr, Op::LogicalXor});
            flags = add(logic, {add(Op::LogicalNot, {flags}), add(Op::Cast, {id}, {}, Bool)});
        }
        return add(Op::Select, {flags, id, other}, {}, tensor(id).type);
    }

    TensorId mixBits(TensorId id)
    {
        const Tensor source = tensor(id);
        if (dice.chance(50)) {
            const Op op = dice.among({Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor});
            return add(op, {dice.chance(20) ? add(Op::BitwiseNot, {id}) : id, partnerOf(id)});
        }
        const Op op = dice.among({Op::ArithmeticRightShift, Op::LogicalLeftShift, Op::LogicalRightShift});
        const TensorId counts =
            randomConstant(dice.chance(50) ? source.shape : Shape(source.shape.size(), 1), source.type, 0, 4);
        return add(op, {id, counts}, {.rounds = op == Op::ArithmeticRightShift && dice.chance(50)});
    }

    TensorId reduce(TensorId id)
    {
        const tosa::Attributes along{.axis = anyAxisOf(id)};
        const DataType type = tensor(id).type;
        if (dice.chance(15) && tensor(id).shape.size() > 1) {
            return add(Op::Cast, {add(Op::ArgMax, {id}, along, Int32)}, {}, type);
        }
        if (dice.chance(40)) {
            return add(dice.among({Op::ReduceMax, Op::ReduceMin}), {id}, along);
        }
        TensorId sum = add(Op::ReduceSum, {rescaled(id, Int32, dice.among({1.0, 1.0, 37.3}))}, along);
        sum = dice.chance(30) ? add(Op::ReduceSum, {sum}, {.axis = anyAxisOf(id)}) : sum;
        return finished(sum, type);
    }

    TensorId multiply(TensorId id)
    {
        id = ofRank(id, 3);
        const Tensor left = tensor(id);
        demand(left.type == Int8 && left.shape[1] <= 64);
        const TensorId right = dice.chance(30) ? transposed(id, {0, 2, 1})
                                               : anyOf({left.shape[0], left.shape[2], dice.between(1, 20)}, Int8);
        return finished(add(Op::MatMul, {id, right, zeroOf(id), zeroOf(right)}, {}, Int32), Int8);
    }

    TensorId resize(TensorId id)
    {
        id = ofRank(id, 4);
        const int factor = dice.among({2, 2, 3, 4});
        const bool isCentred = dice.chance(50);
        const int n = isCentred ? 2 * factor : factor;
        const int d = isCentred ? 2 : 1;
        const int offset = isCentred ? 1 - factor : 0;
        const int border = dice.chance(70) || isCentred ? factor - 1 : 0;
        const std::vector operands = {id, list({n, d, n, d}), list({offset, offset}), list({border, border})};
        const DataType type = tensor(id).type;
        return dice.chance(50)
                   ? add(Op::Resize, operands)
                   : finished(add(Op::Resize, operands, {.isBilinear = true}, type == Int8 ? Int32 : tosa::int48),
                              type);
    }

    TensorId permute(TensorId id)
    {
        std::vector<int> perms(tensor(id).shape.size());
        std::iota(perms.begin(), perms.end(), 0);
        shuffle(perms);
        if (perms.size() == 4 && dice.chance(60)) {
            perms = dice.chance(50) ? std::vector{0, 3, 1, 2} : std::vector{0, 2, 3, 1};
        }
        return dice.chance(10) ? finished(transposed(widened(id), perms), tensor(id).type) : transposed(id, perms);
    }

    TensorId regroup(TensorId id)
    {
        Shape shape = tensor(id).shape;
        const int axis = anyAxisOf(id);
        if (axis > 0 && dice.chance(50)) {
            shape[axis - 1] *= shape[axis];
            shape.erase(shape.begin() + axis);
        } else {
            const int factor = std::gcd(shape[axis], dice.among({2, 4, 6}));
            shape[axis] /= factor;
            shape.insert(shape.begin() + axis, factor);
        }
        demand(shape.size() <= 6);
        return reshaped(id, shape);
    }

    TensorId cut(TensorId id)
    {
        if (dice.chance(30)) {
            return add(Op::Reverse, {id}, {.axis = anyAxisOf(id)});
        }
        Shape sizes = tensor(id).shape;
        std::vector<int> starts;
        for (int& size : sizes) {
            const int dropped = dice.chance(40) ? dice.between(0, size / 2) : 0;
            starts.push_back(dice.between(0, dropped));
            size -= dropped;
        }
        return add(Op::Slice, {id, list(starts), list(sizes)});
    }

    TensorId extend(TensorId id)
    {
        const bool tiles = dice.chance(30);
        std::vector<int> counts(tensor(id).shape.size() * (tiles ? 1 : 2));
        std::ranges::generate(counts, [&] { return (dice.chance(30) ? dice.between(1, 2) : 0) + (tiles ? 1 : 0); });
        demand(tensor(id).elements() <= 4000);
        return tiles ? add(Op::Tile, {id, list(counts)})
                     : add(Op::Pad, {id, list(counts),
                                     dice.chance(70) ? zeroOf(id) : randomConstant({1}, tensor(id).type, -128, 127)});
    }

    TensorId join(TensorId id)
    {
        const int axis = anyAxisOf(id);
        std::vector<TensorId> parts = {id};
        for (int count = dice.between(1, 2); count > 0; --count) {
            Shape shape = tensor(id).shape;
            shape[axis] = dice.chance(60) ? shape[axis] : dice.between(1, 5);
            parts.push_back(anyOf(shape, tensor(id).type));
        }
        shuffle(parts);
        return add(Op::Concat, parts, {.axis = axis});
    }

    TensorId lookUp(TensorId id)
    {
        id = ofRank(id, 3);
        const Shape shape = tensor(id).shape;
        const Shape picks = {shape[0], dice.between(1, 6)};
        demand(shape[1] <= 64);
        if (dice.chance(60)) {
            return add(Op::Gather, {id, randomConstant(picks, Int32, 0, shape[1] - 1)});
        }
        const TensorId bytes = add(Op::Clamp, {input(picks)}, {.minimum = 0, .maximum = shape[1] - 1});
        return add(Op::Gather, {id, add(Op::Cast, {bytes}, {}, Int32)});
    }

    std::vector<TensorId> m_made;
    std::map<TensorId, TensorId> m_widened;
};

} // namespace

TosaGraph randomTosaGraph(std::uint64_t seed, int mostSteps)
{
    GraphGrower grower(seed);
    for (int left = std::min(grower.dice.between(1, 14), mostSteps); left > 0;) {
        GraphGrower grown = grower;
        try {
            grown.grow();
            grower = std::move(grown);
            --left;
        } catch (const std::invalid_argument&) {
            grower.dice = grown.dice;
        }
    }
    return grower.finish();
}

} // namespace weir::test
