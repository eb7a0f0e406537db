#include "support/cases.h"
#include "support/runner.h"
#include "user.h"

#include <QTest>

using namespace weir;

class TestExportDialog : public QObject {
    Q_OBJECT

private Q_SLOTS:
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

        user.type("allowance", "100", false);
        QVERIFY2(user.textOf("arena").contains(arenaWith(100)), qPrintable(user.textOf("arena")));
        QVERIFY(user.find("warnings").isVisible() && user.textOf("warnings").contains("needs 480"));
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
