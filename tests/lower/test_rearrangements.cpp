#include "lower/lowered.h"
#include "support/runner.h"

#include <fmt/core.h>

#include <numeric>

using namespace weir;

namespace {

/// Chains of operators that move data, on sizes with common factors, so that views meet in every awkward way.
class Tangle {
public:
    explicit Tangle(int seed) : m_net(seed % 4 == 0 ? DataType::Int16 : DataType::Int8, seed)
    {
        m_tensors = {m_net.input({between(1, 2), between(1, 4), 2 * between(1, 3), between(1, 6)})};
        for (int count = between(3, 10); count > 0; --count) {
            const TensorId x = between(0, 3) > 0 ? m_tensors.back() : any();
            m_tensors.push_back(m_net[x].elements() > 1500 ? slice(x) : grow(x));
        }
    }

    Model finish()
    {
        const TensorId other = any();
        return m_net.finish(other == m_tensors.back() ? std::vector{other} : std::vector{m_tensors.back(), other});
    }

private:
    int between(int lowest, int highest) { return static_cast<int>(m_net.draw(lowest, highest)); }
    TensorId any() { return m_tensors[between(0, static_cast<int>(m_tensors.size()) - 1)]; }
    int rankOf(TensorId x) { return static_cast<int>(m_net[x].shape.size()); }
    int axisOf(TensorId x) { return between(0, rankOf(x) - 1); }

    TensorId reshape(TensorId x, int rank)
    {
        Shape shape(rank, 1);
        std::int64_t rest = m_net[x].elements();
        for (int factor = 2; rest > 1; ++factor) {
            for (; rest % factor == 0; rest /= factor) {
                shape[between(0, rank - 1)] *= factor;
            }
        }
        return m_net.reshape(x, shape);
    }

    TensorId transpose(TensorId x)
    {
        std::vector<int> order(rankOf(x));
        std::iota(order.begin(), order.end(), 0);
        for (int& axis : order) {
            std::swap(axis, order[axisOf(x)]);
        }
        return m_net.transpose(x, order);
    }

    TensorId slice(TensorId x)
    {
        const int axis = axisOf(x);
        const int size = m_net[x].shape[axis];
        std::vector<int> begins(rankOf(x), 0);
        std::vector<int> steps(rankOf(x), 1);
        begins[axis] = between(0, size - 1);
        steps[axis] = between(0, 4) == 0 ? -between(1, 2) : between(1, 2);
        return m_net.apply(OpCode::StridedSlice,
                           {x, m_net.integers(begins), m_net.integers(begins), m_net.integers(steps)},
                           {.endMask = 255});
    }

    TensorId pad(TensorId x, OpCode code)
    {
        std::vector<int> amounts(2 * rankOf(x));
        for (int times = 0; times < 2; ++times) {
            amounts[2 * axisOf(x) + between(0, 1)] = 1;
        }
        return m_net.apply(code, {x, m_net.integers(amounts, Shape{rankOf(x), 2})}, {.symmetricMirror = true});
    }

    /// Another tensor of the same shape, in some other layout.
    TensorId partnerOf(TensorId x)
    {
        const Shape shape = m_net[x].shape;
        const TensorId source = between(0, 1) == 0 ? x : m_net.apply(OpCode::Abs, {x});
        return between(0, 2) == 0 ? source : m_net.reshape(transpose(reshape(source, 3)), shape);
    }

    TensorId grow(TensorId x)
    {
        const int axis = axisOf(x);
        std::vector<int> repeats(rankOf(x), 1);
        repeats[axis] = between(2, 12);
        const int last = m_net[x].shape[axis] - 1;
        switch (between(0, 15)) {
        case 0:
        case 1: return reshape(x, between(1, 5));
        case 2:
        case 3: return transpose(x);
        case 4: return slice(x);
        case 5: return pad(x, OpCode::Pad);
        case 6: return pad(x, OpCode::MirrorPad);
        case 7: return m_net.concat({partnerOf(x), x}, axis);
        case 8: return m_net.add(x, partnerOf(x));
        case 9: return m_net.apply(OpCode::Sub, {m_net.mean(x, {axis, axisOf(x)}), x});
        case 10: return m_net.apply(OpCode::Tile, {x, m_net.integers(repeats)});
        case 11:
            return m_net.apply(OpCode::Gather,
                               {x, m_net.integers({between(0, last), between(0, last), between(0, last)})},
                               {.axis = axis});
        case 12: return m_net.apply(OpCode::Tanh, {x});
        case 13: return m_net.dense(x, between(1, 6), FusedActivation::None, false);
        case 14: return m_net.depthwise(rankOf(x) == 4 ? x : reshape(x, 4), {.kernel = 2});
        default: return m_net.conv(rankOf(x) == 4 ? x : reshape(x, 4), 2 * between(1, 3), {.kernel = between(1, 3)});
        }
    }

    ModelBuilder m_net;
    std::vector<TensorId> m_tensors;
};

} // namespace

class TestRearrangements : public QObject {
    Q_OBJECT

private slots:
    /// WEIR_NETWORKS says how many to try.
    void anyChainIsExact()
    {
        const int count =
            qEnvironmentVariableIsSet("WEIR_NETWORKS") ? qEnvironmentVariableIntValue("WEIR_NETWORKS") : 1500;
        for (int seed = 1; seed <= count; ++seed) {
            std::string fault;
            try {
                const test::Lowered lowered(Tangle(seed).finish());
                fault = lowered.cpuOperators() > 0 ? "an operator stays on the CPU" : lowered.fault();
            } catch (const std::logic_error& error) {
                fault = error.what();
            }
            WEIR_VERIFY_EMPTY(fault.empty() ? fault : fmt::format("seed {}: {}", seed, fault));
        }
    }

    void wideAndRankZeroDataAreMoved()
    {
        for (const DataType type : {DataType::Bool, DataType::Int32, DataType::Int64}) {
            ModelBuilder net;
            const TensorId one = net.input({}, type);
            const TensorId grid = net.apply(OpCode::BroadcastTo, {one, net.integers({20, 3})});
            const TensorId joined = net.concat({net.transpose(net.input({3, 20}, type), {1, 0}), grid}, 1);
            const test::Lowered lowered(net.finish({net.pad(joined, {1, 0, 0, 2}), net.reshape(one, {1}), one}));
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE(lowered.cpuOperators(), 0);
        }
    }
};

WEIR_TEST(TestRearrangements)
#include "test_rearrangements.moc"
