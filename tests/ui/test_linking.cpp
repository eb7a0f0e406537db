#include "stage.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/cascade/diagram_widget.h"
#include "ui/graph/canvas.h"
#include "ui/theme/theme.h"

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

    std::unique_ptr<test::Stage> m_stage;

    GraphCanvas& canvas() { return m_stage->partOf<GraphCanvas>("graph"); }
    const GraphScene& scene() { return m_stage->partOf<GraphView>("graph").scene(); }
    QPoint nodeOf(int layer)
    {
        return canvas().mapFromScene(scene().layout().nodes[scene().nodeOf(LayerId{layer})].center());
    }
    QString inspector() { return test::textIn(m_stage->partOf<QAbstractItemView>("inspector")); }
    const Lane& lane(LaneKind kind) { return m_stage->plot().tracks()->lanes[static_cast<std::size_t>(kind)]; }

private Q_SLOTS:
    void init()
    {
        m_stage = std::make_unique<test::Stage>();
        m_stage->open(test::residualNet());
    }

    void cleanup() { m_stage.reset(); }

    void openingSelectsThePeak()
    {
        QVERIFY(m_stage->isSelected(PeakRef{}));
        QCOMPARE(m_stage->selection().currentStep(), m_stage->analysis().sram().peaks.front().step);
        m_stage->press(Qt::Key_Escape);
        QVERIFY(inspector().startsWith("Whole model"));
        m_stage->press(Qt::Key_P);
        QVERIFY(inspector().startsWith("SRAM peak"));
    }

    void aClickOnANodeReachesEveryView()
    {
        m_stage->click(*canvas().viewport(), nodeOf(2));
        QVERIFY(m_stage->isSelected(LayerId{2}));
        const int step = m_stage->selection().currentStep();
        QCOMPARE(m_stage->analysis().steps[step].layer, LayerId{2});
        QVERIFY(inspector().startsWith("#2 "));
        QVERIFY(inspector().contains("Bound by"));
        QCOMPARE(m_stage->partOf<QTableView>("layers").currentIndex().row(), 2);
        QCOMPARE(m_stage->partOf<QTreeView>("commands").currentIndex().row(), step);

        m_stage->press(Qt::Key_Up);
        QVERIFY(m_stage->isSelected(LayerId{1}));
    }

    void rowsSelectByMouseAndKeys()
    {
        m_stage->clickRow(m_stage->partOf<QTableView>("layers"), 1, 1);
        QVERIFY(m_stage->isSelected(LayerId{1}));
        m_stage->press(Qt::Key_Down);
        QVERIFY(m_stage->isSelected(LayerId{2}));
        m_stage->clickRow(m_stage->partOf<QTreeView>("commands"), 5, 1);
        QVERIFY(m_stage->isSelected(StepRef{5}));
        QCOMPARE(m_stage->selection().currentStep(), 5);
    }

    void aTermOfThePeakLeadsToItsBuffer()
    {
        auto& sheet = m_stage->partOf<QAbstractItemView>("inspector");
        const BufferId largest = m_stage->analysis().sram().peaks.front().terms.front().buffer;
        const QString name = QString::fromStdString(m_stage->analysis().buffers[largest].name);
        m_stage->clickRow(sheet, sheet.model()->match(sheet.model()->index(0, 0), Qt::DisplayRole, name).front().row());
        QVERIFY(m_stage->isSelected(largest));
    }

    void hoverHighlightsAndDoesNothingElse()
    {
        const double cursor = m_stage->selection().cursor();
        const QImage before = m_stage->plot().widget()->grab().toImage();
        m_stage->hover(*canvas().viewport(), nodeOf(1));
        QVERIFY(m_stage->selection().hovered().subject() == Subject(LayerId{1}));
        QVERIFY(m_stage->plot().widget()->grab().toImage() != before);
        QVERIFY(m_stage->isSelected(PeakRef{}));
        QCOMPARE(m_stage->selection().cursor(), cursor);
    }

    void aRecompileKeepsSelectionCursorAndNodes()
    {
        m_stage->click(*canvas().viewport(), nodeOf(1));
        const std::vector<int> steps = m_stage->analysis().layers[LayerId{1}].steps;
        m_stage->selection().setCursor(steps[steps.size() / 2]);
        const QPoint place = nodeOf(1);
        m_stage->change([](Settings& settings) { settings.disabled = {Technique::Cascades, Technique::Overlay}; });
        QVERIFY(m_stage->analysis().layers[LayerId{1}].steps != steps);
        QVERIFY(m_stage->isSelected(LayerId{1}));
        QCOMPARE(m_stage->analysis().steps[m_stage->selection().currentStep()].layer, LayerId{1});
        QCOMPARE(nodeOf(1), place);
    }

    void aBufferIsFoundAgainByItsTensor()
    {
        const BufferId before =
            m_stage->analysis().steps[m_stage->analysis().layers[LayerId{1}].steps.back()].note.output.buffer;
        const TensorId tensor = m_stage->analysis().buffers[before].tensors.front();
        m_stage->selection().select(before);
        m_stage->change([](Settings& settings) { settings.strategy = Strategy::Performance; });
        QCOMPARE(m_stage->analysis().buffers[*m_stage->selection().selected().as<BufferId>()].tensors.front(), tensor);
    }

    void keysZoomAndPan()
    {
        const Interval<double> whole = m_stage->plot().visibleRange();
        m_stage->selection().setCursor(0);
        m_stage->press(Qt::Key_W);
        m_stage->press(Qt::Key_W);
        const Interval<double> zoomed = m_stage->plot().visibleRange();
        QVERIFY(zoomed.size() < whole.size() / 2);
        m_stage->press(Qt::Key_A);
        m_stage->press(Qt::Key_D);
        QVERIFY(m_stage->plot().visibleRange().begin > 0);
        m_stage->press(Qt::Key_S);
        QVERIFY(m_stage->plot().visibleRange().size() > zoomed.size());
        m_stage->press(Qt::Key_F);
        QVERIFY(m_stage->plot().visibleRange().contains(
            m_stage->plot().tracks()->axis.sliceOf(m_stage->selection().selected().steps().begin).begin));
        QVERIFY(m_stage->plot().visibleRange().size() < whole.size() / 5);
        m_stage->press(Qt::Key_Home);
        QVERIFY(m_stage->plot().visibleRange() == whole);
    }

    void theWheelZoomsAtThePointerAndShiftDragPans()
    {
        QWidget& widget = *m_stage->plot().widget();
        const Viewport& viewport = lane(LaneKind::Kernels).viewport();
        const QPoint point = viewport.area.center();
        const double under = viewport.xAt(point.x());
        QWheelEvent wheel(point, widget.mapToGlobal(point), {}, {0, 600}, Qt::NoButton, Qt::ControlModifier,
                          Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(&widget, &wheel);
        QVERIFY(m_stage->plot().visibleRange().size() < m_stage->plot().wholeRange().size() / 3);
        QCOMPARE(viewport.pixelOf(under), point.x());

        m_stage->drag(widget, point, point + QPoint(80, 0), Qt::ShiftModifier);
        QCOMPARE(viewport.pixelOf(under), point.x() + 80);
        QVERIFY(m_stage->isSelected(PeakRef{}));
    }

    void theTimelineSelectsMeasuresAndScrubs()
    {
        QWidget& widget = *m_stage->plot().widget();
        const Track::Mark cascade = lane(LaneKind::Cascades).marks().front();
        m_stage->click(widget, cascade.box.center());
        QVERIFY(m_stage->isSelected(CascadeId{0}));

        const QRect area = lane(LaneKind::Kernels).viewport().area;
        m_stage->drag(widget, area.center(), {area.right() + 5, area.center().y()});
        const Range* range = m_stage->selection().selected().as<Range>();
        QVERIFY(range != nullptr && range->begin > 0);
        QCOMPARE(range->end, static_cast<int>(m_stage->analysis().steps.size()));
        QVERIFY(inspector().contains("Stalled"));

        const QString live = inspector();
        m_stage->drag(widget, {area.left() + 10, 8}, {area.center().x(), 8});
        QCOMPARE(m_stage->selection().currentStep(), range->begin);
        QVERIFY(m_stage->selection().selected().as<Range>() != nullptr);
        QVERIFY(inspector() != live);
    }

    void stepsAreOfEqualWidthOnTheOtherAxis()
    {
        m_stage->selection().setAxisMode(AxisMode::Steps);
        QCOMPARE(m_stage->plot().visibleRange().size(), static_cast<double>(m_stage->analysis().steps.size()));
    }

    void keysStepAndPlayToTheEndOfTheCascade()
    {
        const Range steps = m_stage->analysis().cascades.front().steps;
        m_stage->selection().setCursor(steps.end - 6);
        m_stage->press(Qt::Key_Period);
        m_stage->press(Qt::Key_Period);
        m_stage->press(Qt::Key_Comma);
        QCOMPARE(m_stage->selection().currentStep(), steps.end - 5);
        m_stage->selection().setStepsPerSecond(20);
        m_stage->press(Qt::Key_Space);
        QTRY_COMPARE(m_stage->selection().currentStep(), steps.end - 1);
        QVERIFY(!m_stage->selection().isPlaying());
        QVERIFY(m_stage->isSelected(PeakRef{}));
    }

    void aStripeShowsTheRowsThatItNeeds()
    {
        auto& widget = m_stage->partOf<DiagramWidget>("cascade");
        const analyse::Cascade& cascade = m_stage->analysis().cascades[widget.diagram()->cascade()];
        const auto stripes = analyse::stripesOf(m_stage->analysis(), cascade.operations.back());
        const analyse::Stripe& stripe = stripes[stripes.size() / 2];
        m_stage->hover(widget, widget.diagram()->boxOf(stripe.output).center());
        QCOMPARE(widget.neededRows().size(), cascade.buffers.size());
        QVERIFY(widget.neededRows().back().rows.size() > stripe.output.rows.size());
        m_stage->click(widget, widget.diagram()->boxOf(stripe.output).center());
        QCOMPARE(m_stage->selection().currentStep(), stripe.steps.begin);
    }

    void aSelectedWaitPointsAtItsCause()
    {
        m_stage->open(test::caseNamed("nets/weight_heavy").folder / "model.tflite",
                      {defaultTarget(Accelerator::U55x128)});
        const auto& steps = m_stage->analysis().steps;
        const TimeAxis& axis = m_stage->plot().tracks()->axis;
        const auto stallOf = [&](const analyse::Step& step) {
            return step.kind == analyse::StepKind::Wait ? axis.sliceOf(static_cast<int>(&step - steps.data())).size()
                                                        : 0;
        };
        const auto wait =
            std::max_element(steps.begin(), steps.end(), [&](auto& a, auto& b) { return stallOf(a) < stallOf(b); });
        const auto centreOf = [&](int step) {
            return lane(Lane::kindOf(m_stage->analysis(), steps[step])).boxOf(axis.sliceOf(step)).center();
        };
        const int index = static_cast<int>(wait - steps.begin());
        const auto& marks = lane(Lane::kindOf(m_stage->analysis(), *wait)).marks();
        QVERIFY(std::any_of(marks.begin(), marks.end(),
                            [&](const Track::Mark& mark) { return mark.subject == Subject(StepRef{index}); }));

        QWidget& widget = *m_stage->plot().widget();
        // The arrow's head lies within the cause's slice, inside its outline.
        const auto inkAtHead = [&] {
            m_stage->selection().setCursor(static_cast<double>(steps.size()));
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
        m_stage->selection().select(StepRef{index});
        QVERIFY(inkAtHead() > before);
    }

    void aCascadeIsDrawnAtWorkWhileTheCursorIsElsewhere()
    {
        m_stage->change([](Settings& settings) { settings.pins = {{PinKind::KeepOnCpu, OperatorId{4}}}; });
        m_stage->selection().select(LayerId{4});
        const auto& widget = m_stage->partOf<DiagramWidget>("cascade");
        const Range steps = m_stage->analysis().cascades[widget.diagram()->cascade()].steps;
        QVERIFY(!steps.contains(m_stage->selection().currentStep()));
        QVERIFY(steps.contains(widget.diagram()->step()));
        m_stage->selection().setCursor(steps.begin + 1);
        QCOMPARE(widget.diagram()->step(), steps.begin + 1);
    }

    void aBranchingGraphFitsASmallWindow()
    {
        m_stage->open(test::caseNamed("nets/inception_branches").folder / "model.tflite");
        QCOMPARE(canvas().horizontalScrollBar()->maximum(), canvas().horizontalScrollBar()->minimum());
        QVERIFY(canvas().transform().m11() >= 0.8);
        QVERIFY(m_stage->partOf<GraphView>("graph").pictureSize().width() > 2 * canvas().width());
    }

    void searchTakesTheKeysFirst()
    {
        m_stage->press(Qt::Key_F, Qt::ControlModifier);
        for (const Qt::Key key : {Qt::Key_A, Qt::Key_D, Qt::Key_D}) {
            m_stage->press(key);
        }
        QCOMPARE(m_stage->partOf<QLineEdit>("graph").text(), "add");
        QVERIFY(m_stage->isSelected(LayerId{3}));
        m_stage->press(Qt::Key_Escape);
        m_stage->press(Qt::Key_Q);
        QVERIFY(!m_stage->window.view("layers")->isVisible());
    }

    void aCascadeFoldsAndUnfolds()
    {
        const std::size_t nodes = scene().layout().nodes.size();
        const int layer = indexOf(m_stage->analysis().cascades.front().layers.front());
        const auto doubleClick = [&] {
            QTest::mouseDClick(m_stage->window.windowHandle(), Qt::LeftButton, {},
                               canvas().viewport()->mapTo(&m_stage->window, nodeOf(layer)));
        };
        doubleClick();
        QCOMPARE(scene().layout().nodes.size(), nodes + 1 - m_stage->analysis().cascades.front().layers.size());
        doubleClick();
        QCOMPARE(scene().layout().nodes.size(), nodes);
    }

    void aContextMenuIsAboutWhatIsUnderThePointer()
    {
        Subject asked;
        m_stage->window.workspace().addMenuProvider([&](QMenu&, const Subject& subject) { asked = subject; });
        m_stage->click(*canvas().viewport(), nodeOf(2), Qt::RightButton);
        QVERIFY(asked == Subject(LayerId{2}));
        QVERIFY(QApplication::activePopupWidget() != nullptr);
        QApplication::activePopupWidget()->close();
    }
};

WEIR_TEST(TestLinking)
#include "test_linking.moc"
