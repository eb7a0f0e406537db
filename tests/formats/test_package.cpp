#include "base/invariant.h"
#include "formats/formats.h"
#include "raw_model.h"
#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/model_builder.h"
#include "support/runner.h"

using namespace weir;

namespace {

namespace wire = tflite::wire;

Result<Blob> passThrough(const Blob& file)
{
    const Model model = formats::readModel(share(file)).value();
    return formats::writePackage(model, test::allOnCpu(model));
}

const wire::SubGraph& mainOf(const Blob& file)
{
    return *wire::GetModel(file.data())->subgraphs()->Get(0);
}

Blob blobOf(const flatbuffers::Vector<std::uint8_t>* bytes)
{
    return bytes ? Blob(bytes->begin(), bytes->end()) : Blob();
}

/// Convolution, softmax, convolution; the softmax is left to the CPU, and a last NPU step has no activations.
struct Sandwich {
    Sandwich()
    {
        ModelBuilder net;
        const TensorId a = net.input({1, 2, 2, 3});
        const TensorId b = net.conv(a, 4);
        const TensorId c = net.softmax(b);
        const TensorId d = net.conv(c, 4);
        source = test::loadBuilt(net.finish({d}));
        const SharedBlob constants = share(Blob(48, 7));
        container = {.steps = {{none<OperatorId>, share(Blob(36, 1)), {a}, {b}, constants},
                               {OperatorId{1}},
                               {none<OperatorId>, share(Blob(40, 2)), {c}, {d}, constants},
                               {none<OperatorId>, share(Blob(44, 3)), {}, {}, constants}},
                     .arenaBytes = 32,
                     .offsets = {{a, 0}, {b, 16}, {c, 0}, {d, 16}}};
    }

    [[nodiscard]] Blob write() const { return formats::writePackage(*source, container).value(); }

    std::shared_ptr<const Model> source;
    formats::Package container;
};

/// One stored file, "a", holding "hi", with offsets that count from `start`.
Blob zipArchive(std::int64_t start)
{
    const auto words = [](std::vector<std::int64_t> values) { return bytesOf(values, DataType::Int16); };
    Blob zip;
    for (const Blob& part :
         {words({0x4B50, 0x0403, 10, 0, 0, 0, 0, 0x2AAC, 0xD893, 2, 0, 2, 0, 1, 0}), Blob{'a', 'h', 'i'},
          words({0x4B50, 0x0201, 10, 10, 0, 0, 0, 0, 0x2AAC, 0xD893, 2, 0, 2, 0, 1, 0, 0, 0, 0, 0, 0, start, 0}),
          Blob{'a'}, words({0x4B50, 0x0605, 0, 0, 1, 1, 47, 0, start + 33, 0, 0})}) {
        zip.insert(zip.end(), part.begin(), part.end());
    }
    return zip;
}

} // namespace

class TestPackage : public QObject {
    Q_OBJECT

private slots:
    void stepsAndPlanComeBack()
    {
        const Sandwich sandwich;
        const Model compiled = formats::readModel(share(sandwich.write())).value();
        QVERIFY(formats::isCompiled(compiled) && !formats::isCompiled(*sandwich.source));
        const formats::Package read = formats::readPackage(compiled).value();
        QCOMPARE(read.steps.size(), 4);
        QCOMPARE(read.steps[1].cpuOperator, OperatorId{1});
        QCOMPARE(*read.steps[2].payload, Blob(40, 2));
        QCOMPARE(*read.steps[2].constants, Blob(48, 7));
        QCOMPARE(read.arenaBytes, 32);
        QCOMPARE(read.fastBytes, 16);
        QCOMPARE(read.offsets.size(), 4);
        QCOMPARE(read.offsets.at(compiled.outputs[0]), 16);
        // Four activations, three streams, and one each of constants, scratch and fast scratch.
        QCOMPARE(compiled.tensors.count(), 10);
        WEIR_VERIFY_HOLDS(test::errorOf(formats::writePackage(compiled, {})), "already compiled");
    }

    void npuOperatorsAreAsTheRuntimeNeeds()
    {
        const Blob file = Sandwich().write();
        const wire::Operator& last = *mainOf(file).operators()->Get(3);
        QVERIFY(last.outputs() != nullptr);
        QCOMPARE(blobOf(last.custom_options()), (Blob{1, 4, 1}));
        QVERIFY(mainOf(file).operators()->Get(1)->custom_options() == nullptr);
        for (const wire::Buffer* buffer : *wire::GetModel(file.data())->buffers()) {
            QVERIFY(!buffer->data() || (buffer->data()->data() - file.data()) % 16 == 0);
        }
    }

    void noRegionIsEmpty()
    {
        Sandwich sandwich;
        sandwich.container = {
            .steps = {{none<OperatorId>, share(Blob(36, 1))}, {OperatorId{0}}, {OperatorId{1}}, {OperatorId{2}}}};
        const Model compiled = formats::readModel(share(sandwich.write())).value();
        const std::vector<TensorId>& inputs = compiled.operators.front().inputs;
        QCOMPARE(*compiled.tensors[inputs[1]].data, Blob(16));
        for (const int region : {1, 2, 3}) {
            QCOMPARE(compiled.tensors[inputs[region]].bytes(), 16);
        }
    }

