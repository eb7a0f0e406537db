#include "verify/rules/overlays.h"

#include "verify/rules/operands.h"

#include <algorithm>

namespace weir::verify {
namespace {

constexpr Behaviour outputOverInput{
    "output-over-input", "A stripe writes its output over input rows that earlier stripes have finished with.", true};

/// What the stripes of one operation and depth slice have in common.
using StripeKey = std::array<std::int64_t, 12>;

StripeKey stripeKeyOf(const isa::Kernel& kernel)
{
    const isa::Arithmetic& arithmetic = kernel.arithmetic;
    return {static_cast<int>(arithmetic.kind),
            arithmetic.kind == isa::KernelKind::AveragePool ? 0 : arithmetic.outputScale.multiplier,
            kernel.weights.bytes(),
            kernel.window.y.extent(),
            kernel.window.x.extent(),
            kernel.window.y.stride,
            kernel.size.width,
            kernel.size.depth,
            kernel.ifmDepth,
            kernel.ifm.zeroPoint,
            kernel.ofm.zeroPoint,
            kernel.ofm.region};
}

/// Whether `lower` reads or writes the rows that come after those of `upper`. A kernel of one row need not have a row
/// stride, so dense rows count too.
bool followsInRows(const isa::Kernel& upper, const isa::Kernel& lower)
{
    const auto follows = [](const isa::FeatureMap& a, Extent box, int rows, const isa::FeatureMap& b) {
        if (rows < box.height) {
            return rows > 0 && a.addressOf(rows, 0, 0) == b.bases[0];
        }
        const Bytes denseRow = a.layout == isa::Layout::Nhwc
                                   ? box.width * a.strideX
                                   : Bytes{box.width} * roundUp(box.depth, isa::brickDepth) * isa::bytesOf(a.type);
        const Bytes step = b.bases[0] - a.addressOf(box.height - 1, 0, 0);
        const int steps = rows - box.height + 1;
        return step == steps * a.strideY || step == steps * denseRow;
    };
    const isa::WindowAxis& y = upper.window.y;
    const int advance = (upper.size.height * y.stride - y.padBefore + lower.window.y.padBefore) /
                        (upper.window.upscale == isa::Upscale::None ? 1 : 2);
    return follows(upper.ofm, upper.size, upper.size.height, lower.ofm) ||
           follows(upper.ifm, upper.ifmSize(), advance, lower.ifm);
}

struct StripedOperation {
    const isa::Kernel* newest = nullptr;
    int lastCommand = 0;
    Space space = Space::Unbound;
    ByteRange consumed; ///< The hull of what its stripes have read so far.
    std::vector<const isa::Kernel*> stripes;
};

/// For each command, the index of its operation, or -1. Operations are numbered by their first stripes.
std::vector<int> groupStripes(const Stream& stream, std::vector<StripedOperation>& operations)
{
    // Operations that are alike may take turns in one cascade.
    constexpr std::size_t lookBack = 8;
    std::map<StripeKey, std::vector<int>> alike;
    std::vector<int> operationOf(stream.commands.size(), -1);
    for (std::size_t i = 0; i < stream.commands.size(); ++i) {
        const auto* kernel = std::get_if<isa::Kernel>(&stream.commands[i].action);
        if (kernel == nullptr) {
            continue;
        }
        std::vector<int>& candidates = alike[stripeKeyOf(*kernel)];
        auto found = std::find_if(candidates.rbegin(), candidates.rend(), [&](int candidate) {
            const isa::Kernel& newest = *operations[candidate].newest;
            const bool inConstants = kernel->scales.region == isa::constantsRegion;
            return (!inConstants || newest.scales == kernel->scales) &&
                   (followsInRows(newest, *kernel) || followsInRows(*kernel, newest));
        });
        operationOf[i] = found != candidates.rend() ? *found : static_cast<int>(operations.size());
        if (found == candidates.rend()) {
            operations.emplace_back();
            candidates.push_back(operationOf[i]);
            if (candidates.size() > lookBack) {
                candidates.erase(candidates.begin());
            }
        }
        operations[operationOf[i]].newest = kernel;
        operations[operationOf[i]].lastCommand = static_cast<int>(i);
    }
    return operationOf;
}

bool overwrites(const Footprint& output, const StripedOperation& operation, Effort& effort)
{
    effort.spend();
    if (output.space() != operation.space || !output.hull().overlaps(operation.consumed)) {
        return false;
    }
    return std::any_of(operation.stripes.rbegin(), operation.stripes.rend(), [&](const isa::Kernel* stripe) {
        effort.spend();
        return output.overlaps({operation.space, stripe->ifm, Box::whole(stripe->ifmSize())}, effort);
    });
}

} // namespace

void noteOverlays(const Stream& stream, Effort& effort, Log& log)
{
    std::vector<StripedOperation> operations;
    const std::vector<int> operationOf = groupStripes(stream, operations);
    std::vector<int> unfinished;
    for (int i = 0; i < std::ssize(operationOf); ++i) {
        const int own = operationOf[i];
        if (own < 0) {
            continue;
        }
        const auto& kernel = std::get<isa::Kernel>(stream.commands[i].action);
        const Footprint output(stream.spaceOf(kernel.ofm.region), kernel.ofm, Box::whole(kernel.size));
        const auto overlaid = std::find_if(unfinished.begin(), unfinished.end(), [&](int other) {
            return other <= own && overwrites(output, operations[other], effort);
        });
        if (overlaid != unfinished.end() && !isInPlace(kernel, kernel.ifm, kernel.ifmSize()) &&
            !(kernel.readsIfm2() && isInPlace(kernel, kernel.ifm2, kernel.ifm2Size()))) {
            log.moveTo(stream.segment, wordOf(stream.commands[i]));
            log.use(outputOverInput);
            unfinished.erase(overlaid);
        }

        StripedOperation& operation = operations[own];
        if (operation.lastCommand == i) {
            std::erase(unfinished, own);
            continue;
        }
        if (operation.stripes.empty()) {
            unfinished.push_back(own);
        }
        const Footprint input(stream.spaceOf(kernel.ifm.region), kernel.ifm, Box::whole(kernel.ifmSize()));
        operation.space = input.space();
        operation.consumed = operation.consumed.hull(input.hull());
        operation.stripes.push_back(&kernel);
    }
}

} // namespace weir::verify
