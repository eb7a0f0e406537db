#include "support/cases.h"
#include "support/runner.h"
#include "ui/views/graph/network.h"

#include <QTest>

#include <random>

using namespace weir;
using namespace weir::ui;

namespace {

/// Of several widths.
GraphLayout layOutNodes(int count, const std::vector<LayoutEdge>& edges)
{
    std::vector<double> widths(count);
    for (int node = 0; node < count; ++node) {
        widths[node] = 100 + node * 7 % 5 * 40;
    }
    return layOutGraph(widths, 40, edges);
}

/// Empty if nodes are apart, and every edge reaches each reader from above without crossing a node.
QString faultIn(int count, const std::vector<LayoutEdge>& edges)
{
    const GraphLayout layout = layOutNodes(count, edges);
    for (int a = 0; a < count; ++a) {
        for (int b = 0; b < a; ++b) {
            if (layout.nodes[a].intersects(layout.nodes[b])) {
                return QString("nodes %1 and %2 overlap").arg(a).arg(b);
            }
        }
    }
    std::set<std::pair<int, int>> reached;
    for (const LayoutLink& link : layout.links) {
        reached.emplace(link.edge, link.target);
        const QRectF curve = QRectF(link.from, link.to).normalized().adjusted(-1, 1, 1, -1);
        const QRectF drop(link.to.x() - 1, link.to.y(), 2, link.bottom - link.to.y());
        for (const QRectF& node : layout.nodes) {
            if (link.from.y() >= link.to.y() || node.intersects(curve) || node.intersects(drop)) {
                return QString("edge %1 runs upward or through a node").arg(link.edge);
            }
        }
    }
    for (int edge = 0; edge < std::ssize(edges); ++edge) {
        for (const int target : edges[edge].targets) {
            if (!reached.contains({edge, target})) {
                return QString("edge %1 does not reach node %2").arg(edge).arg(target);
            }
        }
    }
    return {};
}

} // namespace

class TestGraphLayout : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyNetworkIsTidy()
    {
        const std::vector<test::Case> cases = test::casesOf("nets");
        QVERIFY(!cases.empty());
        for (const test::Case& example : cases) {
            const Network network = networkOf(*example.model());
            const QString fault = faultIn(static_cast<int>(network.nodes.size()), network.edges);
            QVERIFY2(fault.isEmpty(), qPrintable(example.name.c_str() + (": " + fault)));
        }
    }

    void randomGraphsAreTidy()
    {
        std::mt19937 random(7);
        for (int round = 0; round < 60; ++round) {
            const int count = 2 + static_cast<int>(random() % 40);
            std::vector<LayoutEdge> edges;
            for (int source = 0; source + 1 < count; ++source) {
                edges.push_back({source, {}});
                for (auto readers = random() % 4; readers > 0; --readers) {
                    edges.back().targets.push_back(source + 1 + static_cast<int>(random() % (count - source - 1)));
                }
            }
            QCOMPARE(faultIn(count, edges), QString());
        }
    }

    void aResidualTrunkIsStraight()
    {
        const GraphLayout layout = layOutNodes(7, {{0, {1, 3}}, {1, {2}}, {2, {3}}, {3, {4, 6}}, {4, {5}}, {5, {6}}});
        for (const QRectF& node : layout.nodes) {
            QCOMPARE(node.center().x(), layout.nodes.front().center().x());
        }
    }

    void branchesDoNotCrossAndTheirForkIsCentred()
    {
        const GraphLayout layout =
            layOutGraph(std::vector<double>(8, 160), 40,
                        {{0, {1, 2, 3}}, {1, {6}}, {2, {5}}, {3, {4}}, {4, {7}}, {5, {7}}, {6, {7}}});
        QCOMPARE(layout.nodes[1].center().x(), layout.nodes[6].center().x());
        QCOMPARE(layout.nodes[3].center().x(), layout.nodes[4].center().x());
        QCOMPARE(layout.nodes[0].center().x(), layout.nodes[2].center().x());
    }

    void readersOfOneTensorShareItsLine()
    {
        std::vector<LayoutEdge> edges = {{0, {}}};
        for (int node = 1; node < 200; ++node) {
            edges.front().targets.push_back(node);
            edges.push_back({node, {node + 1}});
        }
        QVERIFY(layOutNodes(201, edges).links.size() < 3 * 200);
    }

    void aCycleIsBroken()
    {
        const GraphLayout layout = layOutNodes(3, {{0, {1}}, {1, {2}}, {2, {0}}});
        QCOMPARE(layout.links.size(), 2U);
        QVERIFY(layOutNodes(0, {}).nodes.empty());
    }
};

WEIR_TEST(TestGraphLayout)
#include "test_graph_layout.moc"
