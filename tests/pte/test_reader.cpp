#include "model/limits.h"
#include "pte/programs.h"

using namespace weir;
using test::PteLayout;
using test::PteMethod;

namespace {

std::string refusalOf(const std::function<void(PteMethod&)>& damage)
{
    static const test::SampleProgram sample;
    std::vector<PteMethod> methods = sample.methods;
    damage(methods.back());
    return test::errorOf(formats::readModel(share(test::writePte(methods))));
}

} // namespace

class TestReader : public QObject {
    Q_OBJECT

    test::SampleProgram m_sample;

private Q_SLOTS:
    void everyLayoutGivesTheSameProgram()
    {
        for (const PteLayout layout : {PteLayout::Inline, PteLayout::Segments, PteLayout::NamedData, PteLayout::Old}) {
            const Model model = test::programOf(m_sample.methods, layout);
            const pte::Method& method = model.ptePart->method();
            QCOMPARE(model.ptePart->methods->size(), 3U);
            QCOMPARE(method.name, "forward");
            QCOMPARE(method.plannedBytes(), 9216);
            QCOMPARE(method.cpuCalls(), 5);
            QCOMPARE(method.scratchBytes(), m_sample.graphs[2]->program.arenaBytes);
            for (int index = 0; index < 3; ++index) {
                const pte::Delegate& read = method.delegates.at(index);
                const pte::Delegate& written = m_sample.forward().delegates.at(index);
                QVERIFY(*read.payload == *written.payload && *read.constants == *written.constants);
                QCOMPARE(read.outputs.at(0).offset, written.outputs.at(0).offset);
                QCOMPARE(elementsOf(read.outputs.at(0).shape), elementsOf(written.outputs.at(0).shape));
                QCOMPARE(read.system + ' ' + read.memoryMode, "Ethos_U55_Deep_Embedded Shared_Sram");
                QCOMPARE_GT(read.bytes, std::ssize(*read.payload) + std::ssize(*read.constants));
            }
        }
    }

    void aDelegateHasTheScalesAroundIt()
    {
        const Model delegate = *pte::partNamed(test::programOf(m_sample.methods), {.delegate = 2});
        const Tensor& input = delegate.tensors[delegate.inputs.at(0)];
        const Tensor& output = delegate.tensors[delegate.outputs.at(0)];
        QCOMPARE(std::pair(input.scale(), input.zeroPoint()), std::pair(0.5F, 0));
        QCOMPARE(std::pair(output.scale(), output.zeroPoint()), std::pair(2.0F, 7));
        QCOMPARE(formatShape(output.shape), "1x8x8x24");
    }

    void anotherBackendsOutputsAreThoseWithoutAValue()
    {
        const Model decode = *pte::partNamed(test::programOf(m_sample.methods), {"decode"});
        const Operator& call = decode.operators[OperatorId{1}];
        QCOMPARE(call.customCode, "VgfBackend delegate");
        QVERIFY(call.inputs == decode.operators[OperatorId{0}].outputs);
        QVERIFY(call.outputs == decode.operators[OperatorId{2}].inputs);
    }

    void listsAndMovesAreFollowed()
    {
        PteMethod method{.name = "forward"};
        const int list = method.add(std::vector{method.input({2}), method.input({3})});
        const int joined = method.kernel("aten::cat", {list}, {{5}});
        method.outputs = {method.add(test::PteTensor{{5}})};
        method.instructions.push_back({test::PteInstruction::Kind::Move, 0, {joined, method.outputs[0]}});
        const Model model = test::programOf({method});
        QVERIFY(model.operators.front().inputs == model.inputs && model.inputs.size() == 2);
        QVERIFY(model.operators.front().outputs == model.outputs);
    }

    void aWrongNameListsWhatThereIs()
    {
        const Model model = test::programOf(m_sample.methods);
        WEIR_VERIFY_HOLDS(test::errorOf(pte::partNamed(model, {"encode"})), "'get_size', 'decode', 'forward'");
        WEIR_VERIFY_HOLDS(test::errorOf(pte::partNamed(model, {"decode", 0})), "no Ethos-U delegate 0; it has 1");
    }

    void everyTruncationIsRefused()
    {
        for (const Blob& file : {test::writePte(m_sample.methods, PteLayout::Segments),
                                 test::writePte({test::methodAround(m_sample.forward().delegates[0])}),
                                 test::bytesAt(test::dataDirectory() / "pte/two_delegates.pte")}) {
            // The last few bytes may be padding.
            for (auto end = file.begin() + 8; end < file.end() - 16; ++end) {
                WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share({file.begin(), end}))), "truncated");
            }
        }
    }

    void damageIsNamed()
    {
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.instructions[1].index = 9; }),
                          "method 'forward': instruction 1: it calls delegate 9, but there are 3");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.instructions[0].index = -1; }), "it calls operator -1");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.outputs = {99}; }), "its outputs: it names value 99");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.instructions[1].arguments.pop_back(); }),
                          "it gives delegate 0 1 tensor, but that has 1 input and 1 output");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.plannedBuffers = {-1}; }), "planned buffer 1 has -1 bytes");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.delegates[1].inputs[0].offset = -16; }),
                          "delegate 1: block 'inputs': a tensor's offset is -16");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.delegates[0].outputs[0].type = DataType::Int64; }), "8 bytes");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.delegates[0].payload.reset(); }), "does not begin with");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.add(test::PteTensor{.shape = {99}, .constant = Blob(4)}); }),
                          "beyond the end of their segment");
        WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share(test::writePte(m_sample.methods, PteLayout::Ptd)))),
                          "If they are in a .ptd");
        WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share(test::writePte({})))), "no method");
    }

    void theLimitsHold()
    {
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.input({1 << 20, 1 << 20}); }), "beyond Weir's limit");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.input(Shape(9, 1)); }), "9 axes");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.delegates[0].scratchBytes = INT32_MAX; }), "Weir's limit");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) { m.instructions.resize(limits::operators, m.instructions[0]); }),
                          "more instructions than Weir's limit");
        WEIR_VERIFY_HOLDS(refusalOf([](PteMethod& m) {
                              m.instructions[0].arguments.assign(10'000, m.add(std::vector<int>(10'000, 0)));
                          }),
                          "far more than its own size");
    }
};

WEIR_TEST(TestReader)
#include "test_reader.moc"
