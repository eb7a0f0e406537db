#include "report/causes.h"

#include "analyse/queries.h"
#include "base/text.h"
#include "report/text.h"

#include <cmath>

namespace weir::report {
namespace {

/// A part of a layer's time is named as a cause if it changes by this share of the whole change.
constexpr double tellingShare = 0.25;

/// Encoded weights whose sizes differ by less than this share are the same for the bus.
constexpr double tellingWeightShare = 0.05;

/// How a compilation runs a layer.
struct LayerPlan {
    const Compilation& compilation;
    const analyse::Layer& layer;
    const program::Kernel* kernel = nullptr; ///< The first of the operation that takes longest.
    const analyse::OperationUse* operation = nullptr;
    std::set<std::string> types; ///< Of its operations.
    int commands = 0;            ///< Kernels and copies.
    int bufferedKernels = 0;
    int directKernels = 0;

    explicit LayerPlan(const LayerIn& side)
        : compilation(side.compilation), layer(side.compilation.analysis.layers[side.id])
    {
        const analyse::Analysis& analysis = compilation.analysis;
        std::map<program::OperationId, Cycles> cycles;
        for (const int index : layer.steps) {
            const analyse::Step& step = analysis.steps[index];
            if (step.kind == analyse::StepKind::Kernel ||
                (step.kind == analyse::StepKind::Dma && step.note.purpose == program::DmaPurpose::Copy)) {
                ++commands;
                cycles[step.note.operation] += step.span.size();
            }
            if (const program::Kernel* own = kernelAt(index); own && program::hasWeights(own->arithmetic.kind)) {
                ++(own->weights.region == program::constantsRegion ? directKernels : bufferedKernels);
            }
        }
        Cycles most = -1;
        for (const auto& [id, spent] : cycles) {
            types.insert(analysis.operations[id].type);
            if (spent > most) {
                most = spent;
                operation = &analysis.operations[id];
                kernel = kernelAt(operation->steps.front());
            }
        }
    }

    [[nodiscard]] const program::Kernel* kernelAt(int step) const
    {
        const program::Command* command = analyse::commandOf(compilation.program, compilation.analysis.steps[step]);
        return command ? std::get_if<program::Kernel>(&command->action) : nullptr;
    }

    [[nodiscard]] std::string placement() const
    {
        if (layer.placement == analyse::Placement::Cpu) {
            return "CPU";
        }
        return commands > 0 ? "NPU" : layer.placement == analyse::Placement::Fused ? "fused" : "removed";
    }

    [[nodiscard]] bool isIdle() const { return commands == 0 && layer.placement != analyse::Placement::Cpu; }

    [[nodiscard]] std::string workPhrase() const { return counted(commands, kernel ? "kernel" : "DMA"); }

    [[nodiscard]] std::string weightsPhrase() const
    {
        if (bufferedKernels == 0) {
            return fmt::format("read from {}", constantsMemory(compilation.settings.target));
        }
        return directKernels == 0 ? "buffered" : "partly buffered";
    }
};

std::string extentPhrase(Extent extent)
{
    return fmt::format("{}x{}x{}", extent.height, extent.width, extent.depth);
}

class CauseFinder {
public:
    CauseFinder(const LayerIn& before, const LayerIn& after)
        : m_before(before), m_after(after), m_change(m_after.layer.cycles - m_before.layer.cycles)
    {
    }

    std::vector<Cause> run()
    {
        if (m_before.isIdle() && m_after.isIdle()) {
            return {};
        }
        if (m_before.placement() != m_after.placement()) {
            return {{"placement", placementPhrase()}};
        }
        if (m_before.commands == 0) {
            return {};
        }
        const Cycles stalls = m_after.layer.stallCycles - m_before.layer.stallCycles;
        const bool stallsLead = explains(stalls, 2 * tellingShare);
        if (stallsLead) {
            addStalls();
        }
        const bool isRewritten = addRewrite();
        addWeights();
        if (!stallsLead && explains(stalls, tellingShare)) {
            addStalls();
        }
        addCuts();
        if (!isRewritten && m_before.kernel && m_after.kernel) {
            addKernelSettings(*m_before.kernel, *m_after.kernel);
        }
        addWeightBytes();
        addBound();
        if (m_causes.empty() && m_before.operation->type != m_after.operation->type) {
            addIfChanged("kernels", "slowest kernel: ", m_before.operation->type, m_after.operation->type);
        } else if (m_causes.empty() && std::abs(m_change) >= 0.5) {
            const bool isSameTarget = m_before.compilation.settings.target == m_after.compilation.settings.target;
            m_causes.push_back(isSameTarget ? Cause{"overlap", "same kernels; overlaps its neighbours differently"}
                                            : Cause{"target", "same kernels, on another target"});
        }
        return std::move(m_causes);
    }

private:
    [[nodiscard]] std::string placementPhrase() const
    {
        if (m_after.isIdle() && m_before.commands > 0) {
            return fmt::format("{}, was {}", m_after.placement(), m_before.workPhrase());
        }
        if (m_before.isIdle() && m_after.commands > 0) {
            return fmt::format("{}, was {}", m_after.workPhrase(), m_before.placement());
        }
        return fmt::format("{} to {}", m_before.placement(), m_after.placement());
    }

    [[nodiscard]] bool explains(Cycles part, double share) const
    {
        return std::abs(m_change) >= 0.5 && part / m_change >= share;
    }

