#include "ui/views/graph/scene.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace weir::ui {

namespace {

bool isHigher(const QRectF& a, const QRectF& b)
{
    return a.top() < b.top();
}

/// Beside a link near its start, on a side where it meets neither another link nor another label.
std::optional<QRectF> roomForLabel(const LayoutLink& link, QSizeF size,
                                   const std::vector<const LayoutLink*>& neighbours, const std::vector<QRectF>& taken)
{
    constexpr double below = 7;
    constexpr double aside = 5;
    const double top = link.from.y() + below;
    // Where a link runs while it passes the label.
    const auto passage = [&](const LayoutLink& other) {
        if (other.from.x() == other.to.x()) {
            return QRectF(other.from.x() - 1, top, 2, size.height());
        }
        const auto xAt = [&](double y) { return xAlong(other, y); };
        return QRectF(QPointF(xAt(top), top), QPointF(xAt(top + size.height()), top + size.height()))
            .normalized()
            .adjusted(-1, 0, 1, 0);
    };
    const QRectF own = passage(link);
    for (const double left : {own.right() + aside, own.left() - aside - size.width()}) {
        const QRectF box(QPointF(left, top), size);
        if (std::ranges::none_of(taken, [&](const QRectF& other) { return other.intersects(box); }) &&
            std::ranges::none_of(neighbours,
                                 [&](const LayoutLink* other) { return passage(*other).intersects(box); })) {
            return box;
        }
    }
    return std::nullopt;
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
    m_toggledHosts.clear();
    m_tags.clear();
    m_hosts.clear();
    adoptPlacements();
    layOut();
}

/// Returns whether they have changed.
bool GraphScene::adoptPlacements()
{
    if (!m_state.compilation) {
        return false;
    }
    const analyse::Analysis& analysis = m_state.compilation->analysis;
    QStringList tags;
    for (const analyse::Layer& layer : analysis.layers) {
        const bool sharesChain = exists(layer.chain) && analysis.chains[layer.chain].layers.size() > 1;
        tags << (layer.placement != analyse::Placement::Npu ? qString(nameOf(layer.placement))
                 : sharesChain                              ? qString(analysis.chains[layer.chain].name)
                                                            : QString());
    }
    if (tags == m_tags) {
        return false;
    }
    m_tags = std::move(tags);
    m_hosts = hostsIn(m_unfolded, analysis);
    for (int layer = 0; layer < m_tags.size(); ++layer) {
        m_unfolded.nodes[layer].tag = m_tags[layer];
    }
    return true;
}

bool GraphScene::setCompilation(SharedCompilation compilation)
{
    m_state.compilation = std::move(compilation);
    if (adoptPlacements()) {
        layOut();
        return true;
    }
    addFrames();
    setColouring(m_state.colouring);
    return false;
}

void GraphScene::setGuestsShown(LayerId host, bool shown)
{
    if (shown == m_showsGuests) {
        m_toggledHosts.erase(host);
    } else {
        m_toggledHosts.insert(host);
    }
    layOut();
}

void GraphScene::setAllGuestsShown(bool shown)
{
    m_showsGuests = shown;
    m_toggledHosts.clear();
    layOut();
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
        if (!query.isEmpty() && !node.layers.empty() && !node.isDropped &&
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
    IdVector<LayerId, LayerId> hosts = m_hosts;
    std::ranges::replace_if(
        hosts, [this](LayerId host) { return m_showsGuests != m_toggledHosts.contains(host); }, none<LayerId>);
    m_state.network = foldIntoHosts(foldGroups(m_unfolded, m_folds), hosts);
    const Network& network = m_state.network;

    std::vector<double> widths(network.nodes.size());
    std::ranges::transform(network.nodes, widths.begin(),
                           [this](const Network::Node& node) { return m_state.text.widthOf(node); });
    m_layout = layOutGraph(widths, m_state.text.height(), network.edges);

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
    addShapeLabels();
    setSceneRect(itemsBoundingRect().adjusted(-3, -5, 3, 10));
    addFrames();
    setColouring(m_state.colouring);
}

void GraphScene::addShapeLabels()
{
    // Among more links than this, a label could not be told from its neighbours'.
    constexpr std::size_t mostInRow = 64;
    std::map<double, std::vector<const LayoutLink*>> rows;
    for (const LayoutLink& link : m_layout.links) {
        rows[link.from.y()].push_back(&link);
    }
    const QFontMetricsF metrics(smallFont());
    QHash<QString, double> widths;
    std::vector<bool> isLabelled(m_state.network.edges.size());
    for (const auto& [top, links] : rows) {
        std::vector<QRectF> taken;
        for (const LayoutLink* link : links) {
            if (isLabelled[link->edge] || links.size() > mostInRow) {
                continue;
            }
            const QString& shape = m_state.network.tensors[link->edge].shape;
            double& width = widths[shape];
            width = width > 0 ? width : quickWidthOf(shape, metrics) + 2;
            const QSizeF size(width, metrics.ascent() + 1);
            if (const std::optional<QRectF> box = roomForLabel(*link, size, links, taken)) {
                isLabelled[link->edge] = true;
                taken.push_back(*box);
                addItem(new ShapeLabel(m_state, link->edge, *box));
            }
        }
    }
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
