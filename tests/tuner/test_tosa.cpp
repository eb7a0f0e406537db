#include "base/files.h"
#include "report/raw_output.h"
#include "support/cases.h"
#include "support/runner.h"
#include "support/tosa_writer.h"
#include "ui/theme/text.h"
#include "ui/views/graph/graph_view.h"
#include "user.h"

#include <QAbstractItemView>
#include <QFile>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTest>

using namespace weir;

namespace {

std::filesystem::path graphNamed(const std::string& name)
{
    return test::caseNamed("tosa/" + name).modelFile();
}

/// A lookup in a table that is too large for an NPU without indexed DMAs, and a REVERSE of what it finds.
Blob largeGather()
{
    test::TosaGraph graph;
    IdVector<TensorId, Tensor>& tensors = graph.model.tensors;
    graph.model.inputs = {tensors.add({"table", {1, 4096, 16}, DataType::Int8}),
                          tensors.add({"tokens", {1, 512}, DataType::Int32})};
    const TensorId found = tensors.add({"found", {1, 512, 16}, DataType::Int8});
    graph.model.outputs = {tensors.add({"reversed", {1, 512, 16}, DataType::Int8})};
    graph.nodes = {{tosa::Op::Gather, graph.model.inputs, {found}},
                   {tosa::Op::Reverse, {found}, graph.model.outputs, {.axis = 1}}};
    return test::writeTosa(graph);
}

int refusedNodes(test::User& user)
{
    user.window().revealView("graph");
    user.settle();
    const ui::Network& network = user.window().viewAs<ui::GraphView>("graph").scene().state().network;
    return static_cast<int>(std::ranges::count(network.nodes, true, &ui::Network::Node::isRefused));
}

} // namespace

class TestTosa : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { QSettings().remove("export"); }

    void nothingOfTfliteIsOffered()
    {
        test::User user(test::caseNamed("nets/cascade_conv_chain").modelFile());
        ui::Tuning tuning = user.document().tuning();
        tuning.settings.ignoredOps = {OpCode::Add};
        user.document().setTuning(tuning);
        user.document().open(graphNamed("et_convolutions"));
        QVERIFY(user.result().isTosa());
        QVERIFY(user.find("advice").isVisible() && !user.find("cutAt").isVisible());
        const QString layers = test::contentOf(user.showTab("layers"));
        QVERIFY2(layers.contains("|conv2d|") && !layers.contains("tosa_"), qPrintable(layers));

        user.showTab("deploy");
        const QString needs = test::contentOf(user.find<QAbstractItemView>("requirements"));
        QVERIFY2(needs.contains("Scratch\t") && needs.contains("records no scale") && !needs.contains("arena"),
                 qPrintable(needs));
        QVERIFY(!user.find("copyResolver").isVisible() && !user.find("allowance").isVisible());
        user.click("verifyButton");
        QVERIFY(test::contentOf(user.showTab("verify")).startsWith("Verified: bit-exact"));
    }

    void theRawArchiveIsWhatItsLineWrites()
    {
        test::User user(graphNamed("et_mlp"));
        user.click("exportButton");
        user.type("folder", user.path("out"), false);
        const QString line = user.find<QPlainTextEdit>("commandLine").toPlainText();
        user.click("export");
        user.settle();
        const std::filesystem::path archive = ui::pathFrom(user.path("out/model_vela.npz"));
        const Blob exported = test::bytesAt(archive);
        QVERIFY(exported == *report::rawArchive(user.result()));
        QVERIFY(!QFile::exists(user.path("out/model_model.h")) && std::filesystem::remove(archive));
        test::runInShell(line, user.path(""));
        QVERIFY(test::bytesAt(archive) == exported);
    }

    void aProjectOpensAgain()
    {
        test::User user(graphNamed("et_mobilenet_v2"));
        user.click("Size");
        user.pickFromLayerMenu(2, {"End the cascade here"});
        QVERIFY(user.window().project().saveAs(user.path("p.weir")));
        test::User other(ui::pathFrom(user.path("p.weir")));
        QCOMPARE(other.settings().pins.size(), 1U);
        QVERIFY(*other.result().file == *user.result().file);
    }

    void aGraphThatCannotRunIsShownWithItsReasons()
    {
        const QTemporaryDir folder;
        const std::filesystem::path file = ui::pathFrom(folder.filePath("gather.tosa"));
        QVERIFY(writeFile(file, largeGather()));
        test::User user(file);
        QCOMPARE(user.document().refusals().size(), 1U);
        QVERIFY(user.window().view("graph")->isVisible());
        QCOMPARE(user.textOf("verdict"), "Cannot run");
        QCOMPARE(refusedNodes(user), 1);
        const graph::CpuReason reason = user.document().refusals().begin()->second;
        for (const QString& text : {user.document().error(), test::contentOf(user.showTab("inspector")),
                                    test::contentOf(user.showTab("problems"))}) {
            for (const std::string& part : {std::string("GATHER"), reason.rule, reason.finding, reason.remedy}) {
                QVERIFY2(!part.empty() && text.contains(ui::qString(part).chopped(1)), qPrintable(text));
            }
        }

        user.click("overviewPageButton");
        QVERIFY(!user.find("advice").isVisible());

        user.document().setTarget({.accelerator = Accelerator::U85x256});
        QVERIFY(user.result().fits && user.document().error().isEmpty());
        QVERIFY(user.find("advice").isVisible());
        QCOMPARE(user.result().analysis.memories.back().name, "DRAM");
        QCOMPARE(refusedNodes(user), 0);
        user.window().tuner().history().stack().undo();
        QCOMPARE(refusedNodes(user), 1);
        QVERIFY(!user.document().compilation() && !user.find("exportButton").isEnabled());
    }
};

WEIR_TEST(TestTosa)
#include "test_tosa.moc"
