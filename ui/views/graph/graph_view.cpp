#include "ui/views/graph/graph_view.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/graph/canvas.h"
#include "ui/views/graph/minimap.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/legend.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>

namespace weir::ui {
namespace {

Legend::Entry nodeEntry(const QString& label, const QColor& colour, bool hatched = false)
{
    return {label, [colour, hatched](QPainter& painter, const QRect& swatch) {
                painter.setPen(colour);
                painter.setBrush(tint(colour, 0.2));
                painter.drawRect(swatch.adjusted(0, 0, -1, -1));
                if (hatched) {
                    hatch(painter, swatch, colour);
                }
            }};
}

Network withRefusals(Network network, const Document::Refusals& refusals)
{
    for (const auto& [id, reason] : refusals) {
        Network::Node& node = network.nodes[indexOf(id)];
        node.isRefused = true;
        node.tag = "cannot run";
        node.fullName += qString('\n' + reason.rule + '\n' + reason.finding + '\n' + reason.remedy);
    }
    return network;
}

std::vector<Legend::Entry> graphLegend(const GraphState& state, const Document& document)
{
    if (!document.refusals().empty()) {
        return {nodeEntry("cannot run", colours().error)};
    }
    if (!state.showsHeat()) {
        std::vector entries = {nodeEntry("cascade", colours().rolling)};
        if (!document.isTosa()) {
            entries.insert(entries.begin(), nodeEntry("CPU", colours().cpu, true));
        }
        if (state.colouring == Colouring::Placement) {
            entries.insert(entries.begin(), nodeEntry("NPU", colours().featureMap));
        }
        return entries;
    }
    std::vector<Legend::Entry> entries;
    for (const double heat : {0.0, 0.5, 1.0}) {
        entries.push_back(
            {heat == 0 ? "0" : state.heatText(heat * state.hottest),
             [heat](QPainter& painter, const QRect& swatch) { painter.fillRect(swatch, heatColour(heat)); }});
    }
    return entries;
}

} // namespace

GraphView::GraphView(Workspace& workspace)
    : View(workspace), m_scene(workspace.selection()),
      m_canvas(new GraphCanvas(m_scene, workspace, [this] { search(); })), m_minimap(new Minimap(*m_canvas, m_scene)),
      m_legend(new Legend), m_search(searchField("Find a layer")), m_matchCount(plainLabel())
{
    auto* body = new QWidget;
    auto* grid = new QGridLayout(body);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setSpacing(0);
    grid->addWidget(m_canvas, 0, 0);
    grid->addWidget(m_minimap, 0, 1);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(8, 3, 4, 3);
    footer->addWidget(m_legend, 1);
    auto* guests = new QCheckBox("Unfold fused");
    guests->setToolTip("Show fused and removed operators as nodes of their own");
    guests->setFocusPolicy(Qt::TabFocus);
    footer->addWidget(guests);
    connect(guests, &QCheckBox::toggled, m_canvas, &GraphCanvas::showAllGuests);
    grid->addLayout(footer, 1, 0, 1, 2);

    QComboBox* colouring = choiceBox("Colour by", {"Type", "Placement", "Time", "Live bytes"});
    QBoxLayout* bar = layOutView(*this, body);
    bar->addWidget(m_search, 1);
    bar->addWidget(m_matchCount);
    bar->addWidget(plainLabel("Colour"));
    bar->addWidget(colouring);

    connect(colouring, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_scene.setColouring(static_cast<Colouring>(index));
        showColours();
    });
    connect(m_search, &QLineEdit::textChanged, this, [this] {
        search();
        goToMatch(1);
    });
    connect(m_search, &QLineEdit::returnPressed, this,
            [this] { goToMatch(QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier) ? -1 : 1); });
}

void GraphView::focusSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

QSize GraphView::scenePictureSize() const
{
    // About the largest page that PDF allows.
    constexpr QSize largest(18900, 18900);
    const QSize whole = m_scene.sceneRect().size().toSize();
    return whole.scaled(whole.boundedTo(largest), Qt::KeepAspectRatio).expandedTo({16, 16});
}

QSize GraphView::pictureSize() const
{
    const QSize legend = m_legend->sizeHint() + QSize(8, 0);
    return scenePictureSize().expandedTo(legend) + QSize(0, legend.height());
}

void GraphView::paintPicture(QPainter& painter)
{
    m_legend->paintWhole(painter, {8, 0});
    painter.setRenderHint(QPainter::Antialiasing);
    m_scene.render(&painter, QRectF(QPointF(0, m_legend->sizeHint().height()), scenePictureSize()));
}

void GraphView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    const bool isInspection = document().isInspection() && !(compilation && compilation->match);
    // The layers are those of the model that was compiled, which edits may have changed.
    const std::shared_ptr<const Model>& model = compilation ? compilation->model : document().model();
    const std::shared_ptr<const void> source = isInspection ? std::shared_ptr<const void>(compilation) : model;
    const Document::Refusals& refusals = document().refusals();
    if (std::exchange(m_showsRefusals, !refusals.empty()) || m_showsRefusals || source != m_source) {
        m_source = source;
        m_scene.setNetwork(!source        ? Network()
                           : isInspection ? networkOf(compilation->analysis, *model)
                                          : withRefusals(networkOf(*model), refusals),
                           compilation);
        m_canvas->showStart();
        if (m_showsRefusals) {
            m_canvas->reveal(LayerId{indexOf(refusals.begin()->first)});
        }
        search();
    } else if (m_scene.setCompilation(compilation)) {
        m_canvas->followLayout();
    }
    showColours();
}

void GraphView::showSelection()
{
    if (!selection().holdsAxes()) {
        m_canvas->reveal(selection().selected().mainLayer());
    }
    m_canvas->viewport()->update();
    m_minimap->update();
}

void GraphView::showHover()
{
    m_canvas->viewport()->update();
}

void GraphView::showColours()
{
    m_legend->setEntries(graphLegend(m_scene.state(), document()));
    m_minimap->redraw();
}

void GraphView::search()
{
    const QString query = m_search->text().trimmed();
    m_matches = m_scene.search(query);
    m_match = -1;
    m_matchCount->setText(QString::number(m_matches.size()));
    m_matchCount->setVisible(!query.isEmpty());
    showColours();
}

void GraphView::goToMatch(int step)
{
    if (const int count = static_cast<int>(m_matches.size()); count > 0) {
        m_match = m_match < 0 ? 0 : (m_match + step + count) % count;
        m_matchCount->setText(QString("%1/%2").arg(m_match + 1).arg(count));
        selection().select(m_matches[m_match]);
    }
}

} // namespace weir::ui
