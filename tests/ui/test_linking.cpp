#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/theme.h"
#include "ui/views/cascade/diagram_widget.h"
#include "ui/views/graph/canvas.h"
#include "window_fixture.h"

#include <QLineEdit>
#include <QMenu>
#include <QScrollBar>
#include <QTableView>
#include <QTest>
#include <QTreeView>
#include <QWheelEvent>

using namespace weir;
using namespace weir::ui;

/// The mouse and the keys, and the one selection that they work.
class TestLinking : public QObject {
    Q_OBJECT

    std::unique_ptr<test::WindowFixture> m_fixture;

    GraphCanvas& canvas() { return m_fixture->partOf<GraphCanvas>("graph"); }
    const GraphScene& scene() { return m_fixture->partOf<GraphView>("graph").scene(); }
    QPoint nodeOf(int layer)
    {
        return canvas().mapFromScene(scene().layout().nodes[scene().nodeOf(LayerId{layer})].center());
    }
    QString inspector() { return test::textIn(m_fixture->partOf<QAbstractItemView>("inspector")); }
    const Lane& lane(LaneKind kind) { return m_fixture->plot().tracks()->lanes[static_cast<std::size_t>(kind)]; }

private Q_SLOTS:
    void init()
    {
        m_fixture = std::make_unique<test::WindowFixture>();
        m_fixture->open(test::residualNet());
    }

    void cleanup() { m_fixture.reset(); }

    void openingSelectsThePeak()
    {
        QVERIFY(m_fixture->isSelected(PeakRef{}));
        QCOMPARE(m_fixture->selection().currentStep(), m_fixture->analysis().sram().peaks.front().step);
        m_fixture->press(Qt::Key_Escape);
        QVERIFY(inspector().startsWith("Whole model"));
        m_fixture->press(Qt::Key_P);
        QVERIFY(inspector().startsWith("SRAM peak"));
    }

    void aClickOnANodeReachesEveryView()
    {
        m_fixture->click(*canvas().viewport(), nodeOf(2));
        QVERIFY(m_fixture->isSelected(LayerId{2}));
        const int step = m_fixture->selection().currentStep();
        QCOMPARE(m_fixture->analysis().steps[step].layer, LayerId{2});
        QVERIFY(inspector().startsWith("#2 "));
        QVERIFY(inspector().contains("Bound by"));
        QCOMPARE(m_fixture->partOf<QTableView>("layers").currentIndex().row(), 2);
        QCOMPARE(m_fixture->partOf<QTreeView>("commands").currentIndex().row(), step);

        m_fixture->press(Qt::Key_Up);
        QVERIFY(m_fixture->isSelected(LayerId{1}));
    }

    void rowsSelectByMouseAndKeys()
    {
        m_fixture->clickRow(m_fixture->partOf<QTableView>("layers"), 1, 1);
        QVERIFY(m_fixture->isSelected(LayerId{1}));
        m_fixture->press(Qt::Key_Down);
        QVERIFY(m_fixture->isSelected(LayerId{2}));
        m_fixture->clickRow(m_fixture->partOf<QTreeView>("commands"), 5, 1);
        QVERIFY(m_fixture->isSelected(StepRef{5}));
        QCOMPARE(m_fixture->selection().currentStep(), 5);
    }

    void aTermOfThePeakLeadsToItsBuffer()
    {
        auto& sheet = m_fixture->partOf<QAbstractItemView>("inspector");
        const BufferId largest = m_fixture->analysis().sram().peaks.front().terms.front().buffer;
        const QString name = QString::fromStdString(m_fixture->analysis().buffers[largest].name);
        m_fixture->clickRow(sheet,
                            sheet.model()->match(sheet.model()->index(0, 0), Qt::DisplayRole, name).front().row());
        QVERIFY(m_fixture->isSelected(largest));
    }

