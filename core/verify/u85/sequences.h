#pragma once

#include "verify/rules/operands.h"

namespace weir::verify::u85 {

/// The rules that tie consecutive kernels together: those of chains, `acc-keep`, and `self-overlap`, for which a chain
/// is one kernel. It is given all of one stream's commands in order.
class SequenceChecker {
public:
    SequenceChecker(OverlapBudget& budget, FindingsLog& log) : m_budget(budget), m_log(log) {}

    /// Returns whether it is a link of the chain before it.
    bool add(const KernelFootprints& footprints, bool isExecutable);

    /// For a command that may not stand within a chain. A branch or the end may not stand within a kept sum either.
    void interrupt(std::string_view what, bool endsSums);

private:
    [[nodiscard]] bool isChainOpen() const { return !m_chain.empty() && m_chain.back().kernel->ofm.isChained(); }
    void checkKeptSums(const KernelFootprints& footprints);
    void checkLink(const program::Kernel& link);
    void checkMember(const program::Kernel& member);
    void checkOverlaps();

    OverlapBudget& m_budget;
    FindingsLog& m_log;
    std::vector<KernelFootprints> m_chain; ///< So far. A lone kernel is a chain of one.
    std::shared_ptr<const program::Kernel> m_keeper;
};

} // namespace weir::verify::u85
