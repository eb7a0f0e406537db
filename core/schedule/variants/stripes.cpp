// Stripes are scheduled backwards, as late as they can be. The last node makes its rows at a steady rate. Each of its
// stripes demands that the nodes which feed it have come so far by that round. Going from the last node to the first, a
// node's demands become its deadlines, and it is cut into stripes that just meet them. Those make demands in turn. At
// the end, all stripes are sorted by round.

#include "schedule/variants/stripes.h"

#include "schedule/accesses.h"
#include "schedule/stripe_kernel.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace weir::schedule {
namespace {

/// An input of one node that an earlier node of the run writes.
struct Dependence {
    int consumer = 0;
    int input = 0;
    int producer = 0;
};

/// Sorted by consumer.
using Dependences = std::vector<Dependence>;

auto dependencesOf(int consumer, const Dependences& all)
{
    return std::ranges::equal_range(all, consumer, {}, &Dependence::consumer);
}

Dependences dependencesIn(const Workload& workload, const Run& run)
{
    Dependences dependences;
    dependences.reserve(run.nodes.size() + run.nodes.size() / 2);
    for (int consumer = run.nodes.begin; consumer < run.nodes.end; ++consumer) {
        for (int input = 0; input < workload.nodes[consumer].outputRole(); ++input) {
            const Operand& operand = workload.nodes[consumer].inputs[input];
            for (int producer = run.nodes.begin; producer < consumer && exists(operand.storage); ++producer) {
                if (workload.nodes[producer].output.view.value == operand.view.value) {
                    dependences.push_back({consumer, input, producer});
                }
            }
        }
    }
    return dependences;
}

/// How many of the producer's rows one row of the consumer takes, on average.
double rowsPerRow(const Node& consumer, int input, const Node& producer)
{
    const graph::View& view = consumer.inputs[input].view;
    const Bytes pitch = producer.output.view.strideY;
    if (producer.height() == 1 || pitch <= 0) {
        return producer.height();
    }
    if (consumer.height() == 1 || view.size.height == 1) {
        const auto bytes = static_cast<double>(bytesOfRows(view, {0, view.size.height}).size());
        return std::ceil(bytes / static_cast<double>(pitch)) / consumer.height();
    }
    const program::Window& window = consumer.window;
    const double stride = program::isResize(consumer.compute->arithmetic.kind)
                              ? 1.0 * view.size.height / consumer.height()
                              : window.y.stride * (window.upscale == program::Upscale::None ? 1 : 0.5);
    return (input == 0 ? stride : 1) * static_cast<double>(view.strideY) / static_cast<double>(pitch);
}

/// The rows in each round of every node of the run.
std::vector<double> ratesOf(const Workload& workload, const Run& run, const Dependences& dependences, double lastRate)
{
    const double rounds = workload.nodes[run.nodes.end - 1].height() / lastRate;
    std::vector<double> rates(run.nodes.size());
    for (int position = run.nodes.end; position-- > run.nodes.begin;) {
        const Node& node = workload.nodes[position];
        double& rate = rates[position - run.nodes.begin];
        if (rate == 0) {
            rate = position + 1 == run.nodes.end ? lastRate : node.height() / rounds;
        }
        for (const Dependence& dependence : dependencesOf(position, dependences)) {
            double& upstream = rates[dependence.producer - run.nodes.begin];
            upstream =
                std::max(upstream, rate * rowsPerRow(node, dependence.input, workload.nodes[dependence.producer]));
        }
    }
    return rates;
}

std::vector<Stripe> wholeNodes(const Workload& workload, const Run& run)
{
    std::vector<Stripe> stripes;
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        if (workload.nodes[position].kind != NodeKind::Nop) {
            stripes.push_back({position, {0, workload.nodes[position].height()}});
        }
    }
    return stripes;
}

int wholeRows(double rows)
{
    constexpr double roundingError = 1e-6;
    return std::max(1, static_cast<int>(std::ceil(rows - roundingError)));
}

/// A node's progress is the number of rows that it has made, from either end.
class StripeCutter {
public:
    StripeCutter(const Workload& workload, const Run& run, const Striping& striping)
        : m_workload(workload), m_run(run), m_striping(striping), m_dependences(dependencesIn(workload, run)),
          m_demands(run.nodes.size())
    {
    }

