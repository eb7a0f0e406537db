#include "analyse/queries.h"
#include "report/exports.h"
#include "support/cases.h"
#include "support/model_builder.h"
#include "support/profiles.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/views/commands/command_model.h"
#include "ui/views/layers/layer_model.h"
#include "ui/window/views.h"
#include "window_fixture.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QTest>
#include <QTextDocumentFragment>
#include <QTreeView>

using namespace weir;
using namespace weir::ui;

class TestItemModels : public QObject {
    Q_OBJECT

    static std::filesystem::path net(const std::string& name)
    {
        return test::caseNamed("nets/" + name).folder / "model.tflite";
    }

private Q_SLOTS:
    void everyModelKeepsQtsRules()
    {
        test::WindowFixture fixture;
        int tested = 0;
        for (const QString view : {"layers", "commands", "inspector", "problems"}) {
            for (const QAbstractItemView* items : fixture.window.view(view)->findChildren<QAbstractItemView*>()) {
                new QAbstractItemModelTester(items->model(), items->model());
                ++tested;
            }
        }
        QVERIFY(tested >= 5);
        for (const std::filesystem::path& file : {net("reshape_shared_input"), net("sandwich_simple"), net("all_float"),
                                                  test::caseNamed("nets/reshape_chain").velaFiles().begin()->second}) {
            fixture.open(file);
            for (const QString& view : ui::viewNames()) {
                fixture.window.revealView(view);
            }
            const analyse::Analysis& analysis = fixture.analysis();
            std::vector<Subject> subjects = {{}, Range{0, 1}};
            for (const LayerId id : analysis.layers.ids()) {
                subjects.emplace_back(id);
            }
            for (const BufferId id : analysis.buffers.ids()) {
                subjects.emplace_back(id);
            }
            for (int step = 0; step < std::min<int>(12, analysis.steps.size()); ++step) {
                subjects.emplace_back(StepRef{step});
            }
            for (const Subject& subject : subjects) {
                fixture.selection().select(subject);
                QVERIFY(fixture.partOf<QAbstractItemView>("inspector").model()->rowCount() > 1);
            }
        }
    }

    void layersSortAndCopy()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        auto& table = fixture.partOf<QTableView>("layers");
        QHeaderView& header = *table.horizontalHeader();
        fixture.click(*header.viewport(), {header.sectionViewportPosition(LayerModel::NpuCycles) + 20, 8});
        const auto& layers = fixture.analysis().layers;
        const auto slowest =
            std::max_element(layers.begin(), layers.end(), [](auto& a, auto& b) { return a.cycles < b.cycles; });
        fixture.clickRow(table, 0, 1);
        QVERIFY(fixture.isSelected(LayerId{static_cast<int>(slowest - layers.begin())}));