    void anUnsafePlanIsOurBug()
    {
        Sandwich tooSmall;
        tooSmall.container.arenaBytes = 16;
        QVERIFY_THROWS_EXCEPTION(BrokenInvariant, static_cast<void>(tooSmall.write()));
        Sandwich twoConstants;
        twoConstants.container.steps[2].constants = share(Blob(48, 8));
        QVERIFY_THROWS_EXCEPTION(BrokenInvariant, static_cast<void>(twoConstants.write()));
    }

    void foldedTensorsBecomeConstants()
    {
        Sandwich sandwich;
        sandwich.container.folded[sandwich.container.steps[0].outputs[0]] = share(Blob(16, 5));
        sandwich.container.steps.erase(sandwich.container.steps.begin());
        const Model compiled = formats::readModel(share(sandwich.write())).value();
        QCOMPARE(*compiled.tensors[compiled.operators.front().inputs[0]].data, Blob(16, 5));
    }

    void cpuOperatorsKeepEverything()
    {
        const Blob file =
            passThrough(test::rawModel({.oldOpcodeOnly = true, .dataOutside = true, .sparse = true})).value();
        const wire::Model& root = *wire::GetModel(file.data());
        const wire::Operator& custom = *mainOf(file).operators()->Get(1);
        QCOMPARE(blobOf(custom.custom_options()), (Blob{9, 8, 7}));
        QCOMPARE(custom.inputs()->Get(1), -1);
        QCOMPARE(root.operator_codes()->Get(0)->builtin_code(), 18);
        QCOMPARE(root.operator_codes()->Get(0)->version(), 2);
        const wire::Tensor& factor = *mainOf(file).tensors()->Get(mainOf(file).operators()->Get(0)->inputs()->Get(1));
        QCOMPARE(blobOf(root.buffers()->Get(factor.buffer())->data()), (Blob{1, 2, 3, 4}));
        QCOMPARE(factor.quantization()->min()->Get(0), -3);
        QCOMPARE(factor.sparsity()->dim_metadata()->Get(0)->array_segments_as_Int32Vector()->values()->Get(1), 4);
    }

    void signaturesAndMetadataSurviveButAStalePlanDoesNot()
    {
        const Blob file =
            passThrough(test::rawModel({.metadata = {"OfflineMemoryAllocation", "min_runtime_version"}})).value();
        const Model model = formats::readModel(share(file)).value();
        QCOMPARE(model.tensors.count(), 4);
        QCOMPARE(model.tensors[model.inputs[0]].signatureName, "image");
        QCOMPARE(model.tensors[model.outputs[0]].signatureName, "scores");
        const wire::Model& root = *wire::GetModel(file.data());
        const auto entry = [&](int index) {
            return blobOf(root.buffers()->Get(root.metadata()->Get(index)->buffer())->data());
        };
        QCOMPARE(root.metadata()->size(), 2);
        QCOMPARE(entry(0).size(), std::string("min_runtime_version").size());
        QCOMPARE(integersOf(entry(1), DataType::Int32, 7), (std::vector<std::int64_t>{0, 1, 4, -1, -1, -1, -1}));
    }

    void newerFieldsAreNotDroppedInSilence()
    {
        WEIR_VERIFY_HOLDS(test::errorOf(passThrough(test::rawModel({.newerField = true}))),
                          "operator 0 (MUL): its MulOptions table is of a newer kind");
        WEIR_VERIFY_HOLDS(test::errorOf(passThrough(test::rawModel({.newerOptions = true}))),
                          "its options table is of a newer kind");
    }

    void labelFilesSurvive()
    {
        const Blob bare = test::rawModel({});
        Blob expected = passThrough(bare).value();
        const Blob moved = zipArchive(std::ssize(expected));
        expected.insert(expected.end(), moved.begin(), moved.end());
        for (const std::int64_t start : {std::int64_t{0}, std::ssize(bare)}) {
            Blob file = bare;
            const Blob zip = zipArchive(start);
            file.insert(file.end(), zip.begin(), zip.end());
            QCOMPARE(passThrough(file).value(), expected);
        }
    }

    void carriedOperatorsComputeTheSame_data() { test::addCaseRows({"ops", "nets", "forms", "real"}); }

    void carriedOperatorsComputeTheSame()
    {
        WEIR_REQUIRE_CASE(QTest::currentDataTag());
        const auto source = test::currentCase().model();
        const Model copy = formats::readModel(share(passThrough(*source->file).value())).value();
        const test::Values inputs = test::currentCase().dataSets().front().inputs;
        QVERIFY(reference::runModel(copy, inputs).value() == reference::runModel(*source, inputs).value());
    }

    void otherCompilersFilesAreRead_data() { test::addNamedRows({"ops", "nets", "real", "field"}); }

    void otherCompilersFilesAreRead()
    {
        WEIR_REQUIRE_CASE(QTest::currentDataTag());
        int files = 0;
        for (const test::Case& each : test::casesOf(QTest::currentDataTag())) {
            for (const auto& [profile, path] : each.velaFiles()) {
                const auto container = formats::readPackage(*test::modelAt(path));
                QVERIFY2(container, (path.string() + ": " + test::errorOf(container)).c_str());
                ++files;
            }
        }
        QVERIFY(files > 0);
    }
};

WEIR_TEST(TestPackage)
#include "test_package.moc"
