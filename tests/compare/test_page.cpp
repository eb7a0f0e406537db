#include "support/cases.h"
#include "support/profiles.h"
#include "support/runner.h"
#include "ui/views/compare/compare_view.h"
#include "ui/window/main_window.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QApplication>
#include <QLabel>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>

using namespace weir;

namespace {

const bool usesWidgets = test::registerApplication([](int& argc, char** argv) {
    static const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.filePath("config").toLocal8Bit());
    qputenv("XDG_DATA_HOME", home.filePath("data").toLocal8Bit());
    return std::make_unique<QApplication>(argc, argv);
});

/// The Compare page alone, at its smallest size.
struct Page {
    ui::Workspace workspace;
    ui::Document& document = workspace.document();
    ui::Tuner tuner{workspace};
    ui::CompareView view{tuner};
    QTreeView& changes = *view.findChild<QTreeView*>("changes");
    QAbstractItemModelTester tester{changes.model()};

    explicit Page(const std::filesystem::path& file)
    {
        view.resize(1260, 560);
        view.show();
        document.open(file, [](const Model&) { return ui::Tuning{{}, test::profileNamed("u55-128-size")}; });
        settle();
    }

    void settle()
    {
        if (!QTest::qWaitFor([this] { return workspace.isSettled(); }, 120'000)) {
            throw std::runtime_error("the page never settled");
        }
    }

    [[nodiscard]] QAbstractButton& button(const QString& name) const { return *view.findChild<QAbstractButton*>(name); }

    void click(const QString& name)
    {
        QVERIFY2(button(name).isVisible(), qPrintable(name));
        QTest::mouseClick(&button(name), Qt::LeftButton);
        settle();
    }

    [[nodiscard]] QString cell(int row, int column) const
    {
        return changes.model()->index(row, column).data().toString();
    }
    [[nodiscard]] QString caveats() const { return view.findChild<QLabel*>("caveats")->text(); }
};

std::filesystem::path sourceOf(const char* name)
{
    return test::caseNamed(name).folder / "model.tflite";
}

std::filesystem::path velaFileOf(const char* name, const char* profile = "u55-128-size")
{
    return test::caseNamed(name).velaFiles().at(profile);
}

} // namespace

class TestPage : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void beginsWithItsChoices()
    {
        Page page(sourceOf("nets/cascade_separable"));
        QCOMPARE(page.view.width(), 1260);
        QVERIFY(page.button("compareWithFileCard").isVisible() && !page.button("chooseSourceModelCard").isVisible());
        page.click("compareStrategiesCard");
        QCOMPARE(page.changes.model()->headerData(2, Qt::Horizontal), "Size");
        QVERIFY(page.changes.isVisible() && page.cell(0, 7).contains("stripe"));

        page.click("keepAsBaseline");
        QVERIFY(page.document.baseline() == page.document.compilation());
        QCOMPARE(page.cell(0, 4), "same");
        page.click("clearBaseline");
        QVERIFY(page.button("keepAsBaselineCard").isVisible());
    }

    void velasFileIsTiedToTheOpenModel()
    {
        Page page(sourceOf("nets/yolo_neck"));
        page.document.openBaseline(velaFileOf("nets/yolo_neck"));
        page.settle();
        QVERIFY(page.document.baseline()->match);
        QVERIFY(!page.cell(0, 7).isEmpty());

        const QRect row = page.changes.visualRect(page.changes.model()->index(1, 0));
        QTest::mouseClick(page.changes.viewport(), Qt::LeftButton, {}, row.center());
        const auto* chosen = page.workspace.selection().selected().as<analyse::LayerId>();
        QVERIFY(chosen != nullptr && page.cell(1, 0).startsWith(QString("#%1 ").arg(indexOf(*chosen))));
        QTest::mouseClick(page.view.findChild<QWidget*>("timelines"), Qt::LeftButton, {}, {85, 30});
        QVERIFY(page.cell(page.changes.currentIndex().row(), 0).startsWith("#0 "));

        page.tuner.edit([](Settings& settings) { settings.target.clockHz /= 2; });
        page.settle();
        QVERIFY(page.document.baseline()->settings.target == page.tuner.settings().target);
    }

    void anotherModelsFileComparesByTotals()
    {
        Page page(sourceOf("nets/yolo_neck"));
        page.document.openBaseline(velaFileOf("nets/resnet_blocks"));
        page.settle();
        QCOMPARE(page.changes.model()->rowCount(), 0);
        QVERIFY(page.caveats().contains("is not the compiled file's source"));
    }

    void aCompiledFileCanBeGivenItsSource()
    {
        Page page(velaFileOf("nets/yolo_neck"));
        QVERIFY(page.button("chooseSourceModelCard").isVisible() && !page.button("compareStrategiesCard").isVisible());
        page.document.openBaseline(velaFileOf("nets/yolo_neck", "u55-128-perf"));
        page.settle();
        page.document.openSource(sourceOf("nets/resnet_blocks"));
        page.settle();
        QVERIFY(page.document.error().contains("is not the compiled file's source") && !page.document.source());
        QCOMPARE(page.changes.model()->rowCount(), 0);

        page.document.openSource(sourceOf("nets/yolo_neck"));
        page.settle();
        QVERIFY(page.document.error().isEmpty() && !page.button("chooseSourceModel").isVisible());
        QCOMPARE(page.document.compilation()->analysis.layers.front().type, "CONV_2D");
        QVERIFY(page.changes.model()->rowCount() > 0);
    }

    void everyViewShowsATiedFile()
    {
        ui::MainWindow window;
        window.resize(1366, 768);
        window.show();
        ui::Workspace& workspace = window.workspace();
        workspace.document().open(velaFileOf("nets/transformer_block"));
        QTRY_VERIFY_WITH_TIMEOUT(workspace.isSettled(), 120'000);
        workspace.document().openSource(sourceOf("nets/transformer_block"));
        QTRY_VERIFY_WITH_TIMEOUT(workspace.isSettled(), 120'000);
        const SharedCompilation tied = workspace.document().compilation();
        QVERIFY(tied->match && exists(tied->match->unmatched));
        for (const char* name : {"overview", "cascade", "deploy", "commands", "layers"}) {
            window.revealView(name);
            for (const analyse::LayerId layer : {tied->match->unmatchedLayers.at(0), tied->match->unmatched}) {
                workspace.selection().select(layer);
                window.repaint();
            }
        }
        const QAbstractItemModel& layers = *window.view("layers")->findChild<QAbstractItemView*>()->model();
        QCOMPARE(layers.rowCount(), tied->match->source->operators.count() + 1);
    }
};

WEIR_TEST(TestPage)
#include "test_page.moc"
