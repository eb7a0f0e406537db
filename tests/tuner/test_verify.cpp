#include "base/files.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "user.h"

#include <QTest>

using namespace weir;

class TestVerify : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theVerdictGoesWithItsBytes()
    {
        const test::Case chain = test::caseNamed("nets/cascade_conv_chain");
        test::User user(chain.folder / "model.tflite");
        user.click("verifyButton");
        const QAbstractItemView& sheet = user.showTab("verify");
        QVERIFY2(test::contentOf(sheet).startsWith("Verified: bit-exact"), qPrintable(test::contentOf(sheet)));
        user.click("Size");
        user.settle();
        QCOMPARE(test::contentOf(sheet), "");

        QVERIFY(writeFile(user.path("in.bin").toStdString(), chain.dataSets().at(0).inputs.at(0)));
        user.willName(user.path("in.bin"));
        user.choose("verifyInputs", "My own");
        QVERIFY2(test::contentOf(sheet).contains("1 run"), qPrintable(test::contentOf(sheet)));
        user.willName(ui::pathText(chain.folder / "model.tflite"));
        user.choose("verifyInputs", "My own");
        QVERIFY2(test::contentOf(sheet).startsWith("Could not verify"), qPrintable(test::contentOf(sheet)));
    }

    void aWrongFileLeadsToItsCommand()
    {
        const test::Case wrong = test::caseNamed("ops/sum_over_hw");
        test::User user(wrong.velaFiles().at("u55-128-size"));
        QVERIFY(!user.find("limitField").isEnabled() && user.find("exportButton").isEnabled());
        const QAbstractItemView& sheet = user.showTab("verify");
        user.willName(ui::pathText(wrong.folder / "model.tflite"));
        user.click("chooseSource");
        user.settle();
        QVERIFY2(test::contentOf(sheet).startsWith("Wrong results"), qPrintable(test::contentOf(sheet)));
        QVERIFY(test::contentOf(sheet).contains("self-overlap"));
        user.click("showDifference");
        QVERIFY(user.window().workspace().selection().selected().as<ui::StepRef>());
        QVERIFY(user.window().view("commands")->isVisible());
    }
};

WEIR_TEST(TestVerify)
#include "test_verify.moc"
