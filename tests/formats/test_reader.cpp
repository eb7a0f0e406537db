#include "base/invariant.h"
#include "formats/formats.h"
#include "raw_model.h"
#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <random>

using namespace weir;
using namespace std::string_literals;

namespace {

Result<Model> readRaw(const test::RawStyle& style)
{
    return formats::readModel(share(test::rawModel(style)));
}

bool isCheapToRun(const Model& model)
{
    const auto isSmall = [](const Tensor& tensor) { return tensor.elements() < 100'000; };
    return std::all_of(model.tensors.begin(), model.tensors.end(), isSmall);
}

} // namespace

class TestReader : public QObject {
    Q_OBJECT

private slots:
    /// A row's name is part of the message that it must give.
    void foreignFilesAreExplained_data()
    {
        QTest::addColumn<std::string>("bytes");
        QTest::newRow("the file is empty") << ""s;
        QTest::newRow("truncated: 5 B") << "\x1c\0\0\0T"s;
        QTest::newRow("git lfs pull") << "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 12\n"s;
        QTest::newRow("ONNX") << "\x08\x07\x12\x07pytorch\x1a"s;
        QTest::newRow("Keras .h5") << "\x89HDF\r\n\x1a\n"s;
        QTest::newRow("a Keras model") << "PK\3\4....metadata.json{\"keras_version\""s;
        QTest::newRow("PyTorch") << "PK\3\4....archive/data.pkl"s;
        QTest::newRow("begins as a TOSA graph") << "\x10\0\0\0TOSA\0\0"s;
        QTest::newRow("begins as an ExecuTorch program") << "\x10\0\0\0"s + "ET12\0\0"s;
        QTest::newRow("the format that Weir reads, ET12") << "\x10\0\0\0"s + "ET13"s;
        QTest::newRow("tensor data (.ptd)") << "\x10\0\0\0"s + "FT01"s;
        QTest::newRow("web page") << "<!DOCTYPE html>\n<html>"s;
        QTest::newRow("not 'TFL3'") << std::string(64, '\1');
    }

    void foreignFilesAreExplained()
    {
        QFETCH(std::string, bytes);
        WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share({bytes.begin(), bytes.end()}))),
                          QTest::currentDataTag());
    }

    void everyTruncationIsRefused()
    {
        // The last few bytes may be padding.
        const Blob file = *test::caseNamed("ops/conv_1x1").model()->file;
        for (auto end = file.begin() + 8; end < file.end() - 16; ++end) {
            WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share({file.begin(), end}))), "truncated");
        }
    }

    void oldFilesSetOnlyTheSmallOpcode()
    {
        const Model model = readRaw({.oldOpcodeOnly = true}).value();
        QCOMPARE(model.operators.front().code, OpCode::Mul);
        QCOMPARE(model.operators.front().options.activation, FusedActivation::Relu6);
        QCOMPARE(model.operators.back().typeName(), "Mine");
        QCOMPARE(model.tensors[model.inputs[0]].quantisation, (Quantisation{{0.5F}, {0}}));
        QCOMPARE(model.tensors[model.outputs[0]].signatureName, "scores");
    }

    void dataMayFollowTheFlatBuffer()
    {
        QCOMPARE(*readRaw({.dataOutside = true}).value().tensors[TensorId{2}].data, (Blob{1, 2, 3, 4}));
        Blob file = test::rawModel({.dataOutside = true});
        file.resize(file.size() - 5);
        WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share(file))),
                          "tensor 2 ('factor'): its data lie beyond the end");
    }

    void unreadableConstantsAreRefused()
    {
        WEIR_VERIFY_HOLDS(test::errorOf(readRaw({.externalBuffer = true})), "in another file");
        WEIR_VERIFY_HOLDS(test::errorOf(readRaw({.metadata = {"COMPRESSION_METADATA"}})), "compression");
    }

    void whatOnlyTheRuntimeKnowsIsOpaque()
    {
        QVERIFY(readRaw({.sparse = true}).value().tensors[TensorId{2}].isOpaque);
        const Tensor product = readRaw({.dynamicOutput = true}).value().tensors[TensorId{3}];
        QVERIFY(!product.isOpaque && product.elements() > 1);
        QVERIFY(product.statedShape == Shape({1, 1}));
    }

    void aSmallFileCannotUnpackToMuch()
    {
        namespace wire = tflite::wire;
        flatbuffers::FlatBufferBuilder out;
        const std::vector tensors(100'000,
                                  wire::CreateTensor(out, 0, {}, 0, out.CreateString(std::string(100'000, 'x'))));
        const std::vector graphs = {wire::CreateSubGraphDirect(out, &tensors)};
        wire::FinishModelBuffer(out, wire::CreateModelDirect(out, 3, nullptr, &graphs));
        WEIR_VERIFY_HOLDS(
            test::errorOf(formats::readModel(share({out.GetBufferPointer(), out.GetBufferPointer() + out.GetSize()}))),
            "far more than its own size");
    }

    void tooManyOperatorsAreRefused()
    {
        Model model;
        model.operators.resize(100'001);
        WEIR_VERIFY_HOLDS(test::errorOf(formats::readModel(share(tflite::writeModel(model)))), "100,001 operators");
    }

    void writingKeepsTheMeaning_data() { test::addCaseRows({"ops", "nets", "forms"}); }

    void writingKeepsTheMeaning()
    {
        const auto model = test::currentCase().model();
        const test::Values inputs = test::currentCase().dataSets().front().inputs;
        QVERIFY(reference::runModel(*test::loadBuilt(*model), inputs).value() ==
                reference::runModel(*model, inputs).value());
    }

    /// Whatever is accepted must run and export without a crash or a broken invariant. Sanitisers see more.
    void damagedFilesAreRefusedOrHarmless()
    {
        const int rounds = std::max(qEnvironmentVariableIntValue("WEIR_MUTATIONS"), 30);
        std::mt19937 random(1);
        int accepted = 0;
        int refused = 0;
        for (const char* group : {"ops", "forms"}) {
            for (const test::Case& each : test::casesOf(group)) {
                const Blob sound = *each.model()->file;
                for (int round = 0; round < rounds; ++round) {
                    Blob file = sound;
                    for (int i = 0; i <= round % 3; ++i) {
                        const auto byte = static_cast<std::uint8_t>(random() % 2 == 0 ? random() % 8 : random());
                        file[random() % file.size()] = byte;
                    }
                    const auto model = formats::readModel(share(file));
                    ++(model ? accepted : refused);
                    if (model && isCheapToRun(*model)) {
                        static_cast<void>(reference::runModel(*model, each.dataSets().front().inputs));
                        static_cast<void>(formats::writePackage(*model, test::allOnCpu(*model)));
                    }
                }
            }
        }
        QVERIFY(accepted > 0 && refused > 0);
    }
};

WEIR_TEST(TestReader)
#include "test_reader.moc"
