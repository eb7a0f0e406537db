#pragma once

#include "schedule/variants/node_costs.h"
#include "schedule/variants/run.h"

#include <unordered_map>

namespace weir::schedule {

/// Numbers that like runs share, so that a block which a network repeats is worked out once.
struct RunClass {
    int shape = 0; ///< Runs with the same stripes, buffers and live bytes.
    int cost = 0;  ///< Those with the same plans too.
};

/// Numbers classes from 0, in the order in which it meets them, over any number of workloads.
class RunClassifier {
public:
    /// For each of the runs, which are sorted as proposeRuns() gives them. All `costs` must share their classes.
    [[nodiscard]] std::vector<RunClass> classify(const Workload& workload, const NodeCosts& costs,
                                                 const std::vector<Run>& runs);

private:
    /// Numbers the sequences of labels that runs have.
    class Trie {
    public:
        [[nodiscard]] std::vector<int> classesOf(const std::vector<Run>& runs, const std::vector<int>& labels);

    private:
        std::unordered_map<std::uint64_t, int> m_children;
        std::vector<int> m_classAt = {-1};
        int m_classCount = 0;
    };

    std::map<std::vector<std::int64_t>, int> m_shapes;
    std::map<std::tuple<int, int, bool>, int> m_shapesAndPlans;
    Trie m_byShape;
    Trie m_byCost;
};

} // namespace weir::schedule
