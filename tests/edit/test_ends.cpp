#include "edited.h"
#include "model/edit_record.h"
#include "report/edits.h"
#include "report/exports.h"
#include "report/text.h"
#include "support/compiled.h"
#include "support/model_builder.h"
#include "verify/run.h"
#include "verify/verification.h"

using namespace weir;
using namespace weir::test;

namespace {

const ModelEdits integerIo{.integerIo = true};
const ModelEdits channelsLast{.channelsLast = true};
const ModelEdits bothEdits{.integerIo = true, .channelsLast = true};

/// A convolution of 1x6x5x3 to 1x6x5x4, behind a channels-first interface of the type `outer`.
std::shared_ptr<const Model> wrapped(DataType outer, DataType inner, bool convertsFirst, bool convertsLast)
{
    ModelBuilder net(inner);
    TensorId x = net.input({1, 3, 6, 5}, outer);
    x = convertsFirst ? net.transpose(net.convert(x, inner), {0, 2, 3, 1})
                      : net.convert(net.transpose(x, {0, 2, 3, 1}), inner);
    x = net.conv(x, 4, {.kernel = 3});
    x = convertsLast ? net.convert(net.transpose(x, {0, 3, 1, 2}), outer)
                     : net.transpose(net.convert(x, outer), {0, 3, 1, 2});
    return loadBuilt(net.finish({x}));
}

} // namespace

class TestEnds : public QObject {
    Q_OBJECT

private slots:
    void stepsGoInEveryOrder()
    {
        using enum DataType;
        for (const auto& [outer, inner] : {std::pair(Float32, Int8), {Float32, Int16}, {UInt8, Int8}, {Int8, Int16}}) {
            const auto interfaceOf = [](DataType type, bool isLast) {
                return fmt::format("{0} {1} -> {0} {2}", nameOf(type), isLast ? "1x6x5x3" : "1x3x6x5",
                                   isLast ? "1x6x5x4" : "1x4x6x5");
            };
            for (const int order : {0, 1, 2, 3}) {
                const auto source = wrapped(outer, inner, (order & 1) != 0, (order & 2) != 0);
                QCOMPARE(verifiedInterfaceOf(source, integerIo), interfaceOf(inner, false));
                QCOMPARE(verifiedInterfaceOf(source, channelsLast), interfaceOf(outer, true));
                const SharedCompilation bare = compiledWith(source, bothEdits);
                QCOMPARE(verifiedInterfaceOf(*bare), interfaceOf(inner, true));
                QCOMPARE(bare->analysis.totals.npuOperators, 1);
                QCOMPARE(bare->analysis.totals.cpuOperators, 0);
            }
        }
    }

    /// Without Verify: the application's part is done here, from the export's own scales.
    void anApplicationGetsTensorFlowsOutputs()
    {
        const Case found = caseNamed("nets/float_interface");
        const Model exported = exportOf(*compiledWith(found.model(), integerIo));
        const Tensor& input = exported.tensors[exported.inputs[0]];
        const Tensor& output = exported.tensors[exported.outputs[0]];
        const DataSet data = found.dataSets().at(0);
        std::vector<std::int64_t> stored;
        std::ranges::transform(floatsOf(data.inputs[0]), std::back_inserter(stored), [&](float real) {
            return rangeOf(input.type).clamp(std::lround(real / input.scale()) + input.zeroPoint());
        });
        const Blob result = verify::run(exported, {bytesOf(stored, input.type)}).value().outputs.at(0);
        std::vector<float> reals;
        std::ranges::transform(numbersOf(output, result), std::back_inserter(reals),
                               [&](double value) { return output.scale() * (value - output.zeroPoint()); });
        WEIR_VERIFY_EMPTY(differenceOf(*found.model(), {bytesOf(reals)}, data.outputs));
        QCOMPARE(input.signatureName, "input");
        QCOMPARE(output.signatureName, "output_0");
    }

    void eachEndIsTakenByItself()
    {
        QCOMPARE(verifiedInterfaceOf(caseNamed("nets/multi_io").model(), integerIo),
                 "int8 1x10, int8 1x18x14x3, int16 1x9x7x2 -> int8 1x9x7x4, int8 1x9x7x16, int16 1x9x7x16, int8 1x20");
    }