    std::vector<Stripe> stripes()
    {
        const std::vector<double> rates = ratesOf(m_workload, m_run, m_dependences, m_striping.rowsPerRound);
        std::size_t expected = 0;
        for (int position = m_run.nodes.begin; position < m_run.nodes.end; ++position) {
            const Node& node = m_workload.nodes[position];
            expected += 1 + node.height() / tallestStripe(node, rates[position - m_run.nodes.begin]);
        }
        m_timed.reserve(expected + expected / 4);
        for (int position = m_run.nodes.end; position-- > m_run.nodes.begin;) {
            if (m_workload.nodes[position].kind == NodeKind::Kernel) {
                const double rate = rates[position - m_run.nodes.begin];
                cutIntoStripes(position, deadlines(position, rate), rate);
            }
        }
        return inOrderOfIssue();
    }

private:
    struct Demand {
        int round = 0;
        int progress = 0;
    };

    static bool isEarlier(Demand a, Demand b)
    {
        return std::pair(a.round, b.progress) < std::pair(b.round, a.progress);
    }

    struct StripeInRound {
        int round = 0;
        Stripe stripe;
    };

    /// The stripes were made from the last node to the first.
    [[nodiscard]] std::vector<Stripe> inOrderOfIssue()
    {
        Range rounds;
        for (const StripeInRound& timed : m_timed) {
            rounds = rounds.hull({timed.round, timed.round + 1});
        }
        if (!m_striping.lastNodeFirst) {
            std::ranges::reverse(m_timed);
        }
        std::vector<Stripe> result(m_timed.size());
        // Slow nodes can leave nearly all rounds empty. Otherwise a counting sort is much the quicker.
        if (rounds.size() > 8 * std::ssize(m_timed)) {
            std::ranges::stable_sort(m_timed, {}, &StripeInRound::round);
            std::ranges::transform(m_timed, result.begin(), &StripeInRound::stripe);
            return result;
        }
        std::vector<int> places(rounds.size() + 1);
        for (const StripeInRound& timed : m_timed) {
            ++places[timed.round - rounds.begin + 1];
        }
        std::partial_sum(places.begin(), places.end(), places.begin());
        for (const StripeInRound& timed : m_timed) {
            result[places[timed.round - rounds.begin]++] = timed.stripe;
        }
        return result;
    }

    static int tallestStripe(const Node& node, double rate)
    {
        const int rows = node.canStripe ? std::min(wholeRows(rate), node.height()) : node.height();
        return node.window.upscale == program::Upscale::None ? rows : roundUp(rows, 2);
    }

    /// The least progress from `progress` on at which the node can stop.
    [[nodiscard]] int nextStop(const Node& node, int progress) const
    {
        if (!node.canStripe) {
            return node.height();
        }
        const int boundary = m_striping.bottomUp ? node.height() - progress : progress;
        const bool splitsStoredRow = node.window.upscale != program::Upscale::None && boundary % 2 == 1;
        return std::min(progress + (splitsStoredRow ? 1 : 0), node.height());
    }

    /// How far the node must have come by each round in which that grows. Valid until the next call.
    const std::vector<Demand>& deadlines(int position, double rate)
    {
        const Node& node = m_workload.nodes[position];
        std::vector<Demand>& result = m_deadlines;
        result.clear();
        int progress = 0;
        for (const Demand& demand : m_demands[position - m_run.nodes.begin]) {
            if (demand.progress > progress) {
                progress = nextStop(node, demand.progress);
                result.push_back({demand.round, progress});
            }
        }
        // Rows that nothing in the run reads are made at the node's own rate, if anything later wants them.
        if (result.empty() || m_run.isLiveOut(m_workload.storages[node.output.storage])) {
            const Demand last = result.empty() ? Demand{} : result.back();
            const int rows = tallestStripe(node, rate);
            for (int count = 1; progress < node.height(); ++count) {
                progress = nextStop(node, progress + rows);
                result.push_back({last.round + wholeRows(count * std::max(1.0, std::floor(rows / rate))), progress});
            }
        }
        return result;
    }

