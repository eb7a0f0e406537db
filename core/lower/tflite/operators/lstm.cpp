#include "lower/arrays/filters.h"
#include "lower/kernels/elementwise.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/curves.h"
#include "lower/tflite/operators/rule_groups.h"
#include "lower/tflite/operators/weighted.h"
#include "model/shapes.h"

#include <algorithm>
#include <cmath>

// The steps are those of docs/hardware/lowering.md, section 8.2.
namespace weir::lower::tflite {
namespace {

using program::KernelKind;

enum Gate : std::uint8_t { InputGate, ForgetGate, CellGate, OutputGate };

constexpr std::size_t inputWeights = lstm::firstWeights;
constexpr std::size_t recurrentWeights = lstm::firstRecurrentWeights;
constexpr std::size_t gateBiases = lstm::firstBias;
constexpr std::size_t hiddenState = lstm::hiddenState;
constexpr std::size_t cellState = lstm::cellState;

constexpr float gateUnit = 1.0F / 4096;

/// The kernel that takes the input, or the hidden state, to the sums of some gates.
Compute gateKernel(const OperatorContext& context, const std::vector<Gate>& gates, bool isRecurrent)
{
    const Tensor& data = context.input(isRecurrent ? hiddenState : 0);
    Compute kernel = KernelSpec(KernelKind::Convolution).kernel(formatOf(data), plainInt16);
    weights::Filter filter{.outputs = 0};
    for (const Gate gate : gates) {
        const Tensor& weights = context.input((isRecurrent ? recurrentWeights : inputWeights) + gate);
        filter.outputs += weights.shape[0];
        filter.inputs = weights.shape[1];
        std::ranges::copy(centredValuesOf(weights), std::back_inserter(filter.values));
        const program::Scale scale = scaleOf(mixedFactor(data.scale(), weights.scale(), gateUnit));
        for (const std::int64_t bias : integersOf(context.input(gateBiases + gate))) {
            kernel.records.push_back({isRecurrent ? 0 : bias, scale});
        }
    }
    kernel.filter = shareFilter(std::move(filter));
    return kernel;
}

/// Makes the gates of each time step when they are first needed.
class Gates {
public:
    Gates(TensorBuilder& builder, const OperatorContext& context)
        : m_builder(builder), m_units(context.input(inputWeights).shape[0])
    {
        // Small gates share kernels, since commands would take longer than the work. But their sums must not outweigh
        // the sequences in SRAM.
        using Sets = std::vector<std::vector<Gate>>;
        const Bytes sharedSums = context.input(cellState).bytes() * 3 * 2;
        const bool areSmall = m_units < 64 && sharedSums <= context.input().bytes() + context.output().bytes();
        for (const auto& gates : areSmall ? Sets{{InputGate, ForgetGate, OutputGate}, {CellGate}}
                                          : Sets{{InputGate}, {ForgetGate}, {OutputGate}, {CellGate}}) {
            m_groups.push_back({gates, gateKernel(context, gates, false), gateKernel(context, gates, true)});
        }
    }

    void startStep(Array input, Array hidden)
    {
        m_input = std::move(input);
        m_hidden = std::move(hidden);
        m_made = {};
    }

    Array operator[](Gate gate)
    {
        if (!m_made[gate]) {
            make(*std::ranges::find_if(m_groups, [&](const Group& g) { return std::ranges::count(g.gates, gate); }));
        }
        return *m_made[gate];
    }

private:
    struct Group {
        std::vector<Gate> gates;
        Compute fromInput;
        Compute fromHidden;
    };

    Array product(const Compute& kernel, const Array& data)
    {
        Array sums = m_builder.allocate({data.shape[0], kernel.filter->outputs}, plainInt16);
        applyPerPixel(m_builder, kernel, data, sums);
        return sums;
    }

    /// The reference saturates the sum first, which only a sigmoid is not yet flat enough to hide.
    Array curveOfSum(bool isTanh, const Array& a, const Array& b)
    {
        using enum program::ActivationFunction;
        const KernelSpec curve =
            withCurve(m_builder.capabilities(), KernelSpec(KernelKind::Add, {3, 0}), isTanh ? Tanh : Sigmoid);
        if (isTanh) {
            return apply(m_builder, curve, a, b, plainInt16);
        }
        if (!m_builder.capabilities().curvesAreTables) {
            return apply(m_builder, curve.clampedTo({11, 32757}), a, b, plainInt16);
        }
        const Array sum = apply(m_builder, KernelSpec(KernelKind::Add), a, b, plainInt16);
        return apply(m_builder, curve, sum, scalar(m_builder, 0, plainInt16), plainInt16);
    }