    /// Returns whether they differ.
    bool addIfChanged(const char* kind, std::string_view prefix, const std::string& before, const std::string& after)
    {
        if (before != after) {
            m_causes.push_back({kind, fmt::format("{}{} to {}", prefix, before, after)});
        }
        return before != after;
    }

    void addStalls()
    {
        m_causes.push_back(
            {"stalls", fmt::format("stalls {} to {} cycles", formatCount(std::llround(m_before.layer.stallCycles)),
                                   formatCount(std::llround(m_after.layer.stallCycles)))});
    }

    /// Returns whether the slowest operations are too unlike to compare.
    bool addRewrite()
    {
        const std::string& old = m_before.operation->type;
        const std::string& now = m_after.operation->type;
        if (!m_after.types.contains(old) && !m_before.types.contains(now)) {
            return addIfChanged("rewrite", "rewritten from ", old, now);
        }
        const auto addOthers = [this](const LayerPlan& own, const LayerPlan& other, std::string_view verb) {
            std::vector<std::string> only;
            std::ranges::set_difference(own.types, other.types, std::back_inserter(only));
            if (!only.empty()) {
                m_causes.push_back({"rewrite", only.size() == 1
                                                   ? fmt::format("{} its {}", verb, only.front())
                                                   : fmt::format("{} {} kinds of kernel", verb, only.size())});
            }
        };
        addOthers(m_before, m_after, "drops");
        addOthers(m_after, m_before, "adds");
        const Extent before = m_before.operation->size;
        const Extent after = m_after.operation->size;
        return old != now || (m_before.kernel && before.elements() == after.elements() &&
                              addIfChanged("rewrite", "shape ", extentPhrase(before), extentPhrase(after)));
    }

    void addWeights()
    {
        if (m_before.bufferedKernels + m_before.directKernels == 0 ||
            m_after.bufferedKernels + m_after.directKernels == 0) {
            return;
        }
        if (m_before.weightsPhrase() != m_after.weightsPhrase()) {
            m_causes.push_back(
                {"weights", fmt::format("weights {}, were {}", m_after.weightsPhrase(), m_before.weightsPhrase())});
        }
    }

    void addWeightBytes()
    {
        const Bytes before = m_before.layer.weightBytes;
        const Bytes after = m_after.layer.weightBytes;
        const bool waitsForMemory =
            m_before.layer.bound != analyse::Bound::Compute || m_after.layer.bound != analyse::Bound::Compute;
        if (waitsForMemory && (after > before) == (m_change > 0) &&
            static_cast<double>(std::abs(after - before)) > tellingWeightShare * static_cast<double>(before)) {
            addIfChanged("weight_bytes", "encoded weights ", formatBytes(before), formatBytes(after));
        }
    }

    void addCuts()
    {
        const auto add = [this](const char* kind, int before, int after, std::string_view noun) {
            if (before != after) {
                m_causes.push_back({kind, fmt::format("{} to {}", before, counted(after, noun))});
            }
            return before != after;
        };
        if (!add("stripes", m_before.layer.stripes, m_after.layer.stripes, "stripe") &&
            !add("slices", m_before.operation->depthSlices, m_after.operation->depthSlices, "depth slice")) {
            add("kernels", m_before.commands, m_after.commands, "kernel");
        }
    }

    void addKernelSettings(const program::Kernel& before, const program::Kernel& after)
    {
        addIfChanged("block", "block ", extentPhrase(before.block), extentPhrase(after.block));
        if (before.arithmetic.kind == program::KernelKind::Convolution) {
            const auto traversal = [](const program::Kernel& kernel) {
                return kernel.partKernelFirst ? "part-kernel-first" : "depth-first";
            };
            addIfChanged("traversal", "", traversal(before), traversal(after));
        }
        addIfChanged("weight_format", "weight format ", std::string(analyse::nameOf(before.weightCoding)),
                     std::string(analyse::nameOf(after.weightCoding)));
        const auto layout = [](const program::FeatureMap& map) {
            return map.layout == program::Layout::Bricks ? "NHCWB16" : "NHWC";
        };
        addIfChanged("layout", "input ", layout(before.ifm), layout(after.ifm));
        addIfChanged("layout", "output ", layout(before.ofm), layout(after.ofm));
        const auto memory = [](const LayerPlan& plan, const program::FeatureMap& map) {
            const bool isCached = map.region == program::cacheRegion && plan.compilation.program.cacheBytes > 0;
            return !map.isInMemory()                        ? "the NPU"
                   : isCached                               ? "cache"
                   : map.region == program::constantsRegion ? "constants"
                                                            : "arena";
        };
        addIfChanged("memory", "input moves from ", memory(m_before, before.ifm), memory(m_after, after.ifm));
        addIfChanged("memory", "output moves from ", memory(m_before, before.ofm), memory(m_after, after.ofm));
        if (before.usesTable() != after.usesTable()) {
            m_causes.push_back({"rewrite", after.usesTable() ? "adds a lookup table" : "drops a lookup table"});
        }
    }

    void addBound()
    {
        const analyse::Bound before = m_before.layer.bound;
        const analyse::Bound after = m_after.layer.bound;
        if (before != after && before != analyse::Bound::None && after != analyse::Bound::None) {
            m_causes.push_back({"bound", fmt::format("bound by {}, was {}", nameOf(after), nameOf(before))});
        }
    }

    LayerPlan m_before;
    LayerPlan m_after;
    Cycles m_change;
    std::vector<Cause> m_causes;
};

} // namespace

std::vector<Cause> causesOfChange(const LayerIn& before, const LayerIn& after)
{
    return CauseFinder(before, after).run();
}

} // namespace weir::report
