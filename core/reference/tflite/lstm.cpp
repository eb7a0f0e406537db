#include "model/shapes.h"
#include "reference/curves.h"
#include "reference/tflite/kernels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

// This is TFLite Micro's LSTM. TensorFlow Lite's has a tanh and a sigmoid of its own, and differs by a step or so.

namespace weir::reference {
namespace {

constexpr ValueRange int16Range{-32768, 32767};

/// One of a gate's two matrix products, with 12 fraction bits.
class GateProduct {
public:
    GateProduct(const Operands& op, int weightsPosition, const Tensor& source, Integers biases)
        : m_weights(op.integers(weightsPosition)), m_biases(std::move(biases)), m_zero(source.zeroPoint()),
          m_multiplier(quantiseMultiplier(double{source.scale() * op.input(weightsPosition).scale()} * 4096))
    {
    }

    [[nodiscard]] std::int64_t at(int cell, std::span<const std::int64_t> values) const
    {
        std::int64_t sum = m_biases[cell];
        for (std::size_t i = 0; i < values.size(); ++i) {
            sum += (values[i] - m_zero) * m_weights[cell * values.size() + i];
        }
        return int16Range.clamp(scaleDouble(sum, m_multiplier));
    }

private:
    Integers m_weights;
    Integers m_biases;
    int m_zero;
    Multiplier m_multiplier;
};

class LstmCell {
public:
    explicit LstmCell(const Operands& op) : m_hidden(op.input(lstm::hiddenState))
    {
        const double cellScale = op.input(lstm::cellState).scale();
        for (int gate = 0; gate < lstm::gates; ++gate) {
            const Integers biases = op.integers(lstm::firstBias + gate);
            m_forward.emplace_back(op, lstm::firstWeights + gate, op.input(0), biases);
            m_recurrent.emplace_back(op, lstm::firstRecurrentWeights + gate, m_hidden, Integers(biases.size()));
        }
        m_toCell = quantiseMultiplier(0x1p-30 / cellScale);
        m_toHidden = quantiseMultiplier(0x1p-30 / m_hidden.scale());
        m_toCurve = {3, -12 - static_cast<int>(std::lround(std::log2(cellScale)))};
        if (op.options().cellClip > 0) {
            const std::int64_t most = int16Range.clamp(roundToInteger(std::floor(op.options().cellClip / cellScale)));
            m_clip = {-most, most};
        }
    }

    void step(std::span<const std::int64_t> input, std::span<std::int64_t> hidden, std::span<std::int64_t> state) const
    {
        const Integers previous(hidden.begin(), hidden.end());
        const Multiplier toState = quantiseMultiplier(0x1p-15);
        for (int cell = 0; cell < std::ssize(state); ++cell) {
            const auto gate = [&](int index) {
                return 3 * int16Range.clamp(m_forward[index].at(cell, input) + m_recurrent[index].at(cell, previous));
            };
            const std::int64_t kept = int16Range.clamp(scaleDouble(sigmoidCurve(gate(1)) * state[cell], toState));
            const std::int64_t added =
                int16Range.clamp(scaleDouble(sigmoidCurve(gate(0)) * tanhCurve(gate(2)), m_toCell));
            state[cell] = m_clip.clamp(kept + added);
            const std::int64_t shown = tanhCurve(scaleNatural(state[cell], m_toCurve)) * sigmoidCurve(gate(3));
            hidden[cell] = rangeOf(m_hidden.type).clamp(m_hidden.zeroPoint() + scaleDouble(shown, m_toHidden));
        }
    }

private:
    const Tensor& m_hidden;
    std::vector<GateProduct> m_forward;
    std::vector<GateProduct> m_recurrent;
    Multiplier m_toCell;
    Multiplier m_toHidden;
    Multiplier m_toCurve;
    ValueRange m_clip = int16Range;
};

void requirePlainLstm(const Operands& op)
{
    const auto holds = [&](int position, DataType type) {
        return op.input(position).type == type && isQuantised(op.input(position));
    };
    for (int position = 0; position < lstm::inputs; ++position) {
        const bool isWeights = position >= lstm::firstWeights && position < lstm::firstRecurrentWeights + lstm::gates;
        const bool isBias = position >= lstm::firstBias && position < lstm::firstBias + lstm::gates;
        const bool isBytes = isWeights || position == 0 || position == lstm::hiddenState;
        require(op.has(position) == (isBytes || isBias || position == lstm::cellState) &&
                    !op.options().diagonalRecurrence,
                "Weir has no kernel for an LSTM with peepholes, projection, layer normalisation or no input gate");
        if ((isBytes && !holds(position, DataType::Int8)) || (isBias && op.input(position).type != DataType::Int32)) {
            refuseTypes(op);
        }
    }
    const Tensor& cell = op.input(lstm::cellState);
    if (!holds(lstm::cellState, DataType::Int16) || op.output().type != DataType::Int8 || cell.scale() < 0x1p-40) {
        refuseTypes(op);
    }
}

} // namespace

std::vector<Blob> runLstm(const Operands& op)
{
    requirePlainLstm(op);
    const LstmCell cell(op);
    const Shape& shape = op.shape(0);
    const std::size_t width = shape[2];
    const std::size_t cells = op.output().shape[2];
    checkSteps(static_cast<double>(op.output().elements()) * lstm::gates * static_cast<double>(width + cells));
    const Integers input = op.integers(0);
    Integers hidden = op.integers(lstm::hiddenState);
    Integers state = op.integers(lstm::cellState);
    Integers output;
    // In either layout, each sequence's steps come in order.
    for (std::int64_t row = 0; row < std::int64_t{shape[0]} * shape[1]; ++row) {
        const std::size_t sequence = op.options().timeMajor ? row % shape[1] : row / shape[1];
        const auto shown = std::span(hidden).subspan(sequence * cells, cells);
        cell.step(std::span(input).subspan(row * width, width), shown,
                  std::span(state).subspan(sequence * cells, cells));
        output.insert(output.end(), shown.begin(), shown.end());
    }
    return {bytesOf(output, DataType::Int8), bytesOf(hidden, DataType::Int8), bytesOf(state, DataType::Int16)};
}

} // namespace weir::reference
