#include "edit/edit.h"
#include "edit/tensor_names.h"
#include "edited.h"
#include "report/edits.h"
#include "support/model_builder.h"

using namespace weir;
using namespace weir::test;

class TestCut : public QObject {
    Q_OBJECT

    /// A trunk with two heads, of which the first ends in a large layer and a custom operator.
    std::shared_ptr<const Model> m_source;
    TensorId m_trunk{};
    TensorId m_head{};

private slots:
    void initTestCase()
    {
        ModelBuilder net;
        m_trunk = net.conv(net.input({1, 8, 8, 3}), 8, {.kernel = 3});
        m_head = net.conv(m_trunk, 6);
        const TensorId other = net.conv(m_trunk, 2);
        const TensorId decoded =
            net.applyAs({.inputs = {net.dense(m_head, 100)}, .customCode = "Decode"}, {.shape = {4}});
        net[m_trunk].name = "net/trunk/Relu;net/trunk/Conv2D";
        net[m_head].name = "net/boxes/Conv2D";
        net[other].signatureName = "scores";
        net[decoded].signatureName = "detections";
        m_source = loadBuilt(net.finish({decoded, other}));
    }

    void otherOutputsStayAndDroppedWeightsGo()
    {
        const SharedCompilation cut = compiledWith(m_source, {.cutAt = {"boxes"}});
        QCOMPARE(verifiedInterfaceOf(*cut), "int8 1x8x8x3 -> int8 1x8x8x6, int8 1x8x8x2");
        QCOMPARE(cut->analysis.totals.cpuOperators, 0);
        // The dropped layer has 38,400 random weights.
        QCOMPARE_LT(cut->file->size() + 30000, compiledWith(m_source, {})->file->size());
        const Model exported = exportOf(*cut);
        QCOMPARE(exported.tensors[exported.outputs[0]].signatureName, fmt::format("tensor_{}", indexOf(m_head)));
        QCOMPARE(exported.tensors[exported.outputs[1]].signatureName, "scores");
        WEIR_VERIFY_HOLDS(report::editNotes(*cut).at(0), "leaves out 2 operators");
        WEIR_VERIFY_HOLDS(report::editNotes(*cut).at(1), "Output 0 is the source's tensor " + indexText(m_head));
    }

    void outputsComeInTheOrderGiven()
    {
        QCOMPARE(verifiedInterfaceOf(m_source, {.cutAt = {"boxes", "trunk"}}),
                 "int8 1x8x8x3 -> int8 1x8x8x6, int8 1x8x8x8");
        QCOMPARE(verifiedInterfaceOf(m_source, {.cutAt = {"scores", "boxes"}}),
                 "int8 1x8x8x3 -> int8 1x8x8x2, int8 1x8x8x6");
    }

    void everySpellingGivesOneFile()
    {
        const Blob file = *compiledWith(m_source, {.cutAt = {indexText(m_head)}})->file;
        QVERIFY(*compiledWith(m_source, {.cutAt = {"net/boxes/Conv2D", "boxes", indexText(m_head)}})->file == file);
        for (const TensorId id : m_source->tensors.ids()) {
            QVERIFY(edit::findTensor(*m_source, edit::spellTensor(*m_source, id)) == id);
        }
    }

    void aBadTensorIsRefused()
    {
        const auto refusalFor = [&](const std::string& name) { return refusalOf(m_source, {.cutAt = {name}}); };
        WEIR_VERIFY_HOLDS(refusalFor("boxs"), "--cut-at: there is no tensor 'boxs'; did you mean 'boxes'?");
        WEIR_VERIFY_HOLDS(refusalFor("#999"), "there is no tensor #999");
        WEIR_VERIFY_HOLDS(refusalFor("3"), "write '#3'");
        WEIR_VERIFY_HOLDS(refusalFor("#0"), "is an input");
        WEIR_VERIFY_HOLDS(refusalFor(indexText(m_source->operators.front().inputs[1])), "is a constant");
        WEIR_VERIFY_HOLDS(refusalFor("scores"), "ends there already");

        Model twins = *m_source;
        twins.tensors[m_trunk].name = twins.tensors[m_head].name;
        WEIR_VERIFY_HOLDS(refusalOf(loadBuilt(twins), {.cutAt = {"net/boxes/Conv2D"}}), "names 2 tensors");
    }

