#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/window/pictures.h"
#include "ui/window/recent_files.h"
#include "user.h"

#include <QAbstractItemView>
#include <QTest>

using namespace weir;

namespace {

std::filesystem::path exampleModel(const QString& name)
{
    return ui::pathFrom(ui::unpackExample(name));
}

void illustrate(test::User& user, const QString& name, QWidget& part)
{
    user.settle();
    if (const QString folder = qEnvironmentVariable("WEIR_PICTURES"); !folder.isEmpty()) {
        QVERIFY(ui::savePicture(part, folder + '/' + name + ".png"));
    }
}

} // namespace

/// Everyday tasks, on models that the repository holds. If WEIR_PICTURES names a folder, the guide's picture of a
/// comparison is saved there.
class TestGuide : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void findTheLeastSram()
    {
        test::User user(exampleModel("image_classifier"));
        user.click("Size");
        const Bytes least = user.result().sramBytes();
        user.type("limitField", QString::number(least - 2048));
        QCOMPARE(user.textOf("verdictDetail"), "2.0 KiB over the limit");
    }

    void findTheFastestWithinALimit()
    {
        test::User user(exampleModel("image_classifier"));
        user.type("limitField", "40K");
        QVERIFY(user.result().chosen > 0 && user.result().sramBytes() <= 40'960);
    }

    void chooseBetweenAccelerators_data()
    {
        QTest::addColumn<QString>("other");
        QTest::newRow("a larger U55") << "U55-256";
        QTest::newRow("a U85") << "U85-256";
    }

    void chooseBetweenAccelerators()
    {
        QFETCH(const QString, other);
        test::User user(exampleModel("image_classifier"));
        user.window().revealView("tradeoff", true);
        const double budget = user.result().analysis.totals.seconds * 1.1;
        user.willPick({other});
        user.click("overlayButton");
        user.type("timeBudget", QString::number(budget * 1e3, 'g', 2) + " ms");
        QVERIFY(user.textOf("tradeoffNote").contains("U55-128 needs") &&
                user.textOf("tradeoffNote").contains(other + " needs"));
    }

    void compareWithVelasFile()
    {
        const test::Case example = test::caseNamed("nets/resnet_blocks");
        test::User user(example.folder / "model.tflite");
        user.type("limitField", "35K");
        user.click("comparePageButton");
        user.willName(ui::pathText(example.velaFiles().at("u55-128-size")));
        user.click("compareWithFileCard");
        QCOMPARE(user.textOf("remark"), "against u55-128-size.tflite");
        illustrate(user, "compare", user.window());
    }

    void pinVerifyAndExport()
    {
        test::User user(exampleModel("image_classifier"));
        user.click("Size");
        user.pickFromLayerMenu(1, {"Fix the stripe height", "8 rows"});
        user.pickFromLayerMenu(4, {"End the cascade"});
        QVERIFY(!test::contentOf(user.showTab("pins")).contains("…"));

        user.click("verifyButton");
        QVERIFY(test::contentOf(user.showTab("verify")).startsWith("Verified: bit-exact"));

        user.exportFiles();
        const Blob report = test::bytesAt(ui::pathFrom(user.path("exported/image_classifier_report.json")));
        test::runInShell("cd exported && weirc " + ui::pathText(user.document().path()) +
                             " --accelerator-config ethos-u55-128 "
                             "--optimise Size --pin stripe-height:1:8 --pin end-cascade:4 --export json",
                         user.path("."));
        QVERIFY(report == test::bytesAt(ui::pathFrom(user.path("exported/output/image_classifier_report.json"))));
    }
};

WEIR_TEST(TestGuide)
#include "test_guide.moc"
