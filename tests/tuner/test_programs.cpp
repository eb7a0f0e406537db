#include "base/files.h"
#include "support/pte_samples.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/views/graph/graph_view.h"
#include "user.h"

#include <QAbstractItemView>
#include <QPlainTextEdit>
#include <QTest>

using namespace weir;

/// ExecuTorch's .pte files in the window.
class TestPrograms : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    test::SampleProgram m_sample;

    [[nodiscard]] std::filesystem::path saved(const QString& name, const Blob& bytes) const
    {
        const std::filesystem::path path = ui::pathFrom(m_folder.filePath(name));
        return writeFile(path, bytes) ? path : "";
    }

    [[nodiscard]] std::filesystem::path program() const { return saved("m.pte", test::writePte(m_sample.methods)); }

private Q_SLOTS:
    void opensInItsSystemAndOffersItsParts()
    {
        test::User user(program());
        QCOMPARE(user.result().settings.target.systemName, "Ethos_U55_Deep_Embedded");
        QVERIFY(user.textOf("targetButton").contains("U55-64"));
        QCOMPARE(user.result().analysis.totals.npuRegions, 3);
        QVERIFY(test::contentOf(user.showTab("layers")).contains("D2 convolution 3x3"));

        user.choose("part", "forward, delegate 1");
        QCOMPARE(user.result().analysis.cycles, m_sample.graphs[1]->analysis.cycles);
        user.choose("part", "get_size");
        QCOMPARE(user.textOf("verdict"), "No Ethos-U delegate");
        for (const char* page : {"overview", "cascades", "compare", "deploy", "schedule"}) {
            user.window().revealView(page);
            QVERIFY(!user.window().grab().isNull());
        }
        user.choose("part", "decode: 1 delegate");
        QVERIFY(test::contentOf(user.showTab("problems")).contains("VgfBackend"));

        // A new export keeps the part.
        std::vector<test::PteMethod> methods = m_sample.methods;
        methods[1].plannedBuffers = {4096};
        QVERIFY(!saved("m.pte", test::writePte(methods)).empty());
        user.document().reload();
        QCOMPARE(user.result().model->ptePart->method().plannedBytes(), 4096);
    }

    void theGraphRunsThroughTheCpuCalls()
    {
        test::User user(program());
        user.showTab("layers");
        const ui::Network& network = user.window().viewAs<ui::GraphView>("graph").scene().state().network;
        std::map<int, int> next;
        for (const ui::LayoutEdge& edge : network.edges) {
            QCOMPARE(edge.targets.size(), 1U);
            next[edge.source] = edge.targets.front();
        }
        QStringList types;
        const auto input = std::ranges::find(network.nodes, ui::Network::Kind::Input, &ui::Network::Node::kind);
        for (int node = static_cast<int>(input - network.nodes.begin()); next.contains(node);) {
            node = next.at(node);
            types << network.nodes[node].type.section('_', 0, 0);
        }
        QCOMPARE(types.join(' '),
                 "quantize convolution convolution dequantize add quantize convolution dequantize float32 output");
    }

    void deploySaysWhatExecuTorchNeeds()
    {
        test::User user(program());
        user.showTab("deploy");
        const QString needs = test::contentOf(user.find<QAbstractItemView>("requirements"));
        QVERIFY2(needs.contains("Scratch\t" + ui::exactBytesText(m_sample.graphs[2]->program.arenaBytes)) &&
                     needs.contains("Planned memory\t9,216 bytes") && needs.contains("aten::add.out"),
                 qPrintable(needs));
        QVERIFY(!needs.contains("arena") && !user.find("copyResolver").isVisible());
        const Bytes before = user.result().needs.sramBytes;
        user.type("allowance", "2K");
        QCOMPARE(user.result().needs.sramBytes, before + 2048);
    }

    void aDelegateIsVerifiedAgainstItsGraph()
    {
        test::User user(program());
        user.click("verifyButton");
        const QAbstractItemView& sheet = user.showTab("verify");
        QVERIFY2(test::contentOf(sheet).startsWith("Legal, but not compared"), qPrintable(test::contentOf(sheet)));
        user.choose("part", "forward, delegate 1");
        QCOMPARE(test::contentOf(sheet), "");
        for (const auto& [graph, verdict] : {std::pair{1, "Verified: bit-exact"}, {0, "Wrong results"}}) {
            user.willName(ui::pathText(saved("g.tosa", *m_sample.graphs[graph]->model->file)));
            user.click("chooseSource");
            user.settle();
            QVERIFY2(test::contentOf(sheet).startsWith(verdict), qPrintable(test::contentOf(sheet)));
        }
    }

    void aGraphIsComparedWithItsDelegate()
    {
        test::User user(saved("g.tosa", *m_sample.graphs[1]->model->file));
        user.document().openBaseline(program());
        user.settle();
        QCOMPARE(user.document().baseline()->model->ptePart->delegateIndex(), 1);
    }

    void theExportsLineNamesThePart()
    {
        test::User user(program());
        user.choose("part", "decode, delegate 1");
        user.click("exportButton");
        QVERIFY(!user.find("sources", &user.find("exportDialog")).isEnabled());
        const QString line = user.find<QPlainTextEdit>("commandLine").toPlainText();
        QVERIFY2(line.contains("'--method=decode' --delegate 1"), qPrintable(line));
    }
};

WEIR_TEST(TestPrograms)
#include "test_programs.moc"
