#include "analyse/dataflow.h"
#include "analyse/stages.h"

namespace weir::analyse {
namespace {

/// How many unfinished operations a kernel is compared with. No cascade is longer.
constexpr std::size_t operationsInFlight = 64;

/// How many rows from the earlier ones a stripe may land: a ring that is filled upwards wraps over empty slots.
constexpr int widestRingJump = 32;

/// Whether two kernels differ only as the stripes and depth slices of one operation do.
bool computeAlike(const program::Kernel& a, const program::Kernel& b)
{
    const auto shapeOf = [](const program::Kernel& k) {
        return std::tie(k.window.x, k.window.y.taps, k.window.y.stride, k.window.y.dilation, k.window.upscale,
                        k.size.width, k.ifm.zeroPoint, k.ofm.region, k.ofm.layout, k.ofm.zeroPoint, k.window.resizeX,
                        k.outputOrder, k.reversal);
    };
    return shapeOf(a) == shapeOf(b) && a.arithmetic == b.arithmetic;
}

/// Whether two operands start a whole number of rows apart.
bool areRowsApart(const program::FeatureMap& a, const program::FeatureMap& b, Extent size)
{
    const auto divides = [&](Bytes pitch) { return pitch > 0 && (b.bases[0] - a.bases[0]) % pitch == 0; };
    return a.bases[0] == b.bases[0] || divides(rowPitchOf(b, size)) || divides(b.strideY);
}

/// 1 if `next` writes just below the rows of `last`, -1 if just above them, 0 if both or neither.
int directionOf(const program::Kernel& last, const program::Kernel& next, Bytes pitch)
{
    const bool down = last.ofm.addressOf(last.size.height - 1, 0, 0) + pitch == next.ofm.bases[0];
    const bool up = next.ofm.addressOf(next.size.height - 1, 0, 0) + pitch == last.ofm.bases[0];
    return static_cast<int>(down) - static_cast<int>(up);
}

class OperationFinder {
public:
    OperationFinder(program::Notes& notes, std::vector<Step>& steps, Dataflow& flow, const program::Program& program,
                    bool joinsTransposes)
        : m_notes(notes), m_steps(steps), m_flow(flow), m_program(program), m_joinsTransposes(joinsTransposes)
    {
    }

    void run()
    {
        for (int i = 0; i < std::ssize(m_steps); ++i) {
            if (m_steps[i].kind == StepKind::Kernel) {
                addKernel(i);
            } else if (const auto* dma = actionOf<program::Dma>(m_program, m_steps[i])) {
                addDma(i, *dma);
            }
        }
        findCascades();
        numberRowsOfUpwardCascades();
    }

private:
    struct Progress {
        int firstStep;
        int stripeStep; ///< The first depth slice of the latest stripe.
        int lastStep;
        ByteRange written;
        int downward = 0; ///< Evidence that its stripes run from the top.
    };

    [[nodiscard]] const program::Kernel& kernelAt(int step) const
    {
        const auto whole = m_wholeChains.find(step);
        return whole != m_wholeChains.end() ? whole->second : *actionOf<program::Kernel>(m_program, m_steps[step]);
    }

    /// The step that stores a kernel's result: itself, or the last of its chain.
    [[nodiscard]] int storerOf(int step) const { return std::max(step, m_steps[step].chainSteps.end - 1); }
    [[nodiscard]] TracedValueId outputOf(int step) const { return m_flow.steps[storerOf(step)].output; }

    /// The next member of its chain, or `noStep`.
    [[nodiscard]] int linkAfter(int step) const
    {
        for (int next = step + 1; next <= storerOf(step); ++next) {
            if (m_steps[next].kind == StepKind::Kernel) {
                return next;
            }
        }
        return noStep;
    }

    bool isAlike(int earlier, int step)
    {
        if (m_steps[earlier].kind != StepKind::Kernel || m_steps[earlier].segment != m_steps[step].segment ||
            !exists(outputOf(earlier)) || !exists(outputOf(step))) {
            return false;
        }
        for (; earlier != noStep && step != noStep; earlier = linkAfter(earlier), step = linkAfter(step)) {
            const StepFlow& a = m_flow.steps[earlier];
            const StepFlow& b = m_flow.steps[step];
            if (!computeAlike(kernelAt(earlier), kernelAt(step)) ||
                m_flow.rootOf(a.inputs[0]) != m_flow.rootOf(b.inputs[0]) ||
                m_flow.rootOf(a.inputs[1]) != m_flow.rootOf(b.inputs[1])) {
                return false;
            }
        }
        return earlier == step;
    }