    void make(const Group& group)
    {
        const Array fromInput = product(group.fromInput, m_input);
        const Array all = curveOfSum(group.gates[0] == CellGate, fromInput, product(group.fromHidden, m_hidden));
        for (int i = 0; i < std::ssize(group.gates); ++i) {
            m_made[group.gates[i]] = sliced(all, 1, {i * m_units, m_units});
        }
    }

    TensorBuilder& m_builder;
    int m_units;
    std::vector<Group> m_groups;
    Array m_input;
    Array m_hidden;
    std::array<std::optional<Array>, 4> m_made;
};

KernelSpec cellSum(const OperatorContext& context)
{
    const KernelSpec sum(KernelKind::Add);
    const double clip = context.op.options.cellClip;
    const int limit = static_cast<int>(std::clamp(clip / context.input(cellState).scale(), 0.0, 32767.0));
    return clip > 0 ? sum.clampedTo({-limit, limit}) : sum;
}

KernelSpec cellTanh(const OperatorContext& context)
{
    const int shift = std::ilogb(context.input(cellState).scale()) + 12;
    return withCurve(context.capabilities(),
                     rescale({3U << std::max(shift, 0), std::max(-shift, 0)}, program::Rounding::Natural),
                     program::ActivationFunction::Tanh);
}

void lowerLstm(TensorBuilder& builder, const OperatorContext& context)
{
    const int time = context.op.options.timeMajor ? 0 : 1;
    const Array input = builder.addressable(builder.arrayOf(context.op.input(0)));
    const Array output = builder.produce(context.op.outputs[0]).as(formatOf(context.input(hiddenState)));
    const Shape stateShape{output.shape[1 - time], output.shape[2]};
    const auto stepOf = [&](const Array& sequence, int step) {
        return sliced(sequence, time, {step}).reshaped({stateShape[0], sequence.shape[2]});
    };
    const auto times = [](double factor) { return KernelSpec(KernelKind::Mul, scaleOf(factor)); };
    const Array keptHidden = builder.arrayOf(context.op.input(hiddenState)).reshaped(stateShape);
    const Array keptCell = builder.arrayOf(context.op.input(cellState)).reshaped(stateShape);
    Gates gates(builder, context);
    Array hidden = keptHidden;
    Array cell = keptCell;
    for (int step = 0; step < input.shape[time]; ++step) {
        gates.startStep(stepOf(input, step), hidden);
        const Array admitted = gates[InputGate];
        const Array added =
            apply(builder, times(0x1p-30 / context.input(cellState).scale()), admitted, gates[CellGate], plainInt16);
        const Array retained = apply(builder, times(0x1p-15), gates[ForgetGate], cell, plainInt16);
        cell = step + 1 < input.shape[time] ? builder.allocate(stateShape, plainInt16) : keptCell;
        applyInto(builder, cellSum(context), retained, added, cell);
        const Array shown = gates[OutputGate];
        hidden = stepOf(output, step);
        applyInto(builder, times(0x1p-30 / context.input(hiddenState).scale()),
                  apply(builder, cellTanh(context), cell, plainInt16), shown, hidden);
    }
    applyInto(builder, rescale(), hidden, keptHidden);
}

Finding lstmVariant(const OperatorContext& context)
{
    const auto hasAny = [&](std::size_t first, std::size_t last) {
        for (std::size_t position = first; position <= last; ++position) {
            if (context.has(position)) {
                return true;
            }
        }
        return false;
    };
    const char* variant = !context.has(inputWeights)                               ? "no input gate"
                          : hasAny(9, 11)                                          ? "peepholes"
                          : hasAny(16, 17)                                         ? "a projection"
                          : hasAny(20, 23)                                         ? "layer normalisation"
                          : context.op.options.diagonalRecurrence                  ? "diagonal recurrent weights"
                          : context.op.options.activation != FusedActivation::Tanh ? "an activation other than TANH"
                                                                                   : nullptr;
    return variant ? Finding(fmt::format("It has {}.", variant)) : std::nullopt;
}

Finding lstmWeightFault(const OperatorContext& context)
{
    for (std::size_t position = inputWeights; position < recurrentWeights + 4; ++position) {
        const Tensor& weights = context.input(position);
        const float dataScale = context.input(position < recurrentWeights ? 0 : hiddenState).scale();
        if (weights.type != DataType::Int8 || weights.quantisation.scales.size() != 1 || weights.zeroPoint() != 0 ||
            !(mixedFactor(dataScale, weights.scale(), gateUnit) < 16384)) {
            return fmt::format("Input {} is {}, with {} scales from {:g} and the zero point {}.", position,
                               nameOf(weights.type), weights.quantisation.scales.size(), weights.scale(),
                               weights.zeroPoint());
        }
    }
    for (std::size_t position = gateBiases; position < gateBiases + 4; ++position) {
        if (context.input(position).type != DataType::Int32) {
            return fmt::format("Input {} is {}.", position, nameOf(context.input(position).type));
        }
    }
    return std::nullopt;
}

Finding lstmStateFault(const OperatorContext& context)
{
    const Tensor& hidden = context.input(hiddenState);
    const Tensor& cell = context.input(cellState);
    if (!hidden.isVariable || !cell.isVariable || context.input().isVariable) {
        return "Its states are not its only variables.";
    }
    if (hidden.type != DataType::Int8 || cell.type != DataType::Int16) {
        return fmt::format("They are {} and {}.", nameOf(hidden.type), nameOf(cell.type));
    }
    const int exponent = cell.scale() > 0 ? std::ilogb(cell.scale()) : 0;
    return findingIf(cell.scale() != std::ldexp(1.0F, exponent) || exponent < -30 || exponent > -1 ||
                         hidden.scale() < 0x1p-30F,
                     "Their scales are {:g} and {:g}.", hidden.scale(), cell.scale());
}

double largestGateSum(const OperatorContext& context)
{
    double largest = 0;
    for (std::size_t position = inputWeights; position < recurrentWeights + 4; ++position) {
        const Tensor& weights = context.input(position);
        const Tensor& data = context.input(position < recurrentWeights ? 0 : hiddenState);
        double bias = 0;
        for (const std::int64_t each : integersOf(context.input(gateBiases + (position - inputWeights) % 4))) {
            bias = std::max(bias, std::abs(static_cast<double>(each)));
        }
        largest = std::max(largest, (128 * reachOf(data) * weights.shape[1] + bias) *
                                        mixedFactor(data.scale(), weights.scale(), gateUnit));
    }
    return largest;
}

int mostLstmFeatures(const Capabilities& capabilities)
{
    return capabilities.maxSize / 2;
}

Finding lstmSizeFault(const OperatorContext& context)
{
    const int steps = context.input().shape[context.op.options.timeMajor ? 0 : 1];
    const int widest = std::max(context.input().shape[2], context.output().shape[2]);
    return findingIf(steps > 1024 || widest > mostLstmFeatures(context.capabilities()),
                     "It has {} steps and {} features.", steps, widest);
}

bool hasGateCurves(const Capabilities& capabilities)
{
    return capabilities.curveKernels.contains(KernelKind::Add) &&
           capabilities.curveKernels.contains(KernelKind::AveragePool);
}

} // namespace

std::vector<OperatorRule> lstmRules()
{
    return {
        {.codes = {OpCode::UnidirectionalSequenceLstm},
         .forms = {
             {"Unrolled over time, with all steps sharing the weights. The results are TFLite Micro's; TensorFlow "
              "Lite's own differ slightly.",
              {sharedType({DataType::Int8}),
               {"It must be the plain form: four gates and TANH, without peepholes, projection or layer normalisation.",
                "Use the plain Keras LSTM layer.", lstmVariant},
               constantInputs("Weights and biases", {1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 14, 15}),
               {"The hidden state must be an int8 variable, and the cell state an int16 variable whose scale is a "
                "power "
                "of two below 1.",
                "Quantise the layer with TensorFlow's converter.", lstmStateFault},
               singleScales({0, hiddenState, cellState}),
               {"Weights must be symmetric int8, with one moderate scale for each matrix, and biases int32.",
                "Quantise the layer with TensorFlow's converter.", lstmWeightFault},
               staysWithinInt32(largestGateSum),
               {Sentence("It must have at most 1,024 steps and {} features.", mostLstmFeatures),
                "Run shorter sequences: the state carries over between inferences.", lstmSizeFault}},
              lowerLstm,
              hasGateCurves}}}};
}

} // namespace weir::lower::tflite
