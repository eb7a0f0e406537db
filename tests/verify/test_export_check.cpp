#include "base/invariant.h"
#include "compiler/export_check.h"
#include "editable_file.h"
#include "emit/emit.h"
#include "formats/formats.h"
#include "lower/lower.h"
#include "npu/u55/encode.h"
#include "npu/u85/encode.h"
#include "support/model_builder.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

namespace {

/// A schedule of our own that a test can spoil before it is exported.
class EditableSchedule {
public:
    EditableSchedule(std::shared_ptr<const Model> model, const char* profile, const std::set<OpCode>& onCpu = {})
        : source(std::move(model))
    {
        const Settings settings = test::profileNamed(profile);
        const auto graph = std::make_shared<const graph::Graph>(
            lower::lowerModel(*source, {&npu::capabilitiesOf(settings.target.accelerator), false, onCpu}, {}));
        weights::Cache cache;
        const schedule::Frontier frontier =
            schedule::FrontierSearch(graph, settings, cache, emit::measureSchedule, {}).frontier({}, {});
        plan = (settings.strategy == Strategy::Size ? frontier.front() : frontier.back())->schedule;
    }

    [[nodiscard]] SharedBlob fileOf(const program::Program& program) const
    {
        return share(emit::writeProgram(*source, *plan.workload->graph, program).value());
    }

    [[nodiscard]] verify::Findings checked(const program::Program& program) const
    {
        return verify::checkStreamsAndDataflow(formats::readModel(fileOf(program)).value(),
                                               expectedAccessesOf(*source, plan, program))
            .value();
    }

    [[nodiscard]] QString rules() const { return test::rulesIn(checked(emit::emitProgram(plan))); }

    /// Its rules if the commands of the first stream are edited too.
    [[nodiscard]] QString rulesAfter(const std::function<void(std::vector<program::Command>&)>& edit) const
    {
        program::Program program = emit::emitProgram(plan);
        edit(program.segments.at(0).commands);
        npu::u55::encode(program.segments[0], program.accelerator);
        return test::rulesIn(checked(program));
    }

    /// The same, but the check expects the commands as they were.
    [[nodiscard]] QString rulesAfterUnexpected(const std::function<void(std::vector<program::Command>&)>& edit) const
    {
        program::Program program = emit::emitProgram(plan);
        const verify::ExpectedAccesses expected = expectedAccessesOf(*source, plan, program);
        edit(program.segments.at(0).commands);
        npu::u55::encode(program.segments[0], program.accelerator);
        return test::rulesIn(
            verify::checkStreamsAndDataflow(formats::readModel(fileOf(program)).value(), expected).value());
    }

    [[nodiscard]] QString verdict() const
    {
        const Model compiled = formats::readModel(fileOf(emit::emitProgram(plan))).value();
        return test::verdictOf(verify::verifyModel(compiled, {.source = source, .randomRuns = 2}).value());
    }

    [[nodiscard]] schedule::Location& locationOf(TensorId tensor)
    {
        const auto& values = plan.workload->graph->values;
        const auto value = std::find_if(values.begin(), values.end(),
                                        [&](const graph::Value& one) { return one.exposedAs == tensor; });
        return plan.locations[plan.workload->storageOf.at(value - values.begin())];
    }

    std::shared_ptr<const Model> source;
    schedule::Schedule plan;
};

EditableSchedule scheduleOf(const char* caseName, const char* profile)
{
    return {test::caseNamed(caseName).model(), profile};
}

std::vector<program::Dma*> dmasFor(program::DmaPurpose purpose, std::vector<program::Command>& commands)
{
    std::vector<program::Dma*> dmas;
    for (program::Command& command : commands) {
        if (auto* dma = std::get_if<program::Dma>(&command.action); dma != nullptr && command.note.purpose == purpose) {
            dmas.push_back(dma);
        }
    }
    return dmas;
}

} // namespace