    bool isNextSlice(const Progress& progress, int step)
    {
        if (!isAlike(progress.lastStep, step)) {
            return false;
        }
        const program::Kernel& first = kernelAt(progress.stripeStep);
        const program::Kernel& kernel = kernelAt(step);
        const int channel = m_steps[progress.lastStep].note.channels.end;
        const auto [y, x, c] = program::inStoredOrder(0, 0, channel, first.outputOrder);
        const Bytes address = first.ofm.addressOf(y, x, c);
        // The next channel's address is also the next row's, once the depth is complete; but a new row has the same
        // scales.
        const bool hasOwnScales = m_flow.steps[step].scalesOrigin != m_flow.steps[progress.stripeStep].scalesOrigin;
        return program::hasWeights(kernel.arithmetic.kind) && kernel.size.height == first.size.height &&
               kernel.ofm.bases[0] == address && hasOwnScales;
    }

    /// The rows of a kernel, with all the channels of the operation.
    [[nodiscard]] Extent stripeOf(OperationId id, const program::Kernel& kernel) const
    {
        return {kernel.size.height, kernel.size.width, m_notes.operations[id].size.depth};
    }

    /// A lone pixel is more often a vector that is worked on again, as in an LSTM, unless its input came in stripes.
    [[nodiscard]] bool canBeStripe(int step) const
    {
        const program::Kernel& kernel = kernelAt(step);
        const std::vector<TracedRows>& sources = m_flow.steps[step].inputs[0].sources;
        if (kernel.size.height * kernel.size.width > 1 || kernel.window.y.taps > 1) {
            return !sources.empty() || !m_flow.steps[step].inputs[1].sources.empty();
        }
        const int writer = sources.empty() ? noStep : m_flow.values[sources.front().value].step;
        return writer != noStep && m_steps[writer].kind == StepKind::Kernel &&
               m_notes.operations[m_steps[writer].note.operation].stripes > 1;
    }

    bool isNextStripe(OperationId id, int step)
    {
        const Progress& progress = m_progress[id];
        if (!isAlike(progress.stripeStep, step) || !canBeStripe(step) || kernelAt(step).rearrangesOutput()) {
            return false;
        }
        const program::Kernel& last = kernelAt(progress.stripeStep);
        const program::Kernel& kernel = kernelAt(step);
        const Extent stripe = stripeOf(id, kernel);
        Extent input = kernel.ifmSize();
        input.depth = program::sumsOverDepth(kernel.arithmetic.kind) ? input.depth : stripe.depth;
        const Bytes reach = widestRingJump * rowPitchOf(kernel.ofm, stripe);
        const ByteRange near{progress.written.begin - reach, progress.written.end + reach};
        const bool stridesAgree = std::min(kernel.size.height, last.size.height) == 1 ||
                                  rowPitchOf(kernel.ofm, stripe) == rowPitchOf(last.ofm, stripeOf(id, last));
        return stridesAgree && kernel.size.depth == last.size.depth &&
               m_flow.steps[step].scalesOrigin == m_flow.steps[progress.stripeStep].scalesOrigin &&
               areRowsApart(last.ofm, kernel.ofm, stripe) && areRowsApart(last.ifm, kernel.ifm, input) &&
               near.overlaps(m_flow.values[outputOf(step)].bytes);
    }

    OperationId startOperation(int step, Extent size)
    {
        m_progress.push_back({step, step, step, {}});
        return m_steps[step].note.operation = m_notes.operations.add({{}, none<CascadeId>, size, size.height, 1, 1});
    }

    void addSlice(OperationId id, int step)
    {
        const program::CommandNote& last = m_steps[m_progress[id].lastStep].note;
        program::CommandNote& note = m_steps[step].note;
        note.outputRows = last.outputRows;
        note.channels = {last.channels.end, last.channels.end + kernelAt(step).size.depth};
        program::OperationNote& operation = m_notes.operations[id];
        if (note.channels.end > operation.size.depth) {
            operation.size.depth = note.channels.end;
            ++operation.depthSlices;
        }
    }

