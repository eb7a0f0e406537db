#include "ui/views/graph/scene.h"

#include "ui/widgets/wording.h"

#include <algorithm>
#include <cmath>

namespace weir::ui {

namespace {

bool isHigher(const QRectF& a, const QRectF& b)
{
    return a.top() < b.top();
}

/// The least width that holds this share of the nodes.
double widthOf(const GraphLayout& layout, double share)
{
    std::vector<double> lefts;
    lefts.reserve(layout.nodes.size());
    for (const QRectF& node : layout.nodes) {
        lefts.push_back(node.left());
    }
    std::sort(lefts.begin(), lefts.end());
    const auto held = static_cast<std::size_t>(std::ceil(share * static_cast<double>(lefts.size())));
    double least = held == 0 ? 0 : INFINITY;
    for (std::size_t first = 0; held > 0 && first + held <= lefts.size(); ++first) {
        least = std::min(least, lefts[first + held - 1] + layout.nodes.front().width() - lefts[first]);
    }
    constexpr double forFramesAndEdges = 44;
    return least + forFramesAndEdges;
}

} // namespace

GraphScene::GraphScene(const Selection& selection)
{
    m_state.selection = &selection;
}

GraphScene::~GraphScene()
{
    clear();
}

void GraphScene::setNetwork(Network network, SharedCompilation compilation)
{
    m_unfolded = std::move(network);
    m_folds.clear();
    m_state.matches.clear();
    m_state.compilation = std::move(compilation);
    m_widths.clear();
    m_form = fittingForm();
    layOut();
}

NodeForm GraphScene::fittingForm()
{
    for (const NodeForm form : allNodeForms) {
        const auto [entry, isNew] = m_widths.try_emplace(form);
        if (isNew) {
            // Tiny nodes lose their names, which is too high a price for seeing a few outliers.
            const double share = form == NodeForm::Wide ? 1 : 0.9;
            entry->second =
                widthOf(layOutGraph(static_cast<int>(m_unfolded.nodes.size()), m_unfolded.edges, sizeOf(form)), share);
        }
        if (entry->second <= m_room) {
            return form;
        }
    }
    // It has to be panned anyway.
    return NodeForm::Narrow;
}

void GraphScene::fitInto(double width)
{
    m_room = width;
    if (const NodeForm form = fittingForm(); std::exchange(m_form, form) != form) {
        layOut();
    }
}

std::unique_ptr<GraphScene> GraphScene::widened() const
{
    auto wide = std::make_unique<GraphScene>(*m_state.selection);
    wide->m_state = m_state;
    wide->m_unfolded = m_unfolded;
    wide->m_folds = m_folds;
    wide->layOut();
    return wide;
}

void GraphScene::setCompilation(SharedCompilation compilation)
{
    m_state.compilation = std::move(compilation);
    addFrames();
    setColouring(m_state.colouring);
}

void GraphScene::setColouring(Colouring colouring)
{
    m_state.colouring = colouring;
    m_state.hottest = 0;
    for (const Network::Node& node : m_state.network.nodes) {
        m_state.hottest = std::max(m_state.hottest, m_state.compilation ? m_state.heatOf(node) : 0);
    }
    update();
}

void GraphScene::fold(const std::vector<CascadeId>& cascades)
{
    const auto members = cascadeMembers(m_unfolded, m_state.compilation->analysis);
    for (const CascadeId cascade : cascades) {
        const std::vector<LayerId>& group = members[cascade];
        std::erase_if(m_folds, [&](const std::vector<LayerId>& fold) {
            return std::find_first_of(fold.begin(), fold.end(), group.begin(), group.end()) != fold.end();
        });
        if (group.size() > 1) {
            m_folds.push_back(group);
        }
    }
    layOut();
}

void GraphScene::unfold(LayerId layer)
{
    std::erase_if(m_folds, [layer](const std::vector<LayerId>& fold) {
        return !exists(layer) || std::find(fold.begin(), fold.end(), layer) != fold.end();
    });
    layOut();
}

std::vector<LayerId> GraphScene::search(const QString& query)
{
    std::vector<LayerId> found;
    m_state.matches.clear();
    for (const Network::Node& node : m_unfolded.nodes) {
        if (!query.isEmpty() && !node.layers.empty() &&
            matchesLayer(query, indexOf(node.layers.front()), {node.title, node.type, node.fullName})) {
            found.push_back(node.layers.front());
            m_state.matches.insert(nodeOf(found.back()));
        }
    }
    update();
    return found;
}

int GraphScene::nodeOf(LayerId layer) const
{
    return m_nodeOfLayer.has(layer) ? m_nodeOfLayer[layer] : -1;
}

void GraphScene::layOut()
{
    clear();
    m_frames.clear();
    m_labels.clear();
    m_nodes.clear();
    m_state.network = foldGroups(m_unfolded, m_folds);
    const Network& network = m_state.network;

    m_layout = layOutGraph(static_cast<int>(network.nodes.size()), network.edges, sizeOf(m_form));

    m_boxesByTop = m_layout.nodes;
    std::sort(m_boxesByTop.begin(), m_boxesByTop.end(), isHigher);
    m_linksInto.assign(network.nodes.size(), {});
    m_nodeOfLayer.assign(m_unfolded.nodes.size(), -1);
    for (int node = 0; node < std::ssize(network.nodes); ++node) {
        m_nodes.push_back(new NodeItem(m_state, node, m_layout.nodes[node]));
        addItem(m_nodes.back());
        for (const LayerId layer : network.nodes[node].layers) {
            m_nodeOfLayer[layer] = node;
        }
    }
    Bytes largest = 1;
    for (const Network::Value& value : network.tensors) {
        largest = std::max(largest, value.bytes);
    }
    for (const LayoutLink& link : m_layout.links) {
        const double share = static_cast<double>(network.tensors[link.edge].bytes) / static_cast<double>(largest);
        addItem(new LinkItem(m_state, link, 1 + 3.5 * std::sqrt(share)));
        if (link.target >= 0) {
            m_linksInto[link.target].push_back(link);
        }
    }
    setSceneRect(itemsBoundingRect().adjusted(-3, -5, 3, 10));
    setCompilation(m_state.compilation);
}

void GraphScene::addFrames()
{
    qDeleteAll(std::exchange(m_frames, {}));
    qDeleteAll(std::exchange(m_labels, {}));
    if (!m_state.compilation) {
        return;
    }
    const auto members = cascadeMembers(m_unfolded, m_state.compilation->analysis);
    for (const CascadeId cascade : members.ids()) {
        std::set<int> nodes;
        for (const LayerId layer : members[cascade]) {
            nodes.insert(nodeOf(layer));
        }
        const auto first = std::min_element(nodes.begin(), nodes.end(), [this](int a, int b) {
            return m_layout.nodes[a].top() < m_layout.nodes[b].top();
        });
        if (first != nodes.end()) {
            m_frames.push_back(new FrameItem(m_state, cascade, outlineAround(nodes)));
            m_labels.push_back(new FrameLabel(m_state, cascade, m_layout.nodes[*first]));
            addItem(m_frames.back());
            addItem(m_labels.back());
        }
    }
}

/// A plain box where that holds no stranger; otherwise a shape that follows the nodes and the edges between them.
QPainterPath GraphScene::outlineAround(const std::set<int>& nodes) const
{
    constexpr double radius = 8;
    QRectF box;
    for (const int node : nodes) {
        box |= m_layout.nodes[node];
    }
    const auto firstFrom = [this](QPointF corner) {
        return std::lower_bound(m_boxesByTop.begin(), m_boxesByTop.end(), QRectF(corner, corner), isHigher);
    };
    const auto inside = std::count_if(firstFrom(box.topLeft()), firstFrom(box.bottomLeft()),
                                      [&](const QRectF& other) { return box.intersects(other); });
    QPainterPath outline;
    if (inside == std::ssize(nodes)) {
        outline.addRoundedRect(box + FrameItem::margins, radius, radius);
        return outline;
    }

    outline.setFillRule(Qt::WindingFill);
    for (const int node : nodes) {
        const QRectF lower = m_layout.nodes[node] + FrameItem::margins;
        outline.addRoundedRect(lower, radius, radius);
        for (const LayoutLink& link : m_linksInto[node]) {
            const int source = m_state.network.edges[link.edge].source;
            const QRectF upper = m_layout.nodes[source] + FrameItem::margins;
            const double left = std::max(upper.left(), lower.left());
            const double right = std::min(upper.right(), lower.right());
            if (nodes.contains(source) && left < right && link.from.y() < upper.bottom()) {
                outline.addRect(QRectF(QPointF(left, upper.bottom() - radius), QPointF(right, lower.top() + radius)));
            }
        }
    }
    return outline.simplified();
}

} // namespace weir::ui
