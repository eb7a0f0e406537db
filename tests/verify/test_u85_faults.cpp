#include "editable_file.h"
#include "formats/formats.h"
#include "npu/read_program.h"
#include "npu/u85/registers.h"
#include "support/runner.h"
#include "verify/read_file.h"
#include "verify/u85/judge.h"
#include "verify/u85/output_stage.h"

#include <QTest>

using namespace weir;
using npu::RegisterValue;

namespace {

namespace u85field = npu::u85::field;
using U85Code = npu::u85::Code;

/// One of Vela's U85 files of one stream, as a list of instructions in which a test can plant a fault.
class EditableStream {
public:
    struct Line {
        U85Code code;
        RegisterValue value = 0;
    };

    explicit EditableStream(std::string_view name, const std::string& profile = "u85-256-perf")
        : source(test::caseNamed(name).model()), m_compiled(*test::modelAt(test::caseNamed(name).velaFile(profile))),
          m_payload(npu::readPayload(*m_compiled.tensors[op().inputs[0]].data).value())
    {
        constants = *m_compiled.tensors[op().inputs[1]].data;
        npu::u85::Registers::forEachCommand(m_payload.words, [&](U85Code code, int word) {
            lines.push_back({code, npu::u85::Registers::rowOf(code).valueAt(&m_payload.words[word])});
        });
    }

    [[nodiscard]] const Operator& op() const { return m_compiled.operators.front(); }
    [[nodiscard]] auto find(U85Code code) { return std::ranges::find(lines, code, &Line::code); }

    [[nodiscard]] Model rebuilt() const
    {
        std::vector<std::uint32_t> words;
        for (const auto& [code, value] : lines) {
            const auto& row = npu::u85::Registers::rowOf(code);
            words.push_back(static_cast<std::uint32_t>(row.isLong() ? value >> 32 : value) << 16 | row.bits);
            if (row.isLong()) {
                words.push_back(static_cast<std::uint32_t>(value));
            }
        }
        Model model = m_compiled;
        model.tensors[op().inputs[0]].data = share(npu::payloadOf(words, m_payload.accelerator));
        model.tensors[op().inputs[1]].data = share(Blob(constants));
        return model;
    }

    [[nodiscard]] verify::CompiledFile file() const { return verify::readCompiledFile(rebuilt(), {}).value(); }
    [[nodiscard]] QString rules() const { return test::rulesIn(verify::checkStreams(rebuilt()).value()); }
    [[nodiscard]] Result<verify::Verification> verified() const
    {
        return verify::verifyModel(rebuilt(), {.source = source});
    }
    [[nodiscard]] QString verdict() const { return test::verdictOf(verified().value()); }

    [[nodiscard]] QString rulesGiven(const verify::ExpectedAccesses& expected) const
    {
        return test::rulesIn(verify::checkStreamsAndDataflow(rebuilt(), expected).value());
    }

    std::shared_ptr<const Model> source;
    std::vector<Line> lines;
    Blob constants;

private:
    Model m_compiled;
    npu::Payload m_payload;
};

std::vector<program::Kernel*> kernelsIn(verify::CommandStream& stream)
{
    std::vector<program::Kernel*> kernels;
    for (program::Command& command : stream.commands) {
        if (auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            kernels.push_back(kernel);
        }
    }
    return kernels;
}

/// Where the first weight stream of a stream's last kernel lies among the constants.
Bytes originOfWeights(const program::Kernel& kernel, const verify::CommandStream& stream)
{
    const Bytes address = kernel.weights.cores[0].begin;
    Bytes origin = address;
    for (const program::Command& command : stream.commands) {
        const auto* dma = std::get_if<program::Dma>(&command.action);
        if (dma != nullptr && dma->destinationRegion == kernel.weights.region && address >= dma->destination &&
            address < dma->destination + dma->length) {
            origin = dma->source + address - dma->destination;
        }
    }
    return origin;
}

/// What a stream is meant to do, if each kernel writes a whole value and each of its inputs begins where one does.
class Intention {
public:
    explicit Intention(const EditableStream& editable) : m_file(editable.file())
    {
        const Model model = editable.rebuilt();
        verify::ExpectedSegment segment;
        for (const TensorId id : model.inputs) {
            segment.inputs.push_back(add({program::arenaRegion, m_file.offsets.at(id)}, {model.tensors[id].bytes()}));
        }
        for (const program::Command& command : m_file.streams[0].commands) {
            const auto* kernel = std::get_if<program::Kernel>(&command.action);
            if (kernel != nullptr || std::holds_alternative<program::Dma>(command.action)) {
                segment.commands.push_back({static_cast<int>(expected.operations.size())});
                expected.operations.push_back(kernel != nullptr ? operationOf(*kernel) : verify::ExpectedOperation{});
            }
        }
        segment.outputs = {m_latest.at({program::arenaRegion, m_file.offsets.at(model.outputs[0])})};
        expected.subgraphs = {segment};
        const std::vector<TensorId>& operands = editable.op().inputs;
        for (std::size_t i = 0; i < segment.inputs.size(); ++i) {
            const TensorId id = operands[operands.size() - segment.inputs.size() + i];
            segment.inputs[i] =
                expected.subgraphs[0].inputs.at(std::ranges::find(model.inputs, id) - model.inputs.begin());
        }
        expected.segments = {segment};
    }

