#include "analyse/queries.h"
#include "support/cases.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/views/cascade/diagram_widget.h"
#include "ui/views/graph/canvas.h"
#include "ui/views/layers/layer_model.h"
#include "ui/widgets/painting.h"
#include "ui/window/pictures.h"
#include "window_fixture.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QScrollBar>
#include <QTableView>
#include <QTest>
#include <QTreeView>

using namespace weir;
using namespace weir::ui;

namespace {

std::filesystem::path netFile(const std::string& name)
{
    return test::caseNamed("nets/" + name).folder / "model.tflite";
}

QStringList wordsDrawnBy(QWidget& widget)
{
    QStringList words;
    for (const auto& [place, text] : test::textsDrawnBy(widget)) {
        words << text;
    }
    return words;
}

Settings fastestSettings()
{
    return {defaultTarget(Accelerator::U55x128)};
}

} // namespace

/// That the views leave nothing unexplained, cut short or too small to see.
class TestLegibility : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noGapBetweenKernelsIsBlank()
    {
        test::WindowFixture fixture;
        fixture.open(netFile("weight_heavy"), fastestSettings());
        const Lane& lane = fixture.plot().tracks()->lanes[static_cast<std::size_t>(LaneKind::Kernels)];
        const QRect area = lane.viewport().area;
        int stalled = 0;
        for (int x = area.left(); x <= area.right(); ++x) {
            const Subject subject = lane.subjectAt({x, area.center().y()});
            QVERIFY2(std::holds_alternative<StepRef>(subject), qPrintable(QString::number(x)));
            stalled += fixture.analysis().steps[std::get<StepRef>(subject).step].kind != analyse::StepKind::Kernel;
        }
        const double expected = area.width() * fixture.analysis().totals.stalls.total() / fixture.analysis().cycles;
        QCOMPARE_GT(expected, 10);
        QCOMPARE_LT(std::abs(stalled / expected - 1), 0.25);
        fixture.selection().select(StepRef{
            std::ranges::max(fixture.analysis().stalls, {}, [](const auto& stall) { return stall.time.size(); }).step});
        QVERIFY(test::textIn(fixture.partOf<QAbstractItemView>("inspector")).contains("still loading weights"));
    }

    void aCpuSliceIsAsWideAsItsTime()
    {
        test::WindowFixture fixture;
        fixture.open(netFile("float_interface"));
        const TimeAxis& axis = fixture.plot().tracks()->axis;
        const analyse::Analysis& analysis = fixture.analysis();
        QVERIFY(!analysis.lanes.cpu.empty());
        for (const int step : analysis.lanes.cpu) {
            const double seconds = analysis.layers[analysis.steps[step].layer].cpuTime.value().seconds;
            QCOMPARE_LT(std::abs(axis.sliceOf(step).size() / seconds - 1), 1e-6);
        }
        QCOMPARE_LT(std::abs(axis.length() / fixture.document().compilation()->needs.seconds() - 1), 1e-6);
    }

    void anUntimedOperatorKeepsAWidthAndSaysSo()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 8, 8, 8}), 8);
        const Tensor like = net[x];
        test::WindowFixture fixture;
        fixture.open(net.finish({net.applyAs({.inputs = {x}, .customCode = "Mystery"}, like)}));
        const TimeAxis& axis = fixture.plot().tracks()->axis;
        QCOMPARE_GT(axis.sliceOf(fixture.analysis().lanes.cpu.at(0)).size(), axis.length() / 20);
        QVERIFY(test::textIn(fixture.partOf<QTableView>("layers")).contains("unknown"));
        QFile file(pathText(fixture.path("timeline.svg")));
        QVERIFY(savePicture(fixture.partOf<TimelineView>("timeline"), file.fileName()));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray picture = file.readAll();
        for (const char* part : {"unknown", "built.tflite", "U55-128", "input/output"}) {
            QVERIFY2(picture.contains(part), part);
        }
    }

    void tracksFoldAndResize()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        const TimelinePlot& plot = fixture.plot();
        const auto chart = [&] { return plot.tracks()->charts.front().viewport().area; };
        const QPoint border(20, chart().bottom() + 1);
        const int height = chart().height();
        fixture.drag(*plot.widget(), border, border - QPoint(0, 15));
        QCOMPARE_LE(std::abs(chart().height() - (height - 15)), 2);

        fixture.click(*plot.widget(), {20, chart().top() + 6});
        QVERIFY(chart().isEmpty());
        fixture.change([](Settings& settings) { settings.strategy = Strategy::Performance; });
        QVERIFY(chart().isEmpty());
        fixture.click(*plot.widget(), {20, plot.tracks()->maps.front().viewport().area.top() - 8});
        QVERIFY(!chart().isEmpty());
    }

    void prefetchedWeightsArePalerAndSetNoLeastSram()
    {
        test::WindowFixture fixture;
        fixture.open(netFile("resnet_blocks"), fastestSettings());
        const std::vector<analyse::LiveBytes>& live = fixture.analysis().sram().live;
        QCOMPARE_GT(std::ranges::max(live, {}, &analyse::LiveBytes::prefetched).prefetched, 0);
        const QImage image =
            fixture.plot().widget()->grab(fixture.plot().tracks()->charts.front().viewport().area).toImage();
        bool isDrawn = false;
        for (int pixel = 0; pixel < image.width() * image.height(); ++pixel) {
            isDrawn = isDrawn || image.pixelColor(pixel % image.width(), pixel / image.width()) == prefetchColour();
        }
        QVERIFY(isDrawn);

        const Compilation& compilation = *fixture.document().compilation();
        QCOMPARE_GT(compilation.chosen, 0);
        const QString page = test::textIn(fixture.partOf<QAbstractItemView>("inspector"));
        const analyse::Analysis& smallest = *compilation.smallestSchedule();
        const analyse::LiveBuffer largest = analyse::featureMapPeak(smallest).terms.at(0);
        QVERIFY2(page.section("What sets the least SRAM\t" + bytesText(compilation.frontier.front().sramBytes), 1)
                     .contains(qString(smallest.buffers[largest.buffer].name) + '\t' + bytesText(largest.bytes)),
                 qPrintable(page));
    }

    void aWideGraphKeepsItsWords()
    {
        test::WindowFixture fixture;
        fixture.open(netFile("yolo_neck"));
        auto& view = fixture.partOf<GraphView>("graph");
        fixture.partOf<QCheckBox>("graph").setChecked(true);
        QFile file(pathText(fixture.path("graph.svg")));
        QVERIFY(savePicture(view, file.fileName()));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QString picture = QString::fromUtf8(file.readAll());
        QVERIFY(!picture.contains("…"));
        for (const LayerId id : fixture.analysis().layers.ids()) {
            QVERIFY(picture.contains('>' + qString(fixture.analysis().layers[id].type)));
            QVERIFY(picture.contains('>' + qString(analyse::labelOf(fixture.analysis(), id)) + '<'));
        }
    }

    void fusedAndRemovedOperatorsFoldIntoTheirHosts()
    {
        ModelBuilder net;
        const TensorId padded = net.pad(net.input({1, 8, 8, 8}), {0, 0, 1, 1, 1, 1, 0, 0});
        const TensorId x = net.conv(padded, 16, {.kernel = 3, .padding = PaddingMode::Valid});
        test::WindowFixture fixture;
        fixture.open(net.finish({net.dense(net.reshape(x, {1, 1024}), 4)}));
        const GraphScene& scene = fixture.partOf<GraphView>("graph").scene();
        auto& canvas = fixture.partOf<GraphCanvas>("graph");
        const int host = scene.nodeOf(LayerId{1});
        QCOMPARE(scene.nodeOf(LayerId{0}), host);
        QCOMPARE(scene.nodeOf(LayerId{2}), host);
        QVERIFY(wordsDrawnBy(*canvas.viewport()).contains("8×8×8"));

        fixture.click(*canvas.viewport(), canvas.mapFromScene(scene.layout().nodes[host].topRight() + QPointF(-12, 9)));
        QCOMPARE(scene.layout().nodes.size(), 6U);
    }

    void theGraphLeavesOutWhatAnEditDrops()
    {
        test::WindowFixture fixture;
        fixture.open(netFile("float_interface"));
        const GraphScene& scene = fixture.partOf<GraphView>("graph").scene();
        const std::size_t nodes = scene.layout().nodes.size();
        fixture.change([](Settings& settings) { settings.edits.integerIo = true; });
        QCOMPARE(scene.layout().nodes.size(), nodes - 2);
        QCOMPARE(scene.nodeOf(LayerId{0}), -1);
    }

    void aFirstClickOnACostPutsBlankRowsLast()
    {
        test::WindowFixture fixture;
        fixture.open(netFile("yolo_neck"));
        auto& table = fixture.partOf<QTableView>("layers");
        QHeaderView& header = *table.horizontalHeader();
        const QAbstractItemModel& model = *table.model();
        table.scrollTo(model.index(0, LayerModel::NpuCycles));
        for (const Qt::SortOrder order : {Qt::DescendingOrder, Qt::AscendingOrder}) {
            table.scrollToBottom();
            QCOMPARE_GT(table.verticalScrollBar()->value(), 0);
            QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                              {header.sectionViewportPosition(LayerModel::NpuCycles) + 20, 8});
            QCOMPARE(header.sortIndicatorOrder(), order);
            QCOMPARE(table.verticalScrollBar()->value(), 0);
            QVERIFY(!model.index(0, LayerModel::NpuCycles).data().toString().isEmpty());
            QVERIFY(model.index(model.rowCount() - 1, LayerModel::NpuCycles).data().toString().isEmpty());
        }
    }

    void layersFitASmallWindow()
    {
        test::WindowFixture fixture;
        fixture.window.resize(1366, 768);
        fixture.open(netFile("yolo_neck"));
        auto& table = fixture.partOf<QTableView>("layers");
        QTRY_VERIFY(table.horizontalHeader()->length() <= table.viewport()->width());
        QVERIFY(!table.isColumnHidden(LayerModel::Type));
    }

    void aMinorProblemIsShownOnlyOnRequest()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.conv(net.input({1, 64, 64, 64}), 64, {.kernel = 3}), 16, {.kernel = 3});
        Settings settings = fastestSettings();
        settings.ignoredOps = {OpCode::Logistic};
        test::WindowFixture fixture;
        fixture.open(net.finish({net.apply(OpCode::Logistic, {net.mean(x, {1, 2})})}), settings);
        QVERIFY(!test::textIn(fixture.partOf<QTreeView>("problems")).contains("LOGISTIC"));
        fixture.partOf<QCheckBox>("problems").setChecked(true);
        QVERIFY(test::textIn(fixture.partOf<QTreeView>("problems")).contains("LOGISTIC runs on the CPU\t1\t~"));
    }

    void aTallCascadeHasReadableRowsAndSlotsAndNamesItsRewrite()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 1200, 16, 3}), 32, {.kernel = 6, .stride = 2});
        test::WindowFixture fixture;
        fixture.open(net.finish({net.conv(x, 1, {.kernel = 49, .kernelWidth = 1})}));
        fixture.selection().select({});
        auto& widget = fixture.partOf<DiagramWidget>("cascade");
        QCOMPARE(fixture.partOf<QListWidget>("cascade").count(), fixture.analysis().cascades.count());
        const CascadeDiagram& diagram = widget.diagram().value();
        QVERIFY(diagram.notes().at(0).contains("6×6 on 1200×16×3 runs as 6×3 on 1200×8×6"));
        QVERIFY(wordsDrawnBy(widget).contains("1200×16×3"));

        const analyse::Cascade& cascade = fixture.analysis().cascades[diagram.cascade()];
        const auto stripes = analyse::stripesOf(fixture.analysis(), cascade.operations.front());
        const analyse::StripeUse& stripe = stripes[stripes.size() / 2];
        fixture.selection().setCursor(stripe.steps.begin + 0.5);
        const int row = stripe.inputs.at(0).rows.begin + stripe.inputs.at(0).rows.size() / 2;
        QCOMPARE_GE(diagram.boxOf({stripe.inputs.at(0).buffer, {row, row + 1}}).height(), 3);

        const BufferId ring = stripe.output.buffer;
        QCOMPARE_GE(fixture.analysis().buffers[ring].slots, 49);
        const std::vector<analyse::Slot> slots = analyse::slotsAt(fixture.analysis(), ring, stripe.steps.begin);
        const auto texts = test::textsDrawnBy(widget);
        for (int slot = 0; slot < std::ssize(slots); ++slot) {
            const QRect box = diagram.slotBox(ring, slot);
            QVERIFY(widget.rect().contains(box));
            QVERIFY(std::ranges::any_of(texts, [&](const auto& text) {
                return box.adjusted(2, 0, 0, 0).contains(text.first) && text.second == QString::number(slots[slot].row);
            }));
        }
    }
};

WEIR_TEST(TestLegibility)
#include "test_legibility.moc"