        fixture.press(Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QApplication::clipboard()->text().toStdString(), report::layersCsv(*fixture.document().compilation()));
    }

    void commandsOpenDownToTheExportedWords()
    {
        test::WindowFixture fixture;
        fixture.open(net("reshape_shared_input"));
        const QAbstractItemModel& model = *fixture.partOf<QTreeView>("commands").model();
        const Blob& file = *fixture.document().compilation()->file;
        QByteArray words;
        for (int row = 0; row < model.rowCount(); ++row) {
            const QModelIndex command = model.index(row, 0);
            if (command.siblingAtColumn(CommandModel::Command).data() == "NOP") {
                QCOMPARE(model.rowCount(command), 0);
                QVERIFY(command.data(CommandModel::sentenceRole).toString().contains("emits no words"));
            }
            for (int child = 0; child < model.rowCount(command); ++child) {
                const QStringList parts =
                    model.index(child, 0, command).data().toString().split(' ', Qt::SkipEmptyParts);
                const qsizetype offset = parts[0].toInt(nullptr, 16);
                for (int i = 1; parts[i].size() == 8 && parts[i] == parts[i].toLower(); ++i) {
                    QByteArray word = QByteArray::fromHex(parts[i].toLatin1());
                    std::reverse(word.begin(), word.end());
                    words = words.leftJustified(offset + 4 * i).replace(offset + 4 * (i - 1), 4, word);
                }
            }
        }
        QVERIFY(words.size() > 200);
        QVERIFY(QByteArray(reinterpret_cast<const char*>(file.data()), std::ssize(file)).contains(words));
    }

    void commandsFilterByKindLayerAndAddress()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        auto& tree = fixture.partOf<QTreeView>("commands");
        auto& field = fixture.partOf<QLineEdit>("commands");
        const analyse::Analysis& analysis = fixture.analysis();
        QTest::keyClicks(&field, "#3");
        QCOMPARE(tree.model()->rowCount(), std::ssize(analysis.layers[LayerId{3}].steps));

        const analyse::Step& last = analysis.steps[analysis.lanes.kernels.back()];
        const auto& kernel =
            std::get<program::Kernel>(analyse::commandOf(fixture.document().compilation()->program, last)->action);
        field.setText(addressText(kernel.ofm.addressOf(0, 1, 0)));
        QVERIFY(tree.model()->rowCount() < std::ssize(analysis.steps) / 2);
        QCOMPARE(static_cast<CommandModel*>(tree.model())->stepAt(tree.model()->index(tree.model()->rowCount() - 1, 0)),
                 analysis.lanes.kernels.back());

        field.clear();
        QTest::keyClick(&fixture.partOf<QComboBox>("commands"), Qt::Key_Down);
        QCOMPARE(tree.model()->rowCount(), analysis.totals.kernels);
    }

    void longRowRangesAreShownWhole()
    {
        ModelBuilder builder;
        test::WindowFixture fixture;
        Settings settings(defaultTarget(Accelerator::U55x128));
        settings.pins = {{PinKind::StripeHeight, OperatorId{0}, 1000}};
        fixture.open(builder.finish({builder.depthwise(builder.input({1, 1200, 2, 16}))}), settings);
        const auto texts = test::textsDrawnBy(*fixture.partOf<QTreeView>("commands").viewport());
        QVERIFY(std::any_of(texts.begin(), texts.end(), [](auto& text) { return text.second.endsWith("1199"); }));
    }

    void sharedWeightsAreNamed()
    {
        test::WindowFixture fixture;
        fixture.open(net("shared_weights_conv"));
        QVERIFY(test::textIn(fixture.partOf<QTreeView>("commands")).contains("shared weights"));
    }

    void aProblemLeadsToItsLayer()
    {
        test::WindowFixture fixture;
        fixture.open(net("float_interface"));
        auto& list = fixture.partOf<QTreeView>("problems");
        const QModelIndex first = list.model()->index(0, 0);
        QVERIFY(!list.isExpanded(first));
        fixture.clickRow(list, 0);
        QVERIFY(list.isExpanded(first));
        QVERIFY(list.model()->index(1, 0, first).data().toString().startsWith("Remedy: "));
        QVERIFY(fixture.window.view("problems")->windowTitle().startsWith("Problems ("));
        list.scrollTo(list.model()->index(2, 0, first));
        fixture.click(*list.viewport(), list.visualRect(list.model()->index(2, 0, first)).center());
        QCOMPARE(fixture.analysis().layers[*fixture.selection().selected().as<LayerId>()].placement,
                 analyse::Placement::Cpu);
    }

    void chainsAndWeightFormatsHaveColumnsOnlyWhereThereAreAny()
    {
        test::WindowFixture fixture;
        fixture.window.resize(2200, 900);
        fixture.open(net("resnet_blocks"), {defaultTarget(Accelerator::U55x128)});
        const auto& table = fixture.partOf<QTableView>("layers");
        QVERIFY(table.isColumnHidden(LayerModel::Chain) && table.isColumnHidden(LayerModel::WeightFormat));

        fixture.change([](Settings& settings) { settings.target = test::profileNamed("u85-256-perf").target; });
        QVERIFY(!fixture.analysis().chains.empty());
        const analyse::Chain& chain = fixture.analysis().chains.front();
        QVERIFY(!table.isColumnHidden(LayerModel::Chain));
        for (const LayerId layer : chain.layers) {
            QCOMPARE(table.model()->index(indexOf(layer), LayerModel::Chain).data().toString(), "Ch1");
        }
        const program::WeightCoding coding = fixture.analysis().layers[chain.layers.front()].weightCoding.value();
        QCOMPARE(table.model()
                     ->index(indexOf(chain.layers.front()), LayerModel::WeightFormat)
                     .data()
                     .toString()
                     .toStdString(),
                 std::string(analyse::nameOf(coding)));
        QVERIFY(test::textIn(fixture.partOf<QTreeView>("commands")).contains("\tchain\t"));
    }

    void namesStayPlainText()
    {
        const QString name = "<b>bold<i>&lt";
        ModelBuilder builder;
        const TensorId output = builder.conv(builder.input({1, 8, 8, 8}), 8);
        builder[output].name = name.toStdString();
        test::WindowFixture fixture;
        fixture.open(builder.finish({output}));
        fixture.selection().select(LayerId{0});
        fixture.selection().hover(LayerId{0});

        const QModelIndex cell = fixture.partOf<QTableView>("layers").model()->index(0, LayerModel::Name);
        QVERIFY(QTextDocumentFragment::fromHtml(cell.data(Qt::ToolTipRole).toString()).toPlainText().contains(name));
        QString drawn;
        for (const auto& [place, text] :
             test::textsDrawnBy(*fixture.partOf<QAbstractItemView>("inspector").viewport())) {
            drawn += text;
        }
        QVERIFY2(drawn.contains(name), qPrintable(drawn));
        for (const QLabel* label : fixture.window.findChildren<QLabel*>()) {
            QVERIFY(!label->text().contains(name) || label->textFormat() == Qt::PlainText);
        }
    }
};

WEIR_TEST(TestItemModels)
#include "test_item_models.moc"