    verify::ExpectedAccesses expected;

private:
    using Place = std::pair<int, Bytes>;

    static Place placeOf(const program::FeatureMap& map) { return {map.region, map.isChained() ? 0 : map.bases[0]}; }

    verify::ContentId add(Place place, const verify::Content& content)
    {
        return m_latest[place] = expected.contents.add(content);
    }

    verify::ContentView viewOf(const program::FeatureMap& map, Extent size) const
    {
        const auto found = m_latest.find(placeOf(map));
        const Bytes pixel = Bytes{size.depth} * program::bytesOf(map.type);
        return {found != m_latest.end() ? found->second : none<verify::ContentId>, 0, size.width * pixel, pixel};
    }

    verify::ExpectedOperation operationOf(const program::Kernel& kernel)
    {
        verify::ExpectedOperation operation{.window = kernel.window};
        operation.input = kernel.hasIfm() ? viewOf(kernel.ifm, kernel.ifmSize()) : verify::ContentView{};
        operation.secondInput = kernel.hasIfm2() ? viewOf(kernel.ifm2, kernel.ifm2Size()) : verify::ContentView{};
        const Extent size = kernel.ofmSize();
        add(placeOf(kernel.ofm),
            {size.elements() * program::bytesOf(kernel.ofm.type), kernel.ofm.layout, size.width, size.depth});
        operation.output = viewOf(kernel.ofm, size);
        return operation;
    }

    verify::CompiledFile m_file;
    std::map<Place, verify::ContentId> m_latest;
};

} // namespace

