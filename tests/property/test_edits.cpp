#include "trial.h"

#include "edit/edit.h"
#include "formats/formats.h"
#include "growth.h"
#include "support/case_rows.h"
#include "support/compiled.h"
#include "verify/verification.h"

#include <numeric>

using namespace weir;

struct EditTrial {
    ModelEdits edits; ///< Those that applied.
    std::string fault;
};

namespace {

/// Puts conversions and transposes at a model's ends, in any order.
class EndWrapper {
public:
    EndWrapper(Model& model, test::Dice& dice) : m_model(model), m_dice(dice) {}

    void wrap(TensorId& end, bool isInput)
    {
        std::vector<bool> steps = m_dice.among<std::vector<bool>>({{}, {true}, {false}, {true, false}, {false, true}});
        for (const bool converts : steps) {
            const Tensor inner = m_model.tensors[end];
            if (converts ? inner.quantisation.scales.size() == 1 : inner.shape.size() > 1 && inner.shape.size() < 6) {
                add(end, isInput, converts ? conversionOf(inner) : transposeOf(inner, isInput));
            }
        }
    }

private:
    struct Step {
        Tensor outer;
        TensorId order = none<TensorId>;
    };

    Step conversionOf(const Tensor& inner)
    {
        Tensor outer{.shape = inner.shape};
        if (inner.type == DataType::Int8 && m_dice.chance(40)) {
            outer.type = DataType::UInt8;
            outer.quantisation = {{inner.scale() * m_dice.among({1.0F, 1.0F, 1.3F})}, {inner.zeroPoint() + 128}};
        }
        return {outer};
    }

    Step transposeOf(const Tensor& inner, bool isInput)
    {
        const int rank = static_cast<int>(inner.shape.size());
        std::vector<std::int64_t> order(rank);
        std::iota(order.begin(), order.end(), 0);
        const int first = m_dice.between(0, rank - 2);
        std::rotate(order.begin() + first, order.begin() + m_dice.between(first + 1, rank - 1), order.end());
        Tensor outer{.shape = inner.shape, .type = inner.type, .quantisation = inner.quantisation};
        for (int axis = 0; axis < rank; ++axis) {
            outer.shape[isInput ? order[axis] : axis] = inner.shape[isInput ? axis : order[axis]];
        }
        return {outer,
                m_model.tensors.add({"order", {rank}, DataType::Int32, {}, share(bytesOf(order, DataType::Int32))})};
    }

    void add(TensorId& end, bool isInput, const Step& step)
    {
        const TensorId inner = std::exchange(end, m_model.tensors.add(step.outer));
        const bool dequantises = !isInput && step.outer.type == DataType::Float32;
        Operator op{
            dequantises ? OpCode::Dequantize : OpCode::Quantize, {isInput ? end : inner}, {isInput ? inner : end}};
        if (exists(step.order)) {
            op.code = OpCode::Transpose;
            op.inputs.push_back(step.order);
        }
        m_model.operators.insert(isInput ? m_model.operators.begin() : m_model.operators.end(), op);
    }

    Model& m_model;
    test::Dice& m_dice;
};

EditTrial editTrialOf(int seed)
{
    test::Dice dice(seed * 7919ULL);
    Model built = test::randomNetwork(seed);
    EndWrapper wrapper(built, dice);
    std::ranges::for_each(built.inputs, [&](TensorId& end) { wrapper.wrap(end, true); });
    std::ranges::for_each(built.outputs, [&](TensorId& end) { wrapper.wrap(end, false); });
    const auto source = test::loadBuilt(built);

    EditTrial trial;
    const auto keepIfItApplies = [&](int percent, const std::function<void(ModelEdits&)>& change) {
        ModelEdits edits = trial.edits;
        change(edits);
        trial.edits = dice.chance(percent) && edit::applyEdits(source, edits) ? edits : trial.edits;
    };
    for (const int percent : {50, 15}) {
        const OperatorId op{dice.between(0, source->operators.count() - 1)};
        keepIfItApplies(percent, [&](ModelEdits& edits) { edits = edit::withEndAt(*source, edits, op); });
    }
    keepIfItApplies(50, [&](ModelEdits& edits) { edits.inputSize = {dice.between(1, 24), dice.between(1, 24)}; });
    keepIfItApplies(70, [](ModelEdits& edits) { edits.channelsLast = true; });
    keepIfItApplies(70, [](ModelEdits& edits) { edits.integerIo = true; });

    Settings settings = dice.among(test::profiles()).settings;
    settings.edits = trial.edits;
    if (dice.chance(30)) {
        settings.pins = {{PinKind::KeepOnCpu, OperatorId{dice.between(0, source->operators.count() - 1)}}};
    }
    const SharedCompilation result = test::compiled(source, settings);
    const auto verification =
        verify::verifyModel(formats::readModel(result->file).value(), {.source = result->model, .randomRuns = 2});
    const bool isExact = verification && verification->verdict == verify::Verdict::Exact;
    trial.fault = isExact ? "" : verification ? verification->summary : verification.error().message;
    return trial;
}

} // namespace

class TestEdits : public QObject {
    Q_OBJECT

private slots:
    void editedNetworksGiveTheirSourcesResults()
    {
        const Range seeds = test::seedsToTry(150);
        const auto trials = test::inParallel(seeds, [](int seed) {
            try {
                return editTrialOf(seed);
            } catch (const std::exception& error) {
                return EditTrial{.fault = error.what()};
            }
        });
        std::string faults;
        std::array<int, 4> uses{};
        for (int seed = seeds.begin; seed < seeds.end; ++seed) {
            const auto& [edits, fault] = trials[seed - seeds.begin];
            faults += fault.empty() ? "" : fmt::format("\nseed {}: {}", seed, fault);
            const std::array isUsed = {edits.integerIo, edits.channelsLast, !edits.cutAt.empty(),
                                       edits.inputSize.has_value()};
            std::ranges::transform(uses, isUsed, uses.begin(), std::plus());
        }
        WEIR_VERIFY_EMPTY(faults);
        qInfo("integer I/O %d, channels last %d, cuts %d, sizes %d", uses[0], uses[1], uses[2], uses[3]);
        QVERIFY(seeds.size() < 100 || std::ranges::min(uses) > seeds.size() / 10);
    }
};

WEIR_TEST(TestEdits)
#include "test_edits.moc"
