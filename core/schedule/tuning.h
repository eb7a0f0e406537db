#pragma once

#include "base/units.h"

#include <array>
#include <cstddef>

/// The scheduler's numbers that come from trial, not from the hardware. Any of them may change which schedule is found
/// and how soon; none can make a schedule wrong. A share is a fraction of 1, and a factor multiplies.
namespace weir::schedule::tuning {

// The order of operations.

/// Partial orders that the beam search keeps. Its time grows with this times the next.
inline constexpr std::size_t beamWidth = 24;
/// Ready chains with which each is extended. The first in the lowered order are the likeliest.
inline constexpr std::size_t beamBranching = 8;
/// Dependences between chains. With more, parts of one tensor are each read by hundreds, and no order is better.
inline constexpr std::size_t mostDependencesToReorder = 100'000;
/// Steps for which the bytes that a partial order leaves live are taken to stay. Without it, the beam is greedy.
inline constexpr double liveBytesLookahead = 4;
/// Quarters of the smaller end of a chain that count as free, since its output can be laid over its input.
inline constexpr Bytes quartersOverlaid = 3;
/// Quarters of the largest tensor inside a chain that count, since a cascade holds only some of its rows.
inline constexpr Bytes quartersInsideChain = 1;
/// Share of the lowered order's cost that another must get under. That order keeps independent kernels side by side.
inline constexpr double costToReplaceOrder = 0.95;
/// Operations that move to a later NPU region together. It keeps the pass linear.
inline constexpr std::size_t longestChainToSink = 16;

// Layouts.

/// Pixels. In a narrower row, a brick's bursts are no longer than NHWC's.
inline constexpr int narrowestRowInBricks = 3;
/// Channels for each channel of padding, below which bricks waste more SRAM than their speed is worth.
inline constexpr int leastChannelsPerPadding = 8;
/// Share of the time that a less dense layout must save, since it doubles the search.
inline constexpr double gainWorthAnotherLayout = 0.015;

// Runs and stripes.

/// Nodes in a run. It makes the search's time grow with the network, and not with its square.
inline constexpr int longestRun = 40;
/// Nodes in a run with a cut inside that is no larger than its ends. Such a run saves little, if anything.
inline constexpr int longestDoubtfulRun = 12;
/// Thirds of a run's larger end. If a cut inside it is no larger, two runs do as well.
inline constexpr Bytes doubtfulCutThirds = 2;
/// Rounds of a run. Each costs flash for its commands, and the search time.
inline constexpr int mostRounds = 256;
/// The numbers of rounds that are tried. They thin out where one more round saves next to nothing.
inline constexpr std::array roundsToTry = {2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, mostRounds};
/// Rectangles that cover a whole buffer's live bytes over a run. More fit loads more tightly, and slow every query.
inline constexpr int rectanglesPerBuffer = 8;

// The size of weights, before they are encoded.

/// Factor on the weights' entropy, which Rice codes do not quite reach.
inline constexpr double codingLoss = 1.04;
/// Bits for each weight, for the zeros that fill the hardware's blocks.
inline constexpr double paddingBitsPerWeight = 0.15;
/// Bytes for a stream's first header and palette.
inline constexpr Bytes streamHeaderBytes = 32;
/// Size classes in a factor of e. Like kernels whose weights are within about 3% in size then share their plans.
inline constexpr int weightSizeClasses = 32;

// The cost of a variant.

/// Share of the lesser of computing and fetching that counts: prefetching can turn an idle engine into time saved.
inline constexpr double slackWorth = 0.3;
/// Share of the loads before a run that counts even when there is room to start them early: the port may be busy.
inline constexpr double exposedLoad = 0.55;
/// Factor on a late load that cannot be sliced. It overlaps with nothing, and holds up the next one as well.
inline constexpr double unslicedLateness = 2.5;
/// Parts into which a first load may be cut to start early. With less room than one, it is late.
inline constexpr Bytes mostPartsOfFirstLoad = 4;
/// Cycles that a byte of commands in flash is worth. Without a price, thin stripes would win by a hair.
inline constexpr double flashByteWorth = 0.25;
/// Factor by which a kernel's time exceeds its engines' when it counts as bound by memory.
inline constexpr double memoryBoundSlowdown = 1.2;
/// Share of its missing rows that a short stripe pays for when it is bound by memory: it reads all the weights.
inline constexpr double shortStripeIfMemoryBound = 0.8;
/// The same share otherwise, for blocks that are partly empty.
inline constexpr double shortStripeIfComputeBound = 0.3;
/// Pipeline latencies that a node loses once, to fill behind the node before.
inline constexpr double stallPerNode = 0.3;
/// Latencies that each stripe loses, since two kernels never overlap fully.
inline constexpr double stallPerStripe = 0.2;
/// Latencies that a stripe loses if it reads what the kernel just before it writes.
inline constexpr double stallAfterProducer = 0.8;
/// Blocks in a stripe's plane up to which it loses all of that. With more, its first needs none of the producer's last.
inline constexpr double blocksThatAwaitProducer = 2.5;
/// Latencies that a stripe loses if it cannot share its neighbours' partition: the pipeline drains before and after.
inline constexpr double stallForOwnPartition = 1.5;
/// Plans that are timed for each node and partition. They come best first, so a later one seldom wins.
inline constexpr std::size_t mostPlansToTime = 4;
/// Per cent added to any striped variant. Where estimates are too close to tell, people expect whole layers.
inline constexpr double stripingTieBreakPercent = 1;
/// Cycles added to stripes from the bottom, which otherwise tie with the more natural ones from the top.
inline constexpr Cycles bottomUpTieBreak = 1;

// The search for one limit.

/// Cuts at one position, above which no more mixes of SRAM and DRAM are added. They multiply with the live tensors.
inline constexpr std::size_t mostMixedCuts = 8;
/// Placements of the live tensors that are kept at a cut. More would seldom find what these few miss.
inline constexpr std::size_t mostStatesAtCut = 8;
/// Share of the best path's cost that another must get under. The estimates cannot tell closer paths apart.
inline constexpr double costToReplacePath = 0.995;

// The limits that are solved.

/// Parts of the live bytes, one of which is the first step up from them. Fragmentation is mostly less.
inline constexpr Bytes firstStepDivisor = 64;
/// Parts of the least limit, to within one of which it is found. Each halving costs a search.
inline constexpr Bytes leastLimitPrecision = 400;
/// Share of the ideal time that is taken as a bound. The closed forms can exceed the timing model by a few per cent.
inline constexpr double timeBoundMargin = 0.9;
/// Factor between times that count as different, so that a larger schedule is seldom listed for nothing.
inline constexpr double timeResolution = 1.001;
/// Parts of the fastest schedule's live bytes, one of which is added to the largest limit for fragmentation.
inline constexpr Bytes headroomDivisor = 4;
/// Bytes. No SRAM is smaller.
inline constexpr Bytes smallestGridLimit = 1024;
/// Factor below the fastest schedule's live bytes at which the grid begins. Less SRAM than that changes little.
inline constexpr Bytes gridReachBelow = 256;
/// Factor below them from which the grid also has sizes half way between powers of two, as time changes most there.
inline constexpr Bytes fineGridReachBelow = 32;
/// Factor above them at which those sizes end. More SRAM only starts loads earlier.
inline constexpr Bytes fineGridReachAbove = 8;
/// Limits that are solved between two of the grid's. Each costs a search and an emitted program.
inline constexpr std::size_t mostProbesInSpan = 6;
/// The share of time gained times the share of bytes in doubt, under which a gap between limits is left alone.
inline constexpr double leastAreaToProbe = 1e-3;
/// Share by which that threshold grows with each probe, so that only a cliff gets them all.
inline constexpr double areaGrowthPerProbe = 0.5;
/// Parts of a gap. A guessed limit in the lowest would hardly narrow it, so the middle is taken instead.
inline constexpr Bytes guessMarginDivisor = 8;

// Loads of weights.

/// Nodes ahead of the running one whose weights may be loaded. It keeps the work in proportion to the network.
inline constexpr int mostNodesAhead = 96;
/// Stripes ahead that are searched for a kernel which a load would hold up. Likewise.
inline constexpr int idlePortHorizon = 64;
/// Factor on an even share of the weights. Slices are whole granules, and an exact share would leave a sliver over.
inline constexpr double sliceSizeMargin = 1.15;
/// Parts of the usual slice. Less than one costs more in commands than waiting for the room does.
inline constexpr Bytes sliverDivisor = 4;
/// Parts of the usual slice, of which a prefetch must bring at least one. It can afford to wait for more room.
inline constexpr Bytes leastPrefetchDivisor = 2;
/// Slices. If fewer could arrive before they are needed, a load is urgent, and may delay another kernel a little.
inline constexpr Bytes urgentSlices = 2;
/// Parts of an urgent slice, of which more than one must fit in the port's idle time, or nothing is gained.
inline constexpr Bytes urgentIdleDivisor = 4;

} // namespace weir::schedule::tuning
