#include "support/cases.h"
#include "support/runner.h"
#include "user.h"

#include <QCheckBox>
#include <QDir>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTest>

using namespace weir;

namespace {

std::map<QString, Blob> filesIn(const QString& folder)
{
    std::map<QString, Blob> files;
    for (const QFileInfo& file : QDir(folder).entryInfoList(QDir::Files | QDir::Hidden)) {
        files[file.fileName()] = test::bytesAt(file.filePath().toStdString());
    }
    return files;
}

void tickOnly(test::User& user, const QStringList& kinds)
{
    for (const char* kind : {"model", "sources", "html", "report", "layers", "trace"}) {
        if (user.find<QCheckBox>(kind, &user.find("exportDialog")).isChecked() != kinds.contains(kind)) {
            user.find<QCheckBox>(kind, &user.find("exportDialog")).click();
        }
    }
}

} // namespace

class TestExportDialog : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { QSettings().remove("export"); }

    void showsTheWholeArena()
    {
        test::User user(test::caseNamed("nets/cascade_conv_chain").folder / "model.tflite");
        const auto arenaWith = [&](Bytes more) {
            return QString::fromStdString(formatCount(user.result().program.arenaBytes + more) + " bytes");
        };
        user.settle();
        user.click("exportButton");
        QVERIFY2(user.textOf("arena").contains(arenaWith(480 + 128)), qPrintable(user.textOf("arena")));
        QVERIFY(user.find("warnings").isHidden());

        user.window().tuner().edit([](Settings& settings) { settings.runtimeAllowance = 100; });
        QVERIFY2(user.textOf("arena").contains(arenaWith(100)), qPrintable(user.textOf("arena")));
        QVERIFY(user.find("warnings").isVisible() && user.textOf("warnings").contains("needs 480"));
    }

    void theLineWritesTheSameFilesInTheSameFolder_data()
    {
        QTest::addColumn<bool>("isCompiled");
        QTest::addColumn<QStringList>("kinds");
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("count");
        QTest::newRow("with C sources") << false << QStringList{"model", "sources"} << "model" << 3;
        QTest::newRow("the model alone, renamed") << false << QStringList{"model"} << "net" << 1;
        QTest::newRow("everything, under an odd name")
            << false << QStringList{"model", "sources", "html", "report", "layers", "trace"} << "--it's $a net" << 7;
        QTest::newRow("without the model") << false << QStringList{"sources", "report"} << "net" << 3;
        QTest::newRow("a compiled file") << true << QStringList{"sources", "html", "report"} << "net" << 4;
        QTest::newRow("a compiled file with its source's layers")
            << true << QStringList{"html", "layers"} << "net" << 2;
    }

    void theLineWritesTheSameFilesInTheSameFolder()
    {
        QFETCH(bool, isCompiled);
        QFETCH(QStringList, kinds);
        QFETCH(QString, name);
        const test::Case net = test::caseNamed("nets/cascade_conv_chain");
        test::User user(isCompiled ? net.velaFiles().at("u55-128-size") : net.folder / "model.tflite");
        user.window().tuner().edit([](Settings& settings) {
            settings.runtimeAllowance = 4096;
            settings.budgets.sramBytes = 1 << 20;
        });
        if (kinds.contains("layers") && isCompiled) {
            user.settle();
            user.document().openSource(net.folder / "model.tflite");
        }
        user.settle();
        user.click("exportButton");
        const QString folder = user.path("my 'files'");
        user.type("folder", folder, false);
        user.type("stem", name, false);
        tickOnly(user, kinds);
        const QString line = user.find<QPlainTextEdit>("commandLine").toPlainText();
        user.click("export");
        user.settle();
        const std::map<QString, Blob> fromWindow = filesIn(folder);
        QTEST(static_cast<int>(fromWindow.size()), "count");

        QVERIFY(QDir(folder).removeRecursively() && QDir().mkpath(user.path("elsewhere")));
        test::runInShell(line, user.path("elsewhere"));
        QVERIFY2(filesIn(folder) == fromWindow, qPrintable(line));
        QVERIFY(QDir(user.path("elsewhere")).isEmpty());
    }

    void theReportHasTheBaseline()
    {
        test::User user(test::caseNamed("nets/cascade_conv_chain").folder / "model.tflite");
        user.document().setBaseline(user.document().compilation(), "yesterday's <b>");
        user.window().tuner().edit([](Settings& settings) { settings.strategy = Strategy::Size; });
        user.settle();
        user.click("exportButton");
        user.type("folder", user.path("out"), false);
        tickOnly(user, {"html"});
        QVERIFY(user.find("commandNote").isVisible());
        user.click("export");
        user.settle();
        const Blob page = filesIn(user.path("out")).at("model_report.html");
        QVERIFY(std::string(page.begin(), page.end()).find("Baseline: yesterday's &lt;b&gt;") != std::string::npos);
    }

    void onlyReportsAreWrittenOfWhatDoesNotFit()
    {
        test::User user(test::caseNamed("nets/cascade_conv_chain").folder / "model.tflite");
        user.window().tuner().edit([](Settings& settings) { settings.budgets.sramBytes = 1024; });
        user.window().workspace().revealView("deploy");
        user.settle();
        user.click("deployExport");
        user.type("folder", user.path("out"), false);
        user.click("export");
        user.settle();
        QCOMPARE(QDir(user.path("out")).entryList(QDir::Files),
                 (QStringList{"model_report.html", "model_report.json"}));
    }

    void warnsOfAMissingKernel()
    {
        test::User user(test::caseNamed("faults/no_kernel_topk").folder / "model.tflite");
        user.settle();
        QVERIFY(test::contentOf(user.showTab("problems")).contains("no kernel for TOPK_V2"));
        user.click("exportButton");
        QVERIFY(user.find("warnings").isVisible() && user.textOf("warnings").contains("no kernel for TOPK_V2"));
        QVERIFY(user.textOf("arena").contains("unknown needs of TOPK_V2"));
        QVERIFY(user.find("export").isEnabled());
    }
};

WEIR_TEST(TestExportDialog)
#include "test_export_dialog.moc"
