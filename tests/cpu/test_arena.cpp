#include "cpu/lifetimes.h"
#include "cpu/planner.h"
#include "cpu/runtime.h"
#include "support/case_rows.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <fmt/core.h>

using namespace weir;

namespace {

/// `measured.csv` has the least arenas in which the real TFLite Micro loaded these files (docs/hardware/runtime.md).
void compareWithMeasured(const std::filesystem::path& root, const std::set<std::string>& groups)
{
    int files = 0;
    for (const auto& row : test::rowsAt(test::sourceDirectory() / "tests/cpu/measured.csv")) {
        const std::string& file = row.at("file");
        if (groups.contains(file.substr(0, file.find('/')))) {
            const cpu::ArenaNeeds arena = cpu::runtimeNeedsOf(*test::modelAt(root / file)).arena;
            // What a kernel borrows is counted a little high, which shows only in tiny models without an NPU.
            const Bytes mostExcess = file.ends_with("model.tflite") ? 16 : 0;
            for (const Bytes excess : {arena.referenceBytes - std::stoll(row.at("reference")),
                                       arena.cmsisNnBytes - std::stoll(row.at("cmsis_nn"))}) {
                QVERIFY2(excess >= 0 && excess <= mostExcess, fmt::format("{}: {:+}", file, excess).c_str());
            }
            QCOMPARE(arena.allowanceBytes, 0);
            ++files;
        }
    }
    QVERIFY(files >= 24);
}

Operator callOf(int subgraph)
{
    return {.code = OpCode::CallOnce, .options = {.subgraph = subgraph}};
}

} // namespace

class TestArena : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void ownCasesNeedWhatWasMeasured()
    {
        compareWithMeasured(test::dataDirectory(), {"ops", "nets", "forms", "faults"});
    }

    void publicModelsNeedWhatWasMeasured()
    {
        WEIR_REQUIRE_CORPUS();
        compareWithMeasured(*test::corpusDirectory(), {"real", "field"});
    }

    void variablesAreCountedByNameInAllSubgraphs()
    {
        const auto handle = [](const char* name) {
            return Operator{.code = OpCode::VarHandle, .options = {.variableName = name}};
        };
        Model model;
        model.operators = {handle("a"), handle("b"), handle("a")};
        model.addSubgraph({.operators = {handle("b"), handle("c")}});
        QCOMPARE(cpu::runtimeNeedsOf(model).resourceVariables, 3);
    }

    void anUnknownOperatorGetsAnAllowance()
    {
        ModelBuilder net;
        Model model = net.finish({net.apply(OpCode::Relu, {net.input({1, 100})})});
        QVERIFY(cpu::runtimeNeedsOf(model).arena.unknownOperators.empty());
        // The second has a kernel but no measurement, and the third lacks its options.
        for (const char* name : {"Mine", "SignalRfft", "TFLite_Detection_PostProcess"}) {
            model.operators[OperatorId{0}].code = OpCode::Custom;
            model.operators[OperatorId{0}].customCode = name;
            const cpu::ArenaNeeds arena = cpu::runtimeNeedsOf(model).arena;
            QCOMPARE(arena.unknownOperators, std::set<std::string>{name});
            QCOMPARE(arena.allowanceBytes, 6144);
        }
    }

    void aSubgraphLivesFromItsFirstCallToItsLast()
    {
        ModelBuilder net;
        Model model;
        model.operators = {callOf(1), callOf(1), callOf(1)};
        model.addSubgraph(net.finish({net.apply(OpCode::Relu, {net.input({4})})}));
        const cpu::Lifetimes lifetimes = cpu::lifetimesOf(model);
        const cpu::Lifetime input = lifetimes.tensors[model.subgraph(1).inputs[0]];
        QVERIFY(input.first <= lifetimes.operators[OperatorId{0}].last);
        QCOMPARE(input.last, lifetimes.operators[OperatorId{2}].last);
    }

    void nestedCallsDoNotMultiply()
    {
        // Walking every call would take 100^12 steps.
        Model model;
        model.operators.assign(100, callOf(1));
        for (int index = 1; index <= 12; ++index) {
            Model callee;
            callee.operators.assign(index < 12 ? 100 : 0, callOf(index + 1));
            model.addSubgraph(callee);
        }
        QCOMPARE_LT(cpu::lifetimesOf(model).operators[OperatorId{99}].last, 5000);
    }

    void thePlannerFillsTheLowestGap()
    {
        const std::vector<cpu::ArenaRequest> planned = {{16, {0, 1}, 0}, {16, {0, 1}, 48}};
        const auto headWith = [&](cpu::ArenaRequest buffer) {
            std::vector<cpu::ArenaRequest> buffers = planned;
            buffers.push_back(buffer);
            return cpu::headBytesOf(buffers);
        };
        QCOMPARE(headWith({32, {1, 1}}), 64);
        QCOMPARE(headWith({33, {1, 1}}), 64 + 48);
        QCOMPARE(headWith({33, {2, 2}}), 64);
    }

    void aCrowdOfBuffersIsStacked()
    {
        QCOMPARE(cpu::headBytesOf(std::vector<cpu::ArenaRequest>(100'000, {1, {0, 0}, -1})), 1'600'000);
    }
};

WEIR_TEST(TestArena)
#include "test_arena.moc"
