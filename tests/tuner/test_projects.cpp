#include "base/files.h"
#include "settings/project.h"
#include "support/cases.h"
#include "support/runner.h"
#include "user.h"

#include <QMessageBox>
#include <QPlainTextEdit>
#include <QTableWidget>
#include <QTest>

using namespace weir;

namespace {

void copyModel(std::string_view name, const QString& path)
{
    QVERIFY(writeFile(path.toStdString(), test::bytesAt(test::caseNamed(name).folder / "model.tflite")));
}

} // namespace

class TestProjects : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_user = std::make_unique<test::User>(test::caseNamed("nets/cascade_conv_chain").folder / "model.tflite");
        copyModel("nets/cascade_conv_chain", m_user->path("my net.tflite"));
        m_user->window().openFile(m_user->path("my net.tflite"));
        m_user->settle();
    }

    void cleanup()
    {
        QVERIFY(m_user->wasAskedAll());
        m_user.reset();
    }

    void aPinShowsItsCostAndCanBeRemoved()
    {
        test::User& user = *m_user;
        user.click("Size");
        const Bytes free = user.result().sramBytes();
        user.pickFromLayerMenu(1, {"Keep on the CPU"});
        QCOMPARE(user.result().analysis.totals.cpuOperators, 1);
        QAbstractItemView& list = user.showTab("pins");
        const QString cost = QString::fromStdString("on the CPU|+" + formatBytes(user.result().sramBytes() - free));
        QVERIFY2(test::contentOf(list).contains(cost), qPrintable(test::contentOf(list)));
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, QPoint(20, 5));
        user.press(Qt::Key_Delete);
        QCOMPARE(user.result().sramBytes(), free);
    }

    void pinsThatContradictReplaceEachOther()
    {
        test::User& user = *m_user;
        user.pickFromLayerMenu(1, {"Buffer the weights"});
        user.pickFromLayerMenu(1, {"Do not buffer"});
        user.pickFromLayerMenu(1, {"Fix the stripe height", "2 rows"});
        const std::vector<Pin> expected = {{PinKind::DirectWeights, OperatorId{1}},
                                           {PinKind::StripeHeight, OperatorId{1}, 2}};
        QVERIFY(user.settings().pins == expected);
        QCOMPARE(user.result().analysis.layers.at(1).stripeRows, 2);

        user.pickFromLayerMenu(1, {"Keep on the CPU"});
        QVERIFY(test::contentOf(user.showTab("pins")).contains("|not met|"));
    }

    void theModelCanEndAtALayer()
    {
        test::User& user = *m_user;
        const Blob whole = *user.result().file;
        user.pickFromLayerMenu(1, {"End the model here"});
        QCOMPARE(user.result().analysis.totals.npuOperators, 2);
        QVERIFY(user.result().model->outputs == user.document().model()->operators.at(1).outputs);
        user.press(QKeySequence::Undo);
        QVERIFY(*user.result().file == whole);
        user.pickFromLayerMenu(0, {"End the model here"});
        user.pickFromLayerMenu(0, {"End the model here"});
        QVERIFY(*user.result().file == whole);
    }

    void unsavedChangesAreAskedAbout()
    {
        test::User& user = *m_user;
        user.type("limitField", "64K");
        QVERIFY(user.window().isWindowModified());
        user.willAnswer(QMessageBox::Cancel);
        QVERIFY(!user.window().close());
        user.willAnswer(QMessageBox::Save);
        user.willName(user.path("tuned"));
        QVERIFY(user.window().close());
        QCOMPARE(loadProject(user.path("tuned.weir").toStdString()).value().project.limit, 65536);
    }

    void aChangedModelReloadsAndLosesNoPin()
    {
        test::User& user = *m_user;
        user.pickFromLayerMenu(1, {"End the cascade"});
        const auto replaceModel = [&](std::string_view name) {
            const std::shared_ptr<const Model> before = user.document().model();
            copyModel(name, user.path("my net.tflite"));
            QTRY_VERIFY_WITH_TIMEOUT(user.document().model() != before, 60'000);
            user.settle();
        };
        replaceModel("ops/add_basic");
        QVERIFY(user.settings().pins.empty() && user.document().baseline());
        QVERIFY(test::contentOf(user.showTab("pins")).startsWith("No longer matches"));
        replaceModel("nets/cascade_conv_chain");
        QCOMPARE(user.settings().pins.size(), 1U);
    }

    void aMissingModelCanBeFound()
    {
        test::User& user = *m_user;
        const QString project = user.path("p.weir");
        Project orphan{.modelPath = user.path("gone.tflite").toStdString()};
        orphan.limit = 50000;
        QVERIFY(saveProject(project.toStdString(), orphan));
        user.willAnswer(QMessageBox::Cancel);
        user.window().openFile(project);
        QVERIFY(user.document().error().contains("gone.tflite"));
        user.willAnswer(QMessageBox::Open);
        user.willName(user.path("my net.tflite"));
        user.window().openFile(project);
        QCOMPARE(user.result().settings.limit, 50000);
        QVERIFY(user.window().isWindowModified());
    }

    void anEditedTargetIsSavedUsedAndReproduced()
    {
        test::User& user = *m_user;
        const double before = user.result().analysis.totals.seconds;
        user.press(QKeySequence("Ctrl+T"));
        auto& table = user.find<QTableWidget>({}, &user.find("targetDialog"));
        const auto setClock = [&](const char* value) {
            table.item(0, 1)->setText(value);
            user.settle();
        };
        setClock("fast");
        QVERIFY2(user.textOf("message").startsWith("core_clock"), qPrintable(user.textOf("message")));
        setClock("250e6");
        user.type("systemName", "My_Board", false);
        user.willName(user.path("board.ini"));
        user.click("save");
        QCOMPARE(user.result().analysis.totals.seconds, 2 * before);
        QVERIFY2(table.item(0, 2)->text().startsWith("board.ini:"), qPrintable(test::contentOf(table)));
        QTest::keyClick(&table, Qt::Key_Escape);
        user.settle();

        user.click("conservative");
        user.pickFromLayerMenu(1, {"Fix the stripe height", "3 rows"});
        user.click("exportButton");
        user.type("folder", user.path("output"), false);
        test::runInShell(user.find<QPlainTextEdit>("commandLine").toPlainText(), user.path("."));
        QVERIFY(test::bytesAt(user.path("output/my net_vela.tflite").toStdString()) == *user.result().file);
    }

    void exportAsksBeforeReplacingAndReportsFailure()
    {
        test::User& user = *m_user;
        const std::string file = user.path("exported/my net_vela.tflite").toStdString();
        QVERIFY(writeFile(file, "old"));
        user.willAnswer(QMessageBox::No);
        user.exportFiles();
        QCOMPARE(test::bytesAt(file).size(), 3U);
        user.type("folder", QString::fromStdString(file) + "/below");
        user.settle();
        QVERIFY(user.textOf("problem").contains("below"));
        user.willAnswer(QMessageBox::Yes);
        user.type("folder", user.path("exported"));
        user.settle();
        QVERIFY(test::bytesAt(file) == *user.result().file);
        QVERIFY(QFileInfo::exists(user.path("exported/my_net_model.h")));
    }

private:
    std::unique_ptr<test::User> m_user;
};

WEIR_TEST(TestProjects)
#include "test_projects.moc"