    void aChainOfConversionsGoesWhole()
    {
        ModelBuilder net;
        const TensorId bytes = net.convert(net.input({1, 48}, DataType::Float32), DataType::UInt8);
        const TensorId x = net.conv(net.convert(net.reshape(bytes, {1, 4, 4, 3}), DataType::Int8), 4);
        const TensorId y = net.convert(net.convert(x, DataType::UInt8), DataType::Float32);
        QCOMPARE(verifiedInterfaceOf(loadBuilt(net.finish({y, x, y})), integerIo),
                 "int8 1x48 -> int8 1x4x4x4, int8 1x4x4x4, int8 1x4x4x4");
    }

    void severalReadersMustAgree()
    {
        const auto forked = [](bool isAlike, bool hasOtherEnd) {
            ModelBuilder net;
            const TensorId x = net.input({1, 4, 4, 3}, DataType::Float32);
            const TensorId left = net.convert(x, DataType::Int8);
            const TensorId right = net.convert(x, DataType::Int8);
            net[right].quantisation = net[left].quantisation;
            net[right].quantisation.scales[0] *= isAlike ? 1 : 2;
            const TensorId sum = net.add(net.conv(left, 3), right);
            return loadBuilt(net.finish({hasOtherEnd ? net.convert(sum, DataType::Float32) : sum}));
        };
        QCOMPARE(verifiedInterfaceOf(forked(true, false), integerIo), "int8 1x4x4x3 -> int8 1x4x4x3");
        WEIR_VERIFY_HOLDS(refusalOf(forked(false, false), integerIo), "operator 1 (QUANTIZE) reads it in another way");
        const SharedCompilation partly = compiledWith(forked(false, true), integerIo);
        QCOMPARE(verifiedInterfaceOf(*partly), "float32 1x4x4x3 -> int8 1x4x4x3");
        WEIR_VERIFY_HOLDS(partly->warnings.at(0), "input 0 stays as it is");
    }

    void aStepThatOthersNeedStays()
    {
        ModelBuilder net;
        const TensorId first = net.transpose(net.conv(net.input({1, 6, 5, 3}), 4), {0, 3, 1, 2});
        const auto source = loadBuilt(net.finish({first, net.mean(first, {2, 3})}));
        QCOMPARE(verifiedInterfaceOf(source, channelsLast), "int8 1x6x5x3 -> int8 1x6x5x4, int8 1x4x1x1");
    }

    void aFloatModelIsWrittenWithItsEdit()
    {
        ModelBuilder net;
        const TensorId x = net.transpose(net.input({1, 3, 6, 5}, DataType::Float32), {0, 2, 3, 1});
        const auto source = loadBuilt(net.finish({net.apply(OpCode::Tanh, {x})}));
        QCOMPARE(verifiedInterfaceOf(source, channelsLast), "float32 1x6x5x3 -> float32 1x6x5x3");
    }

    void anEditThatDoesNotApplyIsRefused()
    {
        const auto plain = caseNamed("nets/cascade_separable").model();
        WEIR_VERIFY_HOLDS(refusalOf(plain, integerIo), "--integer-io does not apply: the model has no QUANTIZE");
        WEIR_VERIFY_HOLDS(refusalOf(plain, channelsLast), "--channels-last does not apply: the model has no TRANSPOSE");
        WEIR_VERIFY_HOLDS(refusalOf(caseNamed("ops/transpose_to_nchw").model(), channelsLast), "without an operator");
        WEIR_VERIFY_HOLDS(refusalOf(caseNamed("faults/two_signatures").model(), integerIo), "has 2 signatures");
    }

    void layersAndPinsKeepTheirNumbers()
    {
        const auto source = caseNamed("nets/float_interface").model();
        Settings settings = settingsWith(integerIo);
        settings.pins = {{PinKind::KeepOnCpu, OperatorId{1}}};
        const SharedCompilation edited = compiled(source, settings);
        QCOMPARE(verifiedInterfaceOf(*edited), "int8 1x20x20x3 -> int8 1x24");
        const auto& layers = edited->analysis.layers;
        QCOMPARE(layers.size(), source->operators.size());
        QVERIFY(layers.at(0).placement == analyse::Placement::Removed && layers.at(0).type == "QUANTIZE");
        QVERIFY(layers.at(1).placement == analyse::Placement::Cpu && layers.at(1).type == "CONV_2D");
    }