    void addStripe(OperationId id, int step)
    {
        Progress& progress = m_progress[id];
        const program::Kernel& last = kernelAt(progress.stripeStep);
        const program::Kernel& kernel = kernelAt(step);
        progress.downward += directionOf(last, kernel, rowPitchOf(kernel.ofm, stripeOf(id, kernel))) +
                             static_cast<int>(last.window.y.padBefore > kernel.window.y.padBefore) -
                             static_cast<int>(last.window.y.padBefore < kernel.window.y.padBefore);
        progress.stripeStep = step;
        program::OperationNote& operation = m_notes.operations[id];
        m_steps[step].note.outputRows = {operation.size.height, operation.size.height + kernel.size.height};
        operation.size.height += kernel.size.height;
        operation.stripeRows = std::max(operation.stripeRows, kernel.size.height);
        ++operation.stripes;
    }

    /// Each kernel transposes one plane, so the operation has a row for each.
    OperationId transposeFor(int step)
    {
        const Extent size = kernelAt(step).size;
        const bool goesOn = m_lastKernel != noStep && isAlike(m_lastKernel, step) &&
                            transposesByStrides(kernelAt(m_lastKernel)) &&
                            m_flow.rootOf(outputOf(m_lastKernel)) == m_flow.rootOf(outputOf(step));
        if (!goesOn) {
            return startOperation(
                step, {1, size.width, static_cast<int>(std::min<Bytes>(Bytes{size.height} * size.depth, INT32_MAX))});
        }
        int& width = m_notes.operations[m_steps[m_lastKernel].note.operation].size.width;
        width = static_cast<int>(std::min<Bytes>(Bytes{width} + size.width, INT32_MAX));
        return m_steps[m_lastKernel].note.operation;
    }

    OperationId operationFor(int step)
    {
        if (m_joinsTransposes && transposesByStrides(kernelAt(step)) && m_steps[step].chainSteps.empty()) {
            return transposeFor(step);
        }
        if (!m_recent.empty() && isNextSlice(m_progress[m_recent.back()], step)) {
            addSlice(m_recent.back(), step);
            return m_recent.back();
        }
        const auto found =
            std::find_if(m_recent.rbegin(), m_recent.rend(), [&](OperationId id) { return isNextStripe(id, step); });
        if (found != m_recent.rend()) {
            addStripe(*found, step);
            std::rotate(found.base() - 1, found.base(), m_recent.end());
        } else {
            if (m_recent.size() == operationsInFlight) {
                m_recent.erase(m_recent.begin());
            }
            m_recent.push_back(startOperation(step, kernelAt(step).size));
        }
        return m_recent.back();
    }

    /// A link has the stripes and depth slices of the kernel before it.
    OperationId operationOfLink(int step, OperationId before)
    {
        const auto [link, isNew] = m_linksAfter.try_emplace(before);
        link->second = isNew ? startOperation(step, {}) : link->second;
        m_notes.operations[link->second] = m_notes.operations[before];
        return link->second;
    }

    void assignOperation(int step)
    {
        program::CommandNote& note = m_steps[step].note;
        const program::Kernel& kernel = kernelAt(step);
        const bool isLink = !m_steps[step].chainSteps.empty() && m_steps[step].chainSteps.begin < step;
        if (isLink || (kernel.arithmetic.sumsStart == program::SumsStart::Kept && m_lastKernel != noStep)) {
            const program::CommandNote& before = m_steps[m_lastKernel].note;
            note.outputRows = before.outputRows;
            note.channels = before.channels;
            note.operation = isLink ? operationOfLink(step, before.operation) : before.operation;
            return;
        }
        if (storerOf(step) > step) {
            m_wholeChains.emplace(step, kernel).first->second.ofm = kernelAt(storerOf(step)).ofm;
        }
        note.outputRows = {0, kernel.size.height};
        note.channels = {0, kernel.size.depth};
        note.operation = operationFor(step);
    }

