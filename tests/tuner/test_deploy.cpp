#include "report/deployment.h"
#include "settings/project.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "user.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QClipboard>
#include <QTest>

using namespace weir;

namespace {

QString sheetText(test::User& user, const QString& name)
{
    user.window().workspace().revealView("deploy");
    user.settle();
    return test::contentOf(user.find<QAbstractItemView>(name));
}

} // namespace

class TestDeploy : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsAndCopiesWhatTheFirmwareNeeds()
    {
        test::User user(test::caseNamed("nets/float_interface").folder / "model.tflite");
        const QString needs = sheetText(user, "requirements");
        QVERIFY2(needs.contains("Model\t" + ui::exactBytesText(std::ssize(*user.result().file))), qPrintable(needs));
        QVERIFY2(needs.contains("Tensor arena\t" + ui::exactBytesText(user.result().needs.tensorArenaBytes)),
                 qPrintable(needs));
        QVERIFY(sheetText(user, "checks").contains("Accelerator\tNot checked"));
        user.click("copyResolver");
        QVERIFY(QApplication::clipboard()->text().contains("resolver.AddEthosU();\nresolver.AddQuantize();\n"));
        user.click("copyDeployment");
        QCOMPARE(QApplication::clipboard()->text(), ui::qString(report::deploymentText(user.result())));
    }

    void eachRuntimeSettingIsOneStepToUndo()
    {
        test::User user(test::caseNamed("nets/cascade_conv_chain").folder / "model.tflite");
        const Settings before = user.settings();
        QVERIFY(!sheetText(user, "checks").contains("COP2"));
        user.type("allowance", "2K");
        QCOMPARE(user.result().needs.tensorArenaBytes, user.result().program.arenaBytes + 2048);
        QCOMPARE(user.window().project().present().runtimeAllowance, 2048);
        user.choose("tensorAlignment", "128");
        QVERIFY(sheetText(user, "requirements").contains("aligned to 128 bytes"));
        user.choose("copFormat", "COP2");
        QVERIFY(sheetText(user, "checks").contains("Driver\tWarning"));
        user.click("separateIo");
        QVERIFY(sheetText(user, "requirements").contains("Input region"));
        user.choose("copFormat", "COP1");
        QVERIFY(!user.result().program.separateIo);

        QUndoStack& history = user.window().tuner().history().stack();
        QCOMPARE(history.count(), 5);
        QCOMPARE(history.text(1), "tensor alignment");
        history.setIndex(0);
        QVERIFY(user.settings() == before);
        QCOMPARE(user.textOf("allowance"), "");
    }

    void aBadAllowanceChangesNothing()
    {
        test::User user(test::caseNamed("nets/cascade_conv_chain").folder / "model.tflite");
        QVERIFY(sheetText(user, "checks").contains("Tensor arena\tPassed"));
        user.type("allowance", "lots");
        QVERIFY(user.textOf("allowanceError").contains("lots") && !user.settings().runtimeAllowance);
        user.type("allowance", "16");
        QCOMPARE(user.textOf("allowanceError"), "");
        QVERIFY(sheetText(user, "checks").contains("Tensor arena\tFailed"));
    }

    void aCompiledFileIsCheckedAgainstTheChosenBoard()
    {
        test::User user(test::caseNamed("nets/cascade_conv_chain").velaFiles().at("u55-128-size"));
        user.document().setTarget({.board = "himax-we2"});
        QVERIFY(sheetText(user, "checks").contains("Accelerator\tFailed\tCompiled for the U55-128"));
        QVERIFY(!user.find("copFormat").isEnabled() && user.find("allowance").isEnabled());
        user.document().setTarget({.board = "alif-e3-he"});
        const QString checks = sheetText(user, "checks");
        QVERIFY2(checks.startsWith("Fits the SRAM and flash budgets"), qPrintable(checks));
    }
};

WEIR_TEST(TestDeploy)
#include "test_deploy.moc"
