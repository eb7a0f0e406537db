#include "verify/u85/sequences.h"

#include "npu/disassembly.h"
#include "verify/rules/block_dependency.h"
#include "verify/u85/chip.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace weir::verify::u85 {
namespace {

constexpr UnconfirmedBehaviour chainOverOperand{
    "chain-over-operand", "A chain writes in place over an operand other than that of an elementwise head.", true};
constexpr UnconfirmedBehaviour chainTables{"chain-with-tables", "Several members of a chain have a table.", true};

auto blocksOf(const program::Kernel& kernel)
{
    return std::tie(kernel.size, kernel.block, kernel.microBlock, kernel.arithmetic.wideAccumulators);
}

int bufferOf(const program::FeatureMap& map)
{
    return map.region - program::chainRegion;
}

} // namespace

void SequenceChecker::checkKeptSums(const KernelFootprints& footprints)
{
    const program::Kernel& kernel = *footprints.kernel;
    const auto keeper = std::exchange(m_keeper, kernel.arithmetic.keepsSums ? footprints.kernel : nullptr);
    const bool goesOn = kernel.arithmetic.sumsStart == program::SumsStart::Kept;
    if (goesOn != (keeper != nullptr)) {
        m_log.violation("acc-keep", "The kernel before {} its sums, and this one {} from them.",
                        goesOn ? "did not keep" : "kept", goesOn ? "starts" : "does not start");
    } else if ((goesOn || kernel.arithmetic.keepsSums) && blockCount(kernel) > 1) {
        m_log.violation("acc-keep", "Sums are kept from kernel to kernel, but the output takes {} blocks.",
                        blockCount(kernel));
    } else if (goesOn && blocksOf(kernel) != blocksOf(*keeper)) {
        m_log.violation("acc-keep", "The sums were kept with another size, block, micro-block or width.");
    }
}

void SequenceChecker::checkLink(const program::Kernel& link)
{
    const program::Kernel& head = *m_chain.front().kernel;
    const program::FeatureMap& given = m_chain.back().kernel->ofm;
    const bool isFirst = link.ifm.isChained();
    const program::FeatureMap& taken = isFirst ? link.ifm : link.ifm2;
    if (!program::isElementwise(link.arithmetic.kind)) {
        m_log.violation("chain-members", "{} cannot follow another kernel in a chain.",
                        npu::mnemonicOf(link.arithmetic.kind));
    } else if (isFirst == link.ifm2.isChained() || taken.region != given.region ||
               (isFirst ? link.ifmBroadcast : link.broadcast) != program::Broadcast() ||
               program::bytesOf(taken.type) != program::bytesOf(given.type)) {
        m_log.violation("chain-buffer",
                        "The kernel must read buffer {} as just one operand, of {} bits and not broadcast.",
                        bufferOf(given), 8 * program::bytesOf(given.type));
    }
    if (blocksOf(link) != blocksOf(head) || link.arithmetic.sumsStart != head.arithmetic.sumsStart) {
        m_log.violation("chain-shape", "The size, the block or ACC_FORMAT is not as the head of the chain had it.");
    }
}

void SequenceChecker::checkMember(const program::Kernel& member)
{
    const int position = static_cast<int>(m_chain.size()) - 1;
    const program::KernelKind kind = member.arithmetic.kind;
    const bool handsOn = member.ofm.isChained();
    if (program::isResize(kind) || kind == program::KernelKind::PassSums) {
        m_log.violation("chain-members", "{} cannot be in a chain.", npu::mnemonicOf(kind));
    } else if (member.rearrangesOutput()) {
        m_log.violation("chain-members", "A member of a chain transposes or reverses its output.");
    } else if (handsOn && program::bytesOf(member.ofm.type) > 4) {
        m_log.violation("chain-members", "A chain cannot hand on 64-bit values.");
    } else if (handsOn && position + 1 >= chip::longestChain) {
        m_log.violation("chain-members", "The chain has more than {} kernels.", chip::longestChain);
    }
    if (handsOn && bufferOf(member.ofm) != position) {
        m_log.violation("chain-buffer", "Member {} of the chain writes buffer {}.", position, bufferOf(member.ofm));
    }
    if (member.blockDependency != 0) {
        m_log.violation("chain-blockdep", "BLOCKDEP is {} in a chain, and must be 0.", member.blockDependency);
    }
    int inputs = 0;
    int tables = 0;
    for (const KernelFootprints& each : m_chain) {
        inputs += (each.kernel->readsIfm() ? 1 : 0) + (each.kernel->readsIfm2() ? 1 : 0);
        tables += each.kernel->usesTable() ? 1 : 0;
    }
    if (inputs > chip::mostChainInputs && (member.readsIfm() || member.readsIfm2())) {
        m_log.violation("chain-inputs", "The chain reads {} feature maps from memory, and may read {}.", inputs,
                        chip::mostChainInputs);
    }
    if (tables > 1 && member.usesTable()) {
        m_log.use(chainTables);
    }
}

void SequenceChecker::checkOverlaps()
{
    for (const KernelFootprints& reader : m_chain) {
        const bool isInPlace = checkOutputOverlap(reader, m_chain.back(), m_budget, m_log);
        const bool hasPrecedent = m_chain.size() == 1 || (&reader == &m_chain.front() &&
                                                          program::isElementwise(reader.kernel->arithmetic.kind));
        if (isInPlace && !hasPrecedent) {
            m_log.use(chainOverOperand);
        }
    }
}

bool SequenceChecker::add(const KernelFootprints& footprints, bool isExecutable)
{
    const program::Kernel& kernel = *footprints.kernel;
    checkKeptSums(footprints);
    const bool isLink = isChainOpen() && kernel.isChainLink() && std::ssize(m_chain) < chip::longestChain;
    if (isLink) {
        checkLink(kernel);
    } else {
        if (isChainOpen() != kernel.isChainLink()) {
            m_log.violation("chain-buffer", "The kernel {}.",
                            kernel.isChainLink() ? "reads a chaining buffer that the one before did not write"
                                                 : "does not read the chaining buffer that the one before wrote");
        }
        m_chain.clear();
    }
    m_chain.push_back(footprints);
    if (isLink || kernel.ofm.isChained()) {
        checkMember(kernel);
    }
    if (isExecutable && kernel.ofm.isInMemory()) {
        checkOverlaps();
    }
    return isLink;
}

void SequenceChecker::interrupt(std::string_view what, bool endsSums)
{
    if (isChainOpen()) {
        m_log.violation("chain-order", "{} comes before the chain has ended.", what);
    }
    if (endsSums && std::exchange(m_keeper, nullptr) != nullptr) {
        m_log.violation("acc-keep", "{} comes before the sums that are kept have been used.", what);
    }
}

} // namespace weir::verify::u85