    void cutIntoStripes(int position, const std::vector<Demand>& deadlines, double rate)
    {
        const Node& node = m_workload.nodes[position];
        const int tallest = tallestStripe(node, rate);
        // If a slow node's stripes came in a rush, so would their inputs, which would then wait in taller rings.
        const int spacing = tallest == 1 && node.canStripe ? std::max(1, static_cast<int>(1 / rate)) : 1;
        const std::size_t first = m_timed.size();
        int round = std::numeric_limits<int>::max();
        for (std::size_t index = deadlines.size(); index-- > 0;) {
            const int previous = index > 0 ? deadlines[index - 1].progress : 0;
            for (int progress = deadlines[index].progress; progress > previous;) {
                const int from = progress - tallest <= previous ? previous : nextStop(node, progress - tallest);
                const Range rows =
                    m_striping.bottomUp ? Range{node.height() - progress, node.height() - from} : Range{from, progress};
                round = std::min(round - spacing, deadlines[index].round);
                m_timed.push_back({round, {position, rows}});
                progress = from;
            }
        }
        for (const Dependence& dependence : dependencesOf(position, m_dependences)) {
            addDemands(dependence, std::span(m_timed).subspan(first));
        }
    }

    /// For each of the consumer's stripes, how far the producer must come before it will write none of the bytes that
    /// are read again.
    void addDemands(const Dependence& dependence, std::span<const StripeInRound> stripes)
    {
        const Node& consumer = m_workload.nodes[dependence.consumer];
        const Node& producer = m_workload.nodes[dependence.producer];
        const RowBytes input = rowBytesOf(consumer.inputs[dependence.input].view);
        const RowBytes output = rowBytesOf(producer.output.view);
        const int height = producer.height();
        const ByteRange written = output.of({0, height});
        const auto progressFor = [&](Range rows) {
            if (height == 1 || output.stride <= 0) {
                return height;
            }
            const ByteRange read = input.of(rowsRead(consumer, dependence.input, rows));
            const Bytes distance = m_striping.bottomUp ? written.end - read.begin : read.end - written.begin;
            return static_cast<int>(std::min<Bytes>(ceilDiv(std::max<Bytes>(distance, 0), output.stride), height));
        };
        // The stripes were made from the last to the first.
        std::vector<Demand>& demands = m_demands[dependence.producer - m_run.nodes.begin];
        const auto earlier = std::ssize(demands);
        demands.resize(earlier + stripes.size());
        std::ranges::transform(stripes, demands.rbegin(), [&](const StripeInRound& timed) {
            return Demand{timed.round - (m_striping.lastNodeFirst ? 1 : 0), progressFor(timed.stripe.rows)};
        });
        std::inplace_merge(demands.begin(), demands.begin() + earlier, demands.end(), isEarlier);
    }

    const Workload& m_workload;
    const Run& m_run;
    Striping m_striping;
    Dependences m_dependences;
    std::vector<std::vector<Demand>> m_demands; ///< On each node, the earliest first.
    std::vector<Demand> m_deadlines;
    std::vector<StripeInRound> m_timed;
};

} // namespace

std::vector<double> rateOptions(const Workload& workload, const Run& run, int mostRounds)
{
    const Node& last = workload.nodes[run.nodes.end - 1];
    if (last.kind != NodeKind::Kernel) {
        return {};
    }
    const std::vector<double> relative = ratesOf(workload, run, dependencesIn(workload, run), 1);
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        if (const int rows = workload.nodes[position].pinnedRows; rows > 0) {
            return {rows / relative[position - run.nodes.begin]};
        }
    }

    const int height = last.height();
    const int rowMultiple = last.canEmitAsRow || last.isMatrixProduct()
                                ? workload.npu->capabilities().granularity.pixels
                                : workload.npu->traits().stripeRowMultiple;
    std::vector<double> rates;
    const auto offer = [&](double rate) {
        if (rate < height && height / rate <= mostRounds &&
            std::find(rates.begin(), rates.end(), rate) == rates.end()) {
            rates.push_back(rate);
        }
    };
    if (last.canStripe) {
        for (const int rounds : tuning::roundsToTry) {
            offer(roundUp(ceilDiv(height, rounds), rowMultiple));
        }
        offer(2);
        offer(1);
    }
    const double fastest = *std::max_element(relative.begin(), relative.end());
    for (double rounds = 2; rounds < 2 * fastest && rounds <= mostRounds; rounds *= 2) {
        offer(1 / rounds);
    }
    std::ranges::sort(rates, std::greater());
    return rates;
}

std::vector<Stripe> stripesOf(const Workload& workload, const Run& run, const Striping& striping)
{
    return striping.rowsPerRound > 0 ? StripeCutter(workload, run, striping).stripes() : wholeNodes(workload, run);
}

} // namespace weir::schedule