    void anEditThatTheCutMakesNeedlessIsNoMistake()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 4, 4, 3}), 4);
        const auto source = loadBuilt(net.finish({net.convert(net.softmax(x), DataType::Float32)}));
        QCOMPARE(verifiedInterfaceOf(source, {.integerIo = true, .cutAt = {indexText(x)}}),
                 "int8 1x4x4x3 -> int8 1x4x4x4");
    }

    void endingAtALayerReplacesLaterEnds()
    {
        const ModelEdits atHead = edit::withEndAt(*m_source, {}, OperatorId{1});
        QVERIFY(edit::endsAt(*m_source, atHead, OperatorId{1}));
        QCOMPARE(edit::withEndAt(*m_source, atHead, OperatorId{2}).cutAt.size(), 2U);
        const ModelEdits atTrunk = edit::withEndAt(*m_source, atHead, OperatorId{0});
        QVERIFY(!edit::endsAt(*m_source, atTrunk, OperatorId{1}));
        QVERIFY(edit::withoutEndAt(*m_source, atTrunk, OperatorId{0}) == ModelEdits());
    }

    /// Verify runs two inferences, so state that is no longer kept would show.
    void everyCutOfAModelWithStateOrSubgraphsIsExactOrRefused_data()
    {
        addJudgedRows({"forms/mixed_streaming", "forms/mixed_lstm_then_cpu", "forms/mixed_while", "forms/mixed_if",
                       "flow/while_convolutions", "flow/if_convolutions", "nets/dynamic_batch_flatten"},
                      [](const std::string& name) -> std::string {
                          const auto source = caseNamed(name).model();
                          int cuts = 0;
                          for (const OperatorId id : source->subgraph(0).operators) {
                              const ModelEdits edits = edit::withEndAt(*source, {}, id);
                              if (edits != ModelEdits() && edit::applyEdits(source, edits)) {
                                  ++cuts;
                                  if (std::string found = verifiedInterfaceOf(source, edits);
                                      found.find(" -> ") == std::string::npos) {
                                      return fmt::format("after operator {}: {}", indexOf(id), found);
                                  }
                              }
                          }
                          return cuts > 0 ? "" : "every cut was refused";
                      });
    }

    void everyCutOfAModelWithStateOrSubgraphsIsExactOrRefused() { WEIR_VERIFY_JUDGED_ROW(); }

    void aCutBeforeALoopDropsItsSubgraphs()
    {
        const auto source = caseNamed("flow/while_convolutions").model();
        QCOMPARE_GT(source->subgraphCount(), 1);
        QVERIFY(source->operators.front().code != OpCode::While);
        QCOMPARE(exportOf(*compiledWith(source, edit::withEndAt(*source, {}, OperatorId{0}))).subgraphCount(), 1);
        const TensorId inner = source->furtherSubgraphs.front().outputs.front();
        WEIR_VERIFY_HOLDS(refusalOf(source, {.cutAt = {indexText(inner)}}), "only the main graph can be cut");
    }

    void aStaleDescriptionOfTheEndsIsLeftOut()
    {
        WEIR_REQUIRE_CORPUS();
        const auto source = caseNamed("real/mobilenet_v1_uint8").model();
        const auto hasDescription = [&](const ModelEdits& edits) {
            const SharedBlob file = compiledWith(source, edits)->file;
            return std::string(file->begin(), file->end()).find("TFLITE_METADATA") != std::string::npos;
        };
        QVERIFY(hasDescription({}));
        QVERIFY(!hasDescription(edit::withEndAt(*source, {}, OperatorId{2})));
    }
};

WEIR_TEST(TestCut)
#include "test_cut.moc"
