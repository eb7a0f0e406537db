#include "corpus.h"
#include "formats/formats.h"
#include "support/model_builder.h"
#include "support/profiles.h"
#include "support/runner.h"
#include "verify/run.h"

using namespace weir;

namespace {

constexpr Bytes wideAlignment = 256;

std::string deploymentFault(const std::shared_ptr<const Model>& model, const std::vector<test::DataSet>& sets,
                            const Settings& settings)
{
    Compiler compiler(model);
    const test::Judgement judgement = test::judge(compiler, settings, sets);
    if (!judgement.fault.empty() || judgement.npuRegions == 0) {
        return judgement.fault;
    }
    const auto reopened = std::make_shared<const Model>(formats::readModel(judgement.compilation->file).value());
    const program::Program program = inspectCompiled(reopened, settings.target).value()->program;
    for (const auto& [tensor, offset] : program.offsets) {
        if (offset % settings.deployment.tensorAlignment != 0) {
            return fmt::format("tensor {} lies at {}", indexOf(tensor), offset);
        }
    }
    return program.separateIo == settings.deployment.separateIo ? "" : "the payload names the wrong regions";
}

/// A bare pair of conversions would be folded away.
TensorId throughTheCpu(ModelBuilder& net, TensorId x)
{
    const TensorId real = net.convert(x, DataType::Float32);
    return net.convert(net.apply(OpCode::Softmax, {real}), DataType::Int8);
}

std::string deploymentFaults(const std::shared_ptr<const Model>& model, const std::vector<test::DataSet>& sets)
{
    std::string faults;
    for (const auto& [profile, deployment] :
         {std::pair{"u55-128-size", Deployment{.tensorAlignment = wideAlignment}},
          {"u65-512-ded", {.tensorAlignment = wideAlignment}},
          {"u55-128-size", {.separateIo = true}},
          {"u65-512-ded", {.separateIo = true, .tensorAlignment = wideAlignment}}}) {
        Settings settings = test::profileNamed(profile);
        settings.deployment = deployment;
        if (const std::string fault = deploymentFault(model, sets, settings); !fault.empty()) {
            faults += fmt::format("{}{}: {}\n", profile, deployment.separateIo ? ", separate" : "", fault);
        }
    }
    return faults;
}

} // namespace

class TestDeployment : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data()
    {
        std::vector<std::string> names;
        for (const char* group : {"nets", "forms", "ops"}) {
            for (const test::Case& each : test::casesOf(group)) {
                for (const char* word : {"/multi_io", "/reshape_", "/sandwich_", "/mixed_", "/lstm_", "_interface"}) {
                    if (each.name.find(word) != std::string::npos) {
                        names.push_back(each.name);
                    }
                }
            }
        }
        test::addJudgedRows(names, [](const std::string& name) {
            const test::Case sample = test::caseNamed(name);
            const auto model = sample.model();
            return deploymentFaults(model, {test::referenceSet(*model, sample.dataSets().front().inputs)});
        });
    }

    void exactAndLegal() { WEIR_VERIFY_JUDGED_ROW(); }

    void outputsThatSeveralOperatorsUseAreWhole()
    {
        ModelBuilder net;
        const TensorId first = net.conv(net.input({1, 8, 8, 4}), 16, {.kernel = 3});
        const TensorId onCpu = throughTheCpu(net, first);
        const auto model = test::loadBuilt(net.finish({first, net.concat({first, net.add(first, onCpu)}, 3)}));
        WEIR_VERIFY_EMPTY(deploymentFaults(model, {test::referenceSet(*model, test::seededInputs(*model, 1))}));
    }

    void separateTensorsTakeNoArena()
    {
        ModelBuilder net;
        Compiler compiler(test::loadBuilt(net.finish({net.conv(net.input({1, 16, 16, 16}), 32)})));
        Settings settings = test::profileNamed("u55-128-size");
        settings.deployment.separateIo = true;
        const SharedCompilation result = compiler.compile(settings).value();
        QCOMPARE(result->program.arenaBytes, 0);
        QCOMPARE(result->program.separateBytes(*result->model, &program::Segment::inputs), 16 * 16 * 16);
        QCOMPARE(result->program.separateBytes(*result->model, &program::Segment::outputs), 16 * 16 * 32);
    }

    void velasFilesRun_data() { test::addNamedRows({"nets/multi_io", "nets/sandwich_simple"}); }

    void velasFilesRun()
    {
        const test::Case sample = test::currentCase();
        const test::DataSet set = sample.dataSets().front();
        for (const char* name : {"separate-io.tflite", "aligned-256.tflite"}) {
            const auto compiled = test::modelAt(sample.folder / "vela-deployed" / name);
            QVERIFY(inspectCompiled(compiled, std::nullopt).value()->findings.violations.empty());
            const verify::RunResult run = verify::runEach(*compiled, {set.inputs}).value().front();
            QVERIFY(run.findings.violations.empty());
            WEIR_VERIFY_EMPTY(test::differenceOf(*compiled, run.outputs, set.outputs));
        }
    }
};

WEIR_TEST(TestDeployment)
#include "test_deployment.moc"