    void theReportsSayWhatTheApplicationMustDo()
    {
        const SharedCompilation bytes = compiledWith(caseNamed("nets/uint8_interface").model(), integerIo);
        const std::vector<std::string> notes = report::editNotes(*bytes);
        QCOMPARE(notes.size(), 2U);
        QCOMPARE(notes[0], "Input 0 is now int8 1x20x20x3, not uint8 1x20x20x3. For each old value x, the application "
                           "must write x - 128.");
        WEIR_VERIFY_HOLDS(notes[1], "the old one is x + 128.");
        for (const std::string& text :
             {report::summaryText(*bytes), report::cSources(*bytes, {"m"}).header, report::reportJson(*bytes, "m")}) {
            WEIR_VERIFY_HOLDS(text, notes[1]);
        }

        const SharedCompilation both = compiledWith(wrapped(DataType::Float32, DataType::Int8, true, true), bothEdits);
        const Tensor& input = both->model->tensors[both->model->inputs[0]];
        WEIR_VERIFY_HOLDS(report::editNotes(*both).at(0), fmt::format("round(x / {})", input.scale()));
        WEIR_VERIFY_HOLDS(report::editNotes(*both).at(1), "in the order 0, 2, 3, 1, so the channels come last");
        QVERIFY(report::editNotes(*compiledWith(caseNamed("nets/uint8_interface").model(), {})).empty());
    }

    /// Each fault leaves a sound model that compiles rightly, so only the unedited source can show it.
    void verifyCatchesAFaultyEdit()
    {
        ModelBuilder net;
        const TensorId x = net.transpose(net.input({1, 4, 4, 4}, DataType::Float32), {0, 2, 3, 1});
        const TensorId inner = net.conv(net.convert(x, DataType::Int8), 4, {.kernel = 3});
        const auto source = loadBuilt(net.finish({net.convert(net.conv(inner, 4), DataType::Float32)}));
        const Model sound = *Compiler(source).editedModel(bothEdits).value();
        const auto verdictWith = [&](const std::function<void(Model&, EditRecord&)>& fault) {
            Model model = sound;
            EditRecord record = *sound.edits;
            fault(model, record);
            model.edits = std::make_shared<const EditRecord>(record);
            const SharedCompilation result = compiledWith(std::make_shared<const Model>(model), {});
            return verify::verifyModel(exportOf(*result), {.source = result->model}).value().verdict;
        };
        QCOMPARE(verdictWith([](Model&, EditRecord&) {}), verify::Verdict::Exact);
        QCOMPARE(verdictWith([](Model&, EditRecord& record) { record.inputs[0].order = {0, 3, 1, 2}; }),
                 verify::Verdict::Mismatch);
        QCOMPARE(
            verdictWith([](Model& model, EditRecord&) { model.tensors[model.inputs[0]].quantisation.scales[0] *= 2; }),
            verify::Verdict::Mismatch);
        QCOMPARE(
            verdictWith([&](Model& model, EditRecord& record) { model.outputs[0] = record.outputs[0].twin = inner; }),
            verify::Verdict::Mismatch);
    }

    void verifyTakesDataForTheNewInterface()
    {
        const SharedCompilation result =
            compiledWith(wrapped(DataType::Float32, DataType::Int8, false, true), bothEdits);
        const Model exported = exportOf(*result);
        const Values inputs = seededInputs(exported, 5);
        const auto verification =
            verify::verifyModel(exported, {.source = result->model, .inputSets = {inputs}}).value();
        QCOMPARE(verification.verdict, verify::Verdict::Exact);
        QVERIFY(verification.outputs.at(0).actual == verify::run(exported, inputs).value().outputs.at(0));
        WEIR_VERIFY_HOLDS(verification.summary, "run without the edits");
    }
};

WEIR_TEST(TestEnds)
#include "test_ends.moc"