/// Faults that the rules of the hardware allow, and that only the expected accesses show without a simulation.
class TestExportCheck : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rollingBufferARowShort()
    {
        ModelBuilder net;
        const TensorId wide = net.conv(net.input({1, 32, 32, 3}), 64, {.kernel = 3});
        EditableSchedule editable(test::loadBuilt(net.finish({net.conv(wide, 3, {.kernel = 3})})), "u55-128-size");
        QCOMPARE(editable.rules(), "");
        const auto rolling = std::find_if(editable.plan.locations.begin(), editable.plan.locations.end(),
                                          [](const schedule::Location& location) { return location.slots > 0; });
        QVERIFY(rolling != editable.plan.locations.end());
        --rolling->slots;
        QCOMPARE(editable.rules(), "stale-read");

        const program::Program program = emit::emitProgram(editable.plan);
        QVERIFY_THROWS_EXCEPTION(BrokenInvariant,
                                 std::ignore =
                                     checkExport(editable.fileOf(program), program,
                                                 expectedAccessesOf(*editable.source, editable.plan, program), {}));
    }

    /// No stripe overlaps its own input here, so the stream checker has nothing to say.
    void overlayTooClose()
    {
        ModelBuilder net;
        const TensorId wide = net.conv(net.input({1, 32, 32, 8}), 64, {.kernel = 3});
        EditableSchedule editable(test::loadBuilt(net.finish({net.conv(wide, 8, {.kernel = 3})})), "u55-128-size");
        QCOMPARE(editable.rules(), "");
        QCOMPARE_LT(editable.plan.arenaBytes, 2 * 32 * 32 * 8 + 3 * 32 * 64);
        constexpr Bytes rowBytes = 32 * 8;
        const Bytes input = editable.plan.arenaBytes + 8 * rowBytes;
        editable.plan.arenaBytes = input + 40 * rowBytes;
        editable.locationOf(editable.source->inputs[0]).address = input;
        editable.locationOf(editable.source->outputs[0]).address =
            input + (editable.plan.cascades.at(0).bottomUp ? -8 : 8) * rowBytes;
        QCOMPARE(editable.rules(), "stale-read");
    }

    void weightsOverwrittenBeforeUse()
    {
        const EditableSchedule editable = scheduleOf("nets/weight_heavy", "u55-128-perf");
        QCOMPARE(editable.rules(), "");
        QVERIFY(editable
                    .rulesAfter([](std::vector<program::Command>& commands) {
                        const std::vector<program::Dma*> loads = dmasFor(program::DmaPurpose::Weights, commands);
                        std::swap(loads.at(0)->destination, loads.at(1)->destination);
                    })
                    .contains("stale-read"));
    }

    void theRestOfASliceFromElsewhere()
    {
        ModelBuilder net;
        EditableSchedule editable(
            test::loadBuilt(net.finish({net.conv(net.input({1, 32, 32, 16}), 16, {.kernel = 3})})), "u55-128-perf");
        std::vector<schedule::WeightLoad>& loads = editable.plan.loads;
        QCOMPARE(loads.size(), 1);
        schedule::WeightLoad rest = loads.front();
        rest.bytesBefore = 256;
        loads.front().bytes.end = rest.bytes.begin += rest.bytesBefore;
        loads.push_back(rest);
        editable.plan.steps.insert(editable.plan.steps.begin(), {.load = 1, .startsLoad = true});
        QCOMPARE(editable.rules(), "");
        QVERIFY(editable
                    .rulesAfter([](std::vector<program::Command>& commands) {
                        dmasFor(program::DmaPurpose::Weights, commands).front()->source -= 16;
                    })
                    .contains("wrong-operand"));
    }

    void anotherKernelsTable()
    {
        ModelBuilder net;
        const TensorId first = net.apply(OpCode::Tanh, {net.conv(net.input({1, 8, 8, 8}), 8)});
        const EditableSchedule editable(
            test::loadBuilt(net.finish({net.apply(OpCode::Logistic, {net.conv(first, 8)})})), "u55-128-perf");
        QCOMPARE(editable.rules(), "");
        QCOMPARE(editable.rulesAfter([](std::vector<program::Command>& commands) {
            const std::vector<program::Dma*> loads = dmasFor(program::DmaPurpose::Table, commands);
            loads.front()->source = loads.back()->source;
        }),
                 "stale-read");
    }

    void tensorClobberedByACpuOperator()
    {
        ModelBuilder net;
        const TensorId input = net.input({1, 8, 8, 8});
        const TensorId pooled = net.maxPool(net.conv(input, 8), {.kernel = 3});
        EditableSchedule editable(test::loadBuilt(net.finish({net.add(input, net.conv(pooled, 8))})), "u55-128-perf",
                                  {OpCode::MaxPool2D});
        QCOMPARE(editable.rules(), "");
        editable.locationOf(pooled).address = editable.locationOf(input).address;
        QCOMPARE(editable.rules(), "stale-read");
    }

    void outputNotWhole()
    {
        ModelBuilder net;
        const TensorId input = net.input({1, 8, 8, 3});
        EditableSchedule editable(test::loadBuilt(net.finish({net.concat({input, input, input}, 3)})), "u55-128-perf");
        QCOMPARE(editable.rules(), "");
        editable.plan.steps.pop_back();
        const verify::Findings findings = editable.checked(emit::emitProgram(editable.plan));
        QCOMPARE(findings.violations.size(), 1U);
        QVERIFY(test::mentions(findings.violations[0].detail, "The application needs"));
    }

    void wrongStride()
    {
        const EditableSchedule editable = scheduleOf("ops/conv_then_tanh", "u55-128-perf");
        QCOMPARE(editable.rulesAfter([](std::vector<program::Command>& commands) {
            std::get<program::Kernel>(commands.back().action).ifm.strideY -= 8;
        }),
                 "wrong-operand");
    }

    void aKernelTooFewOrTooMany()
    {
        const EditableSchedule editable = scheduleOf("nets/cascade_conv_chain", "u55-128-size");
        QCOMPARE(editable.rulesAfterUnexpected([](auto&) {}), "");
        QVERIFY(editable.rulesAfterUnexpected([](auto& commands) { commands.pop_back(); }).contains("wrong-operand"));
        QVERIFY(editable.rulesAfterUnexpected([](auto& commands) { commands.push_back(commands.back()); })
                    .contains("wrong-operand"));
    }

    void aPhaseOnAnotherPhasesInputs()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 33, 31, 24}), 40, {.kernel = 6, .stride = 4});
        const EditableSchedule editable(test::loadBuilt(net.finish({x})), "u85-256-perf");
        program::Program program = emit::emitProgram(editable.plan);
        QCOMPARE(test::rulesIn(editable.checked(program)), "");
        std::vector<program::Command>& commands = program.segments.at(0).commands;
        const auto second = std::ranges::find(commands, 1, [](const program::Command& one) { return one.note.phase; });
        QVERIFY(second != commands.end());
        std::get<program::Kernel>(second->action).ifm.bases[0] += 24;
        npu::u85::encode(program.segments[0], program.accelerator);
        QCOMPARE(test::rulesIn(editable.checked(program)), "stale-read");
    }

    void whatPassesIsExact_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"nets/resnet_blocks", "nets/cascade_separable", "nets/mobilenet_blocks"}) {
            QTest::newRow(name) << name;
        }
    }

    /// Moves each buffer a little, and lets the simulator judge whatever the check lets through.
    void whatPassesIsExact()
    {
        EditableSchedule legal = scheduleOf(QTest::currentDataTag(), "u55-128-size");
        legal.plan.arenaBytes += 256;
        int caught = 0;
        int passed = 0;
        for (const schedule::StorageId storage : legal.plan.locations.ids()) {
            for (const Bytes distance : {16, 256}) {
                EditableSchedule moved = legal;
                moved.plan.locations[storage].address += distance;
                if (moved.rules().isEmpty()) {
                    QCOMPARE(moved.verdict(), "exact");
                    ++passed;
                } else {
                    ++caught;
                }
            }
        }
        QVERIFY(caught > 0 && passed > 0);
    }
};

WEIR_TEST(TestExportCheck)
#include "test_export_check.moc"