    void hoverHighlightsAndDoesNothingElse()
    {
        const double cursor = m_fixture->selection().cursor();
        const QImage before = m_fixture->plot().widget()->grab().toImage();
        m_fixture->hover(*canvas().viewport(), nodeOf(1));
        QVERIFY(m_fixture->selection().hovered().subject() == Subject(LayerId{1}));
        QVERIFY(m_fixture->plot().widget()->grab().toImage() != before);
        QVERIFY(m_fixture->isSelected(PeakRef{}));
        QCOMPARE(m_fixture->selection().cursor(), cursor);
    }

    void aRecompileKeepsSelectionCursorAndNodes()
    {
        m_fixture->click(*canvas().viewport(), nodeOf(1));
        const std::vector<int> steps = m_fixture->analysis().layers[LayerId{1}].steps;
        m_fixture->selection().setCursor(steps[steps.size() / 2]);
        const QPoint place = nodeOf(1);
        m_fixture->change([](Settings& settings) { settings.disabled = {Technique::Cascades, Technique::Overlay}; });
        QVERIFY(m_fixture->analysis().layers[LayerId{1}].steps != steps);
        QVERIFY(m_fixture->isSelected(LayerId{1}));
        QCOMPARE(m_fixture->analysis().steps[m_fixture->selection().currentStep()].layer, LayerId{1});
        QCOMPARE(nodeOf(1), place);
    }

    void aBufferIsFoundAgainByItsTensor()
    {
        const BufferId before =
            m_fixture->analysis().steps[m_fixture->analysis().layers[LayerId{1}].steps.back()].note.output.buffer;
        const TensorId tensor = m_fixture->analysis().buffers[before].tensors.front();
        m_fixture->selection().select(before);
        m_fixture->change([](Settings& settings) { settings.strategy = Strategy::Performance; });
        QCOMPARE(m_fixture->analysis().buffers[*m_fixture->selection().selected().as<BufferId>()].tensors.front(),
                 tensor);
    }

    void keysZoomAndPan()
    {
        const Interval<double> whole = m_fixture->plot().visibleRange();
        m_fixture->selection().setCursor(0);
        m_fixture->press(Qt::Key_W);
        m_fixture->press(Qt::Key_W);
        const Interval<double> zoomed = m_fixture->plot().visibleRange();
        QVERIFY(zoomed.size() < whole.size() / 2);
        m_fixture->press(Qt::Key_A);
        m_fixture->press(Qt::Key_D);
        QVERIFY(m_fixture->plot().visibleRange().begin > 0);
        m_fixture->press(Qt::Key_S);
        QVERIFY(m_fixture->plot().visibleRange().size() > zoomed.size());
        m_fixture->press(Qt::Key_F);
        QVERIFY(m_fixture->plot().visibleRange().contains(
            m_fixture->plot().tracks()->axis.sliceOf(m_fixture->selection().selected().steps().begin).begin));
        QVERIFY(m_fixture->plot().visibleRange().size() < whole.size() / 5);
        m_fixture->press(Qt::Key_Home);
        QVERIFY(m_fixture->plot().visibleRange() == whole);
    }