    void addKernel(int step)
    {
        assignOperation(step);
        m_lastKernel = step;
        program::CommandNote& note = m_steps[step].note;
        const StepFlow& flow = m_flow.steps[step];
        Progress& progress = m_progress[note.operation];
        progress.lastStep = step;
        if (const TracedValueId output = outputOf(step); exists(output)) {
            m_flow.join(exists(outputOf(progress.firstStep)) ? outputOf(progress.firstStep) : output, output);
            progress.written = progress.written.hull(m_flow.values[output].bytes);
        }
        if (flow.weightsOrigin >= 0 && !isFirstUser(step, flow.weightsOrigin)) {
            note.sharing = flow.scalesOrigin >= 0 && isFirstUser(step, flow.scalesOrigin)
                               ? program::WeightSharing::RecordsOnly
                               : program::WeightSharing::Shared;
        } else if (flow.scalesOrigin >= 0) {
            isFirstUser(step, flow.scalesOrigin);
        }
        for (const TracedValueId load : {flow.weights, flow.restOfWeights}) {
            if (exists(load) && m_flow.values[load].step != noStep) {
                claimLoad(load, note.operation);
            }
        }
    }

    bool isFirstUser(int step, Bytes origin)
    {
        const OperationId operation = m_steps[step].note.operation;
        const Blob* constants = m_program.segments[m_steps[step].segment].constants.get();
        return m_firstUsers.try_emplace({constants, origin}, operation).first->second == operation;
    }

    /// An operation's loads to one address are one weight buffer.
    void claimLoad(TracedValueId weights, OperationId operation)
    {
        program::CommandNote& load = m_steps[m_flow.values[weights].step].note;
        if (!exists(load.operation)) {
            load.operation = operation;
            m_flow.join(m_loads.try_emplace({operation, m_flow.values[weights].bytes.begin}, weights).first->second,
                        weights);
        }
    }

    void addDma(int step, const program::Dma& dma)
    {
        program::CommandNote& note = m_steps[step].note;
        const TracedValueId output = m_flow.steps[step].output;
        if (dma.destinationRegion == program::shramRegion) {
            note.purpose = program::DmaPurpose::Table;
        } else if (exists(output) && m_flow.values[output].isReadAsWeights) {
            note.purpose = program::DmaPurpose::Weights;
        } else if (dma.sourceRegion != program::constantsRegion || dma.isIndexed()) {
            note.purpose = program::DmaPurpose::Copy;
            note.outputRows = {0, 1};
            startOperation(step, {1, 1, static_cast<int>(std::min<Bytes>(dma.bytes(), INT32_MAX))});
        }
    }

    /// A cascade is a run of operations whose stripes interleave.
    void findCascades()
    {
        int end = 0;
        for (const OperationId id : m_notes.operations.ids()) {
            const Progress& progress = m_progress[id];
            if (progress.firstStep >= end) {
                if (m_notes.operations[id].stripes == 1) {
                    continue;
                }
                m_notes.cascades.emplace_back().endReason = "A compiled file does not record why it ends here.";
            }
            end = std::max(end, progress.lastStep + 1);
            m_notes.cascades.back().operations.push_back(id);
            m_notes.operations[id].cascade = CascadeId{m_notes.cascades.count() - 1};
        }
        for (program::CascadeNote& cascade : m_notes.cascades) {
            int downward = 0;
            for (const OperationId id : cascade.operations) {
                downward += m_progress[id].downward;
            }
            cascade.bottomUp = downward < 0;
        }
    }

    void numberRowsOfUpwardCascades()
    {
        for (Step& step : m_steps) {
            if (step.kind != StepKind::Kernel) {
                continue;
            }
            const program::OperationNote& operation = m_notes.operations[step.note.operation];
            if (exists(operation.cascade) && m_notes.cascades[operation.cascade].bottomUp) {
                Range& rows = step.note.outputRows;
                rows = {operation.size.height - rows.end, operation.size.height - rows.begin};
            }
        }
    }

    program::Notes& m_notes;
    std::vector<Step>& m_steps;
    Dataflow& m_flow;
    const program::Program& m_program;
    bool m_joinsTransposes;
    IdVector<OperationId, Progress> m_progress;
    std::map<int, program::Kernel> m_wholeChains; ///< By step: a head, with the output of its last link.
    std::map<OperationId, OperationId> m_linksAfter;
    int m_lastKernel = noStep;
    std::vector<OperationId> m_recent; ///< The latest last.
    std::map<std::pair<const Blob*, Bytes>, OperationId> m_firstUsers;
    std::map<std::pair<OperationId, Bytes>, TracedValueId> m_loads;
};

} // namespace

void inferOperations(program::Notes& notes, std::vector<Step>& steps, Dataflow& flow, const program::Program& program,
                     bool joinsTransposes)
{
    OperationFinder(notes, steps, flow, program, joinsTransposes).run();
}

} // namespace weir::analyse
