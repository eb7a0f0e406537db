#include "corpus.h"
#include "support/model_builder.h"
#include "support/profiles.h"
#include "support/runner.h"

using namespace weir;

namespace {

std::string faultOnTheNpu(const Model& built)
{
    const auto model = test::loadBuilt(built);
    Compiler compiler(model);
    const test::Judgement judgement = test::judge(compiler, test::profileNamed("u55-128-perf"),
                                                  {test::referenceSet(*model, test::seededInputs(*model, 1))});
    return judgement.cpuOperators > 0 ? "an operator stays on the CPU" : judgement.fault;
}

} // namespace

class TestForms : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addJudgedCases({"forms"}, test::faultsOf); }
    void exactAndLegal() { WEIR_VERIFY_JUDGED_ROW(); }

    void layersThatDifferOnlyInTheirBiases()
    {
        ModelBuilder net;
        const TensorId first = net.conv(net.input({1, 4, 4, 8}), 8);
        const Operator twin = net.lastOperator();
        const TensorId second = net.conv(twin.inputs[0], 8);
        net.lastOperator().inputs[1] = twin.inputs[1];
        net[net.lastOperator().inputs[2]].quantisation = net[twin.inputs[2]].quantisation;
        net[second].quantisation = net[first].quantisation;
        WEIR_VERIFY_EMPTY(faultOnTheNpu(net.finish({first, second})));
    }

    void biasesBeyond32Bits()
    {
        ModelBuilder net(DataType::Int16);
        const TensorId output = net.conv(net.input({1, 4, 4, 8}), 2);
        Tensor& bias = net[net.lastOperator().inputs[2]];
        bias.data = share(bytesOf(std::vector<std::int64_t>{5'000'000'000, -6'000'000'000}, DataType::Int64));
        net[output].quantisation.scales = {bias.scale() * 1e6F};
        WEIR_VERIFY_EMPTY(faultOnTheNpu(net.finish({output})));
    }
};

WEIR_TEST(TestForms)
#include "test_forms.moc"