    void theWheelZoomsAtThePointerAndShiftDragPans()
    {
        QWidget& widget = *m_fixture->plot().widget();
        const Viewport& viewport = lane(LaneKind::Kernels).viewport();
        const QPoint point = viewport.area.center();
        const double under = viewport.xAt(point.x());
        QWheelEvent wheel(point, widget.mapToGlobal(point), {}, {0, 600}, Qt::NoButton, Qt::ControlModifier,
                          Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(&widget, &wheel);
        QVERIFY(m_fixture->plot().visibleRange().size() < m_fixture->plot().wholeRange().size() / 3);
        QCOMPARE(viewport.pixelOf(under), point.x());

        m_fixture->drag(widget, point, point + QPoint(80, 0), Qt::ShiftModifier);
        QCOMPARE(viewport.pixelOf(under), point.x() + 80);
        QVERIFY(m_fixture->isSelected(PeakRef{}));
    }

    void theTimelineSelectsMeasuresAndScrubs()
    {
        QWidget& widget = *m_fixture->plot().widget();
        const Track::Mark cascade = lane(LaneKind::Cascades).marks().front();
        m_fixture->click(widget, cascade.box.center());
        QVERIFY(m_fixture->isSelected(CascadeId{0}));

        const QRect area = lane(LaneKind::Kernels).viewport().area;
        m_fixture->drag(widget, area.center(), {area.right() + 5, area.center().y()});
        const Range* range = m_fixture->selection().selected().as<Range>();
        QVERIFY(range != nullptr && range->begin > 0);
        QCOMPARE(range->end, static_cast<int>(m_fixture->analysis().steps.size()));
        QVERIFY(inspector().contains("Stalled"));

        const QString live = inspector();
        m_fixture->drag(widget, {area.left() + 10, 8}, {area.center().x(), 8});
        QCOMPARE(m_fixture->selection().currentStep(), range->begin);
        QVERIFY(m_fixture->selection().selected().as<Range>() != nullptr);
        QVERIFY(inspector() != live);
    }

    void stepsAreOfEqualWidthOnTheOtherAxis()
    {
        m_fixture->selection().setAxisMode(AxisMode::Steps);
        QCOMPARE(m_fixture->plot().visibleRange().size(), static_cast<double>(m_fixture->analysis().steps.size()));
    }

    void keysStepAndPlayToTheEndOfTheCascade()
    {
        const auto lengthOf = [](const analyse::Cascade& cascade) { return cascade.steps.size(); };
        const Range steps = std::ranges::max(m_fixture->analysis().cascades, {}, lengthOf).steps;
        m_fixture->selection().setCursor(steps.end - 6);
        m_fixture->press(Qt::Key_Period);
        m_fixture->press(Qt::Key_Period);
        m_fixture->press(Qt::Key_Comma);
        QCOMPARE(m_fixture->selection().currentStep(), steps.end - 5);
        m_fixture->selection().setStepsPerSecond(20);
        m_fixture->press(Qt::Key_Space);
        QTRY_COMPARE(m_fixture->selection().currentStep(), steps.end - 1);
        QVERIFY(!m_fixture->selection().isPlaying());
        QVERIFY(m_fixture->isSelected(PeakRef{}));
    }

    void aStripeShowsTheRowsThatItNeeds()
    {
        auto& widget = m_fixture->partOf<DiagramWidget>("cascade");
        const analyse::Cascade& cascade = m_fixture->analysis().cascades[widget.diagram()->cascade()];
        const auto stripes = analyse::stripesOf(m_fixture->analysis(), cascade.operations.back());
        const analyse::StripeUse& stripe = stripes[stripes.size() / 2];
        m_fixture->hover(widget, widget.diagram()->boxOf(stripe.output).center());
        QCOMPARE(widget.neededRows().size(), cascade.buffers.size());
        QVERIFY(widget.neededRows().back().rows.size() > stripe.output.rows.size());
        m_fixture->click(widget, widget.diagram()->boxOf(stripe.output).center());
        QCOMPARE(m_fixture->selection().currentStep(), stripe.steps.begin);
    }

    void aSelectedWaitPointsAtItsCause()
    {
        m_fixture->open(test::caseNamed("nets/weight_heavy").folder / "model.tflite",
                        {defaultTarget(Accelerator::U55x128)});
        const auto& steps = m_fixture->analysis().steps;
        const TimeAxis& axis = m_fixture->plot().tracks()->axis;
        const auto stallOf = [&](const analyse::Step& step) {
            return step.kind == analyse::StepKind::Wait ? axis.sliceOf(static_cast<int>(&step - steps.data())).size()
                                                        : 0;
        };
        const auto wait =
            std::max_element(steps.begin(), steps.end(), [&](auto& a, auto& b) { return stallOf(a) < stallOf(b); });
        const auto centreOf = [&](int step) {
            return lane(Lane::kindOf(m_fixture->analysis(), steps[step])).boxOf(axis.sliceOf(step)).center();
        };
        const int index = static_cast<int>(wait - steps.begin());
        const auto& marks = lane(Lane::kindOf(m_fixture->analysis(), *wait)).marks();
        QVERIFY(std::any_of(marks.begin(), marks.end(),
                            [&](const Track::Mark& mark) { return mark.subject == Subject(StepRef{index}); }));

        QWidget& widget = *m_fixture->plot().widget();
        // The arrow's head lies within the cause's slice, inside its outline.
        const auto inkAtHead = [&] {
            m_fixture->selection().setCursor(static_cast<double>(steps.size()));
            const QImage image = widget.grab().toImage();
            int ink = 0;
            for (int y = -4; y <= 4; ++y) {
                for (int x = -3; x <= 3; ++x) {
                    ink += image.pixelColor(centreOf(wait->cause) + QPoint(x, y)) == colours().text ? 1 : 0;
                }
            }

            return ink;
        };
        const int before = inkAtHead();
        m_fixture->selection().select(StepRef{index});
        QVERIFY(inkAtHead() > before);
    }

    void aCascadeIsDrawnAtWorkWhileTheCursorIsElsewhere()
    {
        m_fixture->change([](Settings& settings) { settings.pins = {{PinKind::KeepOnCpu, OperatorId{4}}}; });
        m_fixture->selection().select(LayerId{4});
        const auto& widget = m_fixture->partOf<DiagramWidget>("cascade");
        const Range steps = m_fixture->analysis().cascades[widget.diagram()->cascade()].steps;
        QVERIFY(!steps.contains(m_fixture->selection().currentStep()));
        QVERIFY(steps.contains(widget.diagram()->step()));
        m_fixture->selection().setCursor(steps.begin + 1);
        QCOMPARE(widget.diagram()->step(), steps.begin + 1);
    }

    void searchTakesTheKeysFirst()
    {
        m_fixture->press(Qt::Key_F, Qt::ControlModifier);
        for (const Qt::Key key : {Qt::Key_A, Qt::Key_D, Qt::Key_D}) {
            m_fixture->press(key);
        }
        QCOMPARE(m_fixture->partOf<QLineEdit>("graph").text(), "add");
        QVERIFY(m_fixture->isSelected(LayerId{3}));
        m_fixture->press(Qt::Key_Escape);
        m_fixture->press(Qt::Key_Q);
        QVERIFY(!m_fixture->window.view("layers")->isVisible());
    }

    void aCascadeFoldsAndUnfolds()
    {
        const std::size_t nodes = scene().layout().nodes.size();
        const int layer = indexOf(m_fixture->analysis().cascades.front().layers.front());
        const auto doubleClick = [&] {
            QTest::mouseDClick(m_fixture->window.windowHandle(), Qt::LeftButton, {},
                               canvas().viewport()->mapTo(&m_fixture->window, nodeOf(layer)));
        };
        doubleClick();
        QCOMPARE(scene().layout().nodes.size(), nodes + 1 - m_fixture->analysis().cascades.front().layers.size());
        doubleClick();
        QCOMPARE(scene().layout().nodes.size(), nodes);
    }

    void aContextMenuIsAboutWhatIsUnderThePointer()
    {
        Subject asked;
        m_fixture->window.workspace().addMenuProvider([&](QMenu&, const Subject& subject) { asked = subject; });
        m_fixture->click(*canvas().viewport(), nodeOf(2), Qt::RightButton);
        QVERIFY(asked == Subject(LayerId{2}));
        QVERIFY(QApplication::activePopupWidget() != nullptr);
        QApplication::activePopupWidget()->close();
    }
};

WEIR_TEST(TestLinking)
#include "test_linking.moc"