/// Each test first shows that the stream passes without its fault.
class TestU85Faults : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void roundingModes()
    {
        using enum program::Rounding;
        struct Example {
            std::int64_t value;
            program::Scale scale;
            int offset;
            std::array<std::int64_t, 6> results;
        };
        const std::array modes = {Double, Natural, DoubleAsymmetric, Symmetric, Truncate, Floor};
        for (const Example& example : {Example{5, {1U << 30, 32}, 0, {2, 1, 2, 1, 1, 1}},
                                       {-5, {1U << 30, 32}, 0, {-1, -1, -1, -1, -1, -2}},
                                       {-6, {1U << 30, 32}, 0, {-2, -1, -1, -2, -1, -2}},
                                       {-3, {1U << 30, 31}, 0, {-1, -1, -1, -2, -1, -2}},
                                       {5, {1U << 15, 17}, 15, {2, 1, 2, 1, 1, 1}}}) {
            for (std::size_t i = 0; i < modes.size(); ++i) {
                QCOMPARE(verify::u85::Scaler(example.scale, modes[i], example.offset)(example.value),
                         example.results[i]);
            }
        }
    }

    void flagsJustTheCasesThatVelaGetsWrong()
    {
        QStringList flagged;
        for (const test::Case& each : test::casesOf("ops")) {
            const auto files = each.velaU85Files();
            if (files.contains("u85-256-perf") &&
                !verify::verifyModel(*test::modelAt(files.at("u85-256-perf")), {.source = each.model()})
                     .value()
                     .passed()) {
                flagged << QString::fromStdString(each.name).mid(4);
            }
        }
        QCOMPARE(flagged.join(' '),
                 "add_plain_i32 conv_bias32_i16 matmul_broadcast mul_plain_i32 reduce_max_over_depth sum_over_hw");
    }

    void formatAndBounds()
    {
        const EditableStream legal("ops/conv_3x3_same");
        QCOMPARE(legal.rules(), "");
        EditableStream endless = legal;
        endless.lines.erase(endless.find(U85Code::Stop));
        QCOMPARE(endless.rules(), "stream-format");
        EditableStream unset = legal;
        unset.lines.erase(unset.find(U85Code::OfmBase0));
        QCOMPARE(unset.rules(), "stream-format");
        EditableStream outside = legal;
        outside.find(U85Code::OfmBase0)->value += 1 << 20;
        QCOMPARE(outside.rules(), "bounds");
    }

    void branchesNeedEmptyQueues()
    {
        EditableStream stream("ops/avgpool_3x3_same");
        const RegisterValue stop = 4 * (stream.file().streams[0].commands.back().ownWord() + 1);
        EditableStream hasty = stream;
        hasty.lines.insert(hasty.find(U85Code::Stop), {U85Code::Branch, stop + 8});
        QCOMPARE(hasty.rules(), "branch");
        stream.lines.insert(stream.find(U85Code::Stop), {{U85Code::KernelWait}, {U85Code::Branch, stop + 12}});
        QCOMPARE(stream.verdict(), "exact");
    }

    void aChainReadsAtMostThreeMaps()
    {
        verify::CompiledFile file = EditableStream("ops/squared_difference_basic").file();
        std::vector<program::Command>& commands = file.streams[0].commands;
        const std::vector<program::Kernel*> kernels = kernelsIn(file.streams[0]);
        // The last chain squares a map. Its links become further products with that map.
        const program::Kernel square = *kernels.at(kernels.size() - 2);
        const program::FeatureMap output = kernels.back()->ofm;
        const auto rulesWith = [&](int links) {
            commands = {{square}};
            for (int link = 1; link <= links; ++link) {
                program::Kernel product = square;
                product.ifm = std::get<program::Kernel>(commands.back().action).ofm;
                product.ofm.region += link;
                product.ofm = link == links ? output : product.ofm;
                commands.push_back({product});
            }
            verify::FindingsLog log;
            std::ignore = verify::u85::judge().checkStreams(file.streams, log, {});
            return test::rulesIn(log.take());
        };
        QCOMPARE(rulesWith(1), "");
        QCOMPARE(rulesWith(2), "chain-inputs");
    }

    void wrongScaleInEachMemberOfAChain()
    {
        const EditableStream legal("nets/cascade_elementwise");
        QCOMPARE(legal.verdict(), "exact");
        std::set<OperatorId> blamed;
        for (std::size_t i = 0; i < legal.lines.size(); ++i) {
            if (legal.lines[i].code == U85Code::OfmZeroPoint) {
                EditableStream faulty = legal;
                faulty.lines[i].value ^= 8;
                const verify::Verification verification = faulty.verified().value();
                QCOMPARE(test::verdictOf(verification), "mismatch");
                blamed.insert(verification.firstDifference->layer);
            }
        }
        QCOMPARE_GT(blamed.size(), 3U);
    }

    void droppedWaits()
    {
        const EditableStream legal("nets/squeeze_excite");
        QCOMPARE(legal.verdict(), "exact");
        for (const auto& [wait, rule] :
             {std::pair{U85Code::DmaWait, "dma-wait"}, {U85Code::KernelWait, "kernel-wait"}}) {
            EditableStream faulty = legal;
            QVERIFY(std::erase_if(faulty.lines, [code = wait](const auto& line) { return line.code == code; }) > 0);
            QCOMPARE(faulty.rules(), rule);
        }
    }

    void damagedOrMisnamedWeights()
    {
        std::set<program::WeightCoding> codings;
        for (const auto& [name, profile] : {std::pair{"ops/conv_3x3_same", "u85-256-perf"},
                                            {"ops/conv_3x3_same_u8", "u85-1024-ded"},
                                            {"ops/conv_depth1_to_1", "u85-256-perf"},
                                            {"nets/sandwich_simple", "u85-512-sram"}}) {
            const EditableStream legal(name, profile);
            QCOMPARE(legal.verdict(), "exact");
            verify::CompiledFile file = legal.file();
            const program::Kernel& kernel = *kernelsIn(file.streams[0]).back();
            codings.insert(kernel.weightCoding);
            for (const RegisterValue bit : {u85field::fastWeights(1), u85field::sparseWeights(1)}) {
                EditableStream misnamed = legal;
                for (EditableStream::Line& line : misnamed.lines) {
                    line.value ^= line.code == U85Code::WeightFormat ? bit : 0;
                }
                // The one channel of the sparse layer lies in the same place in the dense order.
                const bool isHarmless = kernel.weightCoding.isSparse && bit == u85field::sparseWeights(1);
                QVERIFY2(misnamed.verified().value().passed() == isHarmless, name);
            }
            EditableStream damaged = legal;
            const auto first = damaged.constants.begin() + originOfWeights(kernel, file.streams[0]);
            std::transform(first, first + 16, first, [](std::uint8_t byte) { return byte ^ 0x55; });
            QVERIFY2(!damaged.verified().value().passed(), name);
        }
        QVERIFY(std::ranges::any_of(codings, &program::WeightCoding::isFast));
        QVERIFY(std::ranges::any_of(codings, &program::WeightCoding::isSparse));
    }

    void dataflowThroughAChain()
    {
        const EditableStream stream("ops/squared_difference_basic");
        const verify::ExpectedAccesses legal = Intention(stream).expected;
        QCOMPARE(stream.rulesGiven(legal), "");
        for (std::size_t i = 1; i < legal.operations.size(); ++i) {
            verify::ExpectedAccesses other = legal;
            other.operations[i].input.content = other.operations[i].output.content;
            QVERIFY(!stream.rulesGiven(other).isEmpty());
        }
    }

    void dataflowOfAReversedOutput()
    {
        const EditableStream stream("ops/reverse_width");
        verify::ExpectedAccesses expected = Intention(stream).expected;
        QVERIFY(stream.rulesGiven(expected).contains("wrong-operand"));
        verify::ContentView& output = expected.operations.at(0).output;
        output.offset = output.strideY - output.strideX;
        output.strideX = -output.strideX;
        QCOMPARE(stream.rulesGiven(expected), "");
    }

    void dataflowOfATransposedOutput()
    {
        const EditableStream stream("ops/transpose_hw");
        verify::ExpectedAccesses expected = Intention(stream).expected;
        QVERIFY(stream.rulesGiven(expected).contains("wrong-operand"));
        std::swap(expected.operations.at(0).output.strideY, expected.operations[0].output.strideX);
        QCOMPARE(stream.rulesGiven(expected), "");
    }

    void dataflowOfAGather()
    {
        EditableStream stream("ops/add_basic_i16");
        verify::ExpectedAccesses expected = Intention(stream).expected;
        const auto offsets = stream.file().offsets;
        const Model model = stream.rebuilt();
        const auto addressOf = [&](TensorId id) { return static_cast<RegisterValue>(offsets.at(id)); };
        const Bytes run = model.tensors[model.outputs[0]].bytes() / 2;
        const auto length = static_cast<RegisterValue>(run);
        const RegisterValue runs = u85field::dmaMode(1) | program::arenaRegion;
        stream.lines = {{U85Code::DmaSourceRegion, runs | u85field::indexed(1)},
                        {U85Code::DmaDestinationRegion, runs},
                        {U85Code::DmaSource, addressOf(model.inputs[0])},
                        {U85Code::DmaDestination, addressOf(model.outputs[0])},
                        {U85Code::DmaLength, length},
                        {U85Code::DmaSize0, 2},
                        {U85Code::DmaSourceStride0, length},
                        {U85Code::DmaDestinationStride0, length},
                        {U85Code::DmaIndexRegion, program::arenaRegion},
                        {U85Code::DmaIndices, addressOf(model.inputs[1])},
                        {U85Code::DmaLargestIndex, 1},
                        {U85Code::DmaStart},
                        {U85Code::DmaWait},
                        {U85Code::Stop, 0xFFFF}};
        verify::ExpectedOperation& gather = expected.operations.at(0);
        gather.input.strideX = gather.output.strideX = run;
        gather.secondInput.strideX = sizeof(std::int32_t);
        // Vela lays the sum over an input, which a DMA may not.
        const QString others = stream.rules();
        QCOMPARE(stream.rulesGiven(expected), others);
        stream.find(U85Code::DmaIndices)->value += 16;
        QVERIFY(stream.rulesGiven(expected).contains("stale-read"));
    }

    void aLoopCannotAskForHours()
    {
        EditableStream stream("ops/avgpool_3x3_same");
        stream.lines = {{U85Code::Branch, 0}, {U85Code::Stop, 0xFFFF}};
        QVERIFY(test::mentions(stream.verified().error().message, "does not end"));
    }

    void aSmallFileCannotAskForGigabytes()
    {
        EditableStream stream("ops/avgpool_3x3_same");
        for (const U85Code code : {U85Code::OfmHeight, U85Code::OfmWidth, U85Code::OfmHeight0, U85Code::OfmWidth0,
                                   U85Code::IfmHeight0, U85Code::IfmWidth0}) {
            stream.find(code)->value = 60'000;
        }
        for (const U85Code code :
             {U85Code::IfmStrideX, U85Code::IfmStrideY, U85Code::OfmStrideX, U85Code::OfmStrideY}) {
            stream.find(code)->value = 0;
        }
        QVERIFY(test::mentions(stream.verified().error().message, "too large to simulate"));
        QVERIFY(!npu::readProgram(stream.rebuilt()));
    }
};

WEIR_TEST(TestU85Faults)
#include "test_u85_faults.moc"
