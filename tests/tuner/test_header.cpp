#include "report/headline.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "user.h"

#include <QTest>

using namespace weir;

class TestHeader : public QObject {
    Q_OBJECT

    static std::filesystem::path model(std::string_view name) { return test::caseNamed(name).folder / "model.tflite"; }
    static QString kib(Bytes bytes) { return ui::qString(report::kibPhrase(bytes)); }

private Q_SLOTS:
    void sizesAreInKibAndRoundedUp()
    {
        QCOMPARE(kib(3 * 1024 * 1024 + 1), "3,072.1 KiB");
        QCOMPARE(report::roundKibPhrase(2 << 20), "2,048 KiB");
    }

    void theFiguresAreOfTheWholeFirmware()
    {
        test::User user(model("nets/float_interface"));
        const FirmwareNeeds needs = user.result().needs;
        QVERIFY(needs.sramBytes > needs.limitedBytes && needs.cpu.seconds > 0);
        QCOMPARE(user.textOf("sramFigure"), "SRAM " + kib(needs.sramBytes));
        QCOMPARE(user.textOf("flashFigure"), "Flash " + kib(std::ssize(*user.result().file)));
        QCOMPARE(user.textOf("timeFigure"), "Time roughly " + ui::qString(formatSeconds(needs.seconds())));
        QVERIFY(user.find("timeFigure")
                    .accessibleDescription()
                    .endsWith("CPU roughly " + ui::qString(formatSeconds(needs.cpu.seconds))));
        QCOMPARE(user.textOf("verdict"), "No budget yet");
    }

    void whatIsUnknownIsNeverZeroOrAFit()
    {
        test::User user(model("faults/no_kernel_topk"));
        QCOMPARE_GT(user.result().needs.cpu.untimedOperators, 0);
        user.type("timeBudget", "10 s");
        QVERIFY(user.textOf("timeFigure").startsWith("Time at least"));
        QVERIFY(user.find("timeFigure").accessibleDescription().endsWith("unknown"));
        QCOMPARE(user.textOf("verdict"), "Will not run as it is");
    }

    void aLimitThatOnlyThePlanMeetsIsNoFit()
    {
        test::User user(model("nets/cascade_separable"));
        user.click("Size");
        const FirmwareNeeds needs = user.result().needs;
        user.type("limitField", QString::number(needs.limitedBytes));
        QCOMPARE(user.textOf("verdict"), "The plan fits the limit");
        QVERIFY(user.textOf("verdictDetail").contains(kib(needs.sramBytes)));
        user.type("sramBudget", QString::number(needs.sramBytes - 1));
        QCOMPARE(user.textOf("verdictDetail"), "1 B over the SRAM budget");
        user.type("sramBudget", QString::number(needs.sramBytes));
        QCOMPARE(user.textOf("verdict"), "Fits");
    }

    void budgetsAreTyped()
    {
        test::User user(model("nets/reshape_chain"));
        for (const char* text : {"2M", "2,048 KiB", "2048", "2097152"}) {
            user.type("flashBudget", text);
            QCOMPARE(user.settings().budgets.flashBytes, 2 << 20);
            QCOMPARE(user.textOf("flashBudget"), "2,048 KiB");
            user.type("flashBudget", "");
            QVERIFY(!user.settings().budgets.flashBytes);
        }
        for (const char* text : {"40", "40 ms", "25 fps", "0.04s"}) {
            user.type("timeBudget", text);
            QCOMPARE(user.textOf("timeBudget"), "40 ms");
            user.press(QKeySequence::Undo);
            QVERIFY(!user.settings().budgets.seconds);
        }
    }

    void nonsenseIsRefusedByName()
    {
        test::User user(model("nets/reshape_chain"));
        user.type("sramBudget", "300K");
        const Settings before = user.settings();
        for (const auto& [field, text, message] :
             {std::tuple{"sramBudget", "lots", "The SRAM budget is unchanged: 'lots' is not a size"},
              {"sramBudget", "-5", "The SRAM budget is unchanged: '-5' is not a size"},
              {"flashBudget", "0", "The flash budget is unchanged: nothing fits"},
              {"timeBudget", "0 fps", "The time budget is unchanged: '0 fps' is not a time"}}) {
            user.type(field, text);
            QVERIFY2(user.document().error().startsWith(message), qPrintable(user.document().error()));
            QVERIFY(user.settings() == before);
        }
        QCOMPARE(user.textOf("sramBudget"), "300 KiB");
    }

    void aBoardGivesBudgetsThatCanBeTypedOver()
    {
        test::User user(model("nets/reshape_chain"));
        user.choose("board", "Himax WE2");
        const QString boards =
            ui::qString(report::roundKibPhrase(user.settings().target.board->budgets.sramBytes.value()));
        QCOMPARE(user.textOf("sramBudget"), boards);
        user.type("sramBudget", "192K");
        QCOMPARE(user.textOf("sramBudget"), "192 KiB");
        user.type("sramBudget", "");
        QCOMPARE(user.textOf("sramBudget"), boards);
    }

    void aCompiledFileIsHeldAgainstBudgetsToo()
    {
        test::User user(test::caseNamed("nets/resnet_blocks").velaFiles().at("u55-128-size"));
        user.type("sramBudget", "1K");
        QCOMPARE(user.textOf("verdict"), "Does not fit");
        user.type("sramBudget", "1M");
        QCOMPARE(user.textOf("verdict"), "Fits");
    }

    void aFigureLeadsToItsCause()
    {
        test::User user(model("nets/cascade_separable"));
        const ui::Selection& selection = user.window().workspace().selection();
        const auto& layers = user.result().analysis.layers;
        user.click("timeFigure");
        QVERIFY(user.window().view("layers")->isVisible());
        QCOMPARE(layers[*selection.selected().as<ui::LayerId>()].cycles,
                 std::ranges::max_element(layers, {}, &analyse::Layer::cycles)->cycles);
        user.click("flashFigure");
        QCOMPARE(layers[*selection.selected().as<ui::LayerId>()].weightBytes,
                 std::ranges::max_element(layers, {}, &analyse::Layer::weightBytes)->weightBytes);
        user.click("overviewPageButton");
        user.click("sramFigure");
        QVERIFY(user.window().view("inspector")->isVisible() && selection.selected().as<ui::PeakRef>());
    }

    void verifiedLastsAsLongAsTheBytes()
    {
        test::User user(model("nets/cascade_conv_chain"));
        QCOMPARE(user.textOf("verifyButton"), "Not verified");
        user.click("verifyButton");
        QCOMPARE(user.textOf("verifyButton"), "Verified");
        user.click("Size");
        QCOMPARE(user.textOf("verifyButton"), "Not verified");
    }
};

WEIR_TEST(TestHeader)
#include "test_header.moc"
