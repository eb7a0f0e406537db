#include "trial.h"

#include "formats/formats.h"
#include "growth.h"
#include "model/validate.h"
#include "support/case_rows.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <cmath>

using namespace weir;

namespace {

void alterTensor(test::Dice& dice, Model& model, TensorId id)
{
    Tensor& tensor = model.tensors[id];
    const auto channels = static_cast<std::size_t>(tensor.shape.empty() ? 1 : tensor.shape.back());
    switch (dice.between(0, 7)) {
    case 0: tensor.quantisation = {}; break;
    case 1:
        tensor.quantisation = {{std::ldexp(1.3F, dice.among({-140, -60, -30, 25, 60, 120}))}, {tensor.zeroPoint()}};
        break;
    case 2: tensor.quantisation.zeroPoints.assign(tensor.quantisation.scales.size(), dice.between(-100, 100)); break;
    case 3:
        tensor.quantisation = {std::vector(channels, 0.02F), std::vector<std::int64_t>(channels),
                               static_cast<int>(tensor.shape.size()) - 1};
        break;
    case 4: tensor.type = static_cast<DataType>(dice.between(0, static_cast<int>(DataType::Int4))); break;
    case 5:
        tensor.shape.insert(tensor.shape.begin() + dice.between(0, static_cast<int>(tensor.shape.size())), 1);
        break;
    case 6:
        // A parameter becomes data, or data a constant.
        if (tensor.isConstant()) {
            tensor.data = nullptr;
            model.inputs.push_back(id);
        } else if (std::erase(model.inputs, id) > 0) {
            tensor.data = share(Blob(tensor.bytes(), 37));
        }
        break;
    default:
        if (tensor.isConstant() && isInteger(tensor.type) && tensor.elements() > 0 && checkTensor(tensor)) {
            std::vector<std::int64_t> values = integersOf(tensor);
            const std::int64_t value =
                dice.among<std::int64_t>({0, -1, rangeOf(tensor.type).lowest, rangeOf(tensor.type).highest});
            values[dice.between(0, static_cast<int>(values.size()) - 1)] = value;
            tensor.data = share(bytesOf(values, tensor.type));
        }
    }
}

void alterOperator(test::Dice& dice, Operator& op)
{
    switch (dice.between(0, 4)) {
    case 0: op.code = static_cast<OpCode>(dice.between(0, static_cast<int>(OpCode::RightShift))); break;
    case 1:
        op.options.activation =
            static_cast<FusedActivation>(dice.between(0, static_cast<int>(FusedActivation::SignBit)));
        break;
    case 2: op.options.alpha = op.options.beta = dice.among({0.0F, -3.0F, 1e-20F, 1e20F}); break;
    case 3: op.options.alignCorners = op.options.halfPixelCentres = op.options.powerOfTwoInt16 = true; break;
    default: op.inputs.back() = dice.chance(50) ? none<TensorId> : op.inputs.front();
    }
}

/// A random network with something that no converter would write.
Model oddNetwork(int seed)
{
    test::Dice dice(seed);
    Model model = test::randomNetwork(seed);
    for (int changes = dice.between(1, 3); changes > 0; --changes) {
        if (dice.chance(70)) {
            alterTensor(dice, model, static_cast<TensorId>(dice.between(0, model.tensors.count() - 1)));
        } else {
            alterOperator(dice, model.operators[static_cast<OperatorId>(dice.between(0, model.operators.count() - 1))]);
        }
    }
    return model;
}

} // namespace

/// Whatever the reader lets through must compile, and be exact if the reference kernels can run it.
class TestOddNetworks : public QObject {
    Q_OBJECT

private slots:
    void refusedOrRight()
    {
        const Range seeds = test::seedsToTry(300);
        const auto read = [](int seed) { return formats::readModel(share(tflite::writeModel(oddNetwork(seed)))); };
        const auto results = test::inParallel(seeds, [&](int seed) {
            const auto model = read(seed);
            return std::pair{model.has_value(), model && !test::runTrial(*model, seed).judgement.fault.empty()};
        });
        int accepted = 0;
        int failures = 0;
        for (int seed = seeds.begin; seed < seeds.end; ++seed) {
            const auto [isAccepted, hasFailed] = results[seed - seeds.begin];
            accepted += isAccepted ? 1 : 0;
            if (hasFailed) {
                ++failures;
                test::reportFailure(read(seed).value(), seed);
            }
        }
        qInfo("%d of %d networks were accepted", accepted, seeds.size());
        QCOMPARE(failures, 0);
        QVERIFY(seeds.size() < 100 || (accepted > 0 && accepted < seeds.size()));
    }
};

WEIR_TEST(TestOddNetworks)
#include "test_odd_networks.moc"
