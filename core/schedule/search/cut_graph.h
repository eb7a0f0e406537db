#pragma once

#include "schedule/variants/variants.h"

namespace weir::schedule {

/// Every way through a network: the cuts between nodes, joined by runs with their costed variants. It does not depend
/// on the limit. In Dedicated SRAM mode a cut appears once for each choice of which live tensors are in DRAM.
class CutGraph {
public:
    /// The least sum of the nodes' ideal cycles that some live bytes allow.
    struct LowerBound {
        Cycles cycles = 0;
        Bytes liveBytes = 0;
    };

    struct Edge {
        int to = 0;
        const Run* run = nullptr;
        const Spills* spills = nullptr;
        const std::vector<Variant>* variants = nullptr;
        const std::vector<LowerBound>* lowerBounds = nullptr; ///< Ever slower and smaller.
        Bytes liveThroughBytes = 0;                           ///< Live in SRAM throughout, and not touched.
        int index = 0;                                        ///< Among all edges.
    };

    struct Cut {
        int position = 0;
        std::vector<StorageId> spilled; ///< Sorted.
        std::vector<Edge> edges;
    };

    CutGraph(const Workload& workload, const NodeCosts& costs, const Task& task);

    /// The first is the start. Edges lead to later ones.
    [[nodiscard]] const std::vector<Cut>& cuts() const { return m_cuts; }
    [[nodiscard]] int edgeCount() const { return m_edgeCount; }
    [[nodiscard]] const std::vector<StorageId>& liveAt(int position) const { return m_liveAtCut[position]; }

    /// The cost from each cut to the end if live bytes were all that the limit held back; infinite where none fits.
    [[nodiscard]] std::vector<Cycles> costBounds(Bytes limit) const;

    /// The time of the fastest way through whose live bytes fit, if weights cost nothing to load and no kernel stalled.
    [[nodiscard]] Cycles idealCycles(Bytes limit) const;

    /// No schedule needs less SRAM.
    [[nodiscard]] Bytes leastLiveBytes() const;

    /// The live bytes of the cheapest way through.
    [[nodiscard]] Bytes liveBytesWhenFastest() const;

private:
    struct RunEntry {
        Run run;
        std::vector<Spills> spills;
        std::vector<std::vector<Variant>> variants;
        std::vector<std::vector<LowerBound>> lowerBounds;
    };

    struct Link {
        int from = 0;
        int run = 0;
        int spills = 0;
        int toPosition = 0;
        int toIndex = 0;
        Bytes liveThroughBytes = 0;
    };

    std::vector<Link> linkCuts(std::vector<std::vector<Cut>>& cutsAt);
    [[nodiscard]] std::vector<Spills> spillChoices(const Run& run, const Cut& from) const;
    [[nodiscard]] Bytes bytesAtStart() const;

    const Workload& m_workload;
    std::vector<std::vector<StorageId>> m_liveAtCut;
    std::vector<RunEntry> m_runs;
    std::vector<Cut> m_cuts;
    int m_edgeCount = 0;
};

} // namespace weir::schedule
