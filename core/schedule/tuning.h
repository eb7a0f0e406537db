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
/// Ready chains with which each is extended. The first in the best order so far are the likeliest.
inline constexpr std::ptrdiff_t beamBranching = 6;
/// Looks at a value's users, over all steps and the beam's width. It narrows the beam where values have many users.
inline constexpr std::size_t looksInBeam = 300'000;
/// Dependences between chains. With more, parts of one tensor are each read by hundreds, and no order is better.
inline constexpr std::size_t mostDependencesToReorder = 100'000;
/// Steps for which the bytes that a partial order leaves live are taken to stay. Without it, the beam is greedy.
inline constexpr double liveBytesLookahead = 4;
/// Quarters of the smaller end of a chain that count as free, since its output can be laid over its input.
inline constexpr Bytes quartersOverlaid = 3;
/// Quarters of the largest tensor inside a chain that count as free, since a cascade holds only some of its rows.
inline constexpr Bytes quartersCascaded = 3;
/// Share of the lowered order's cost that another must get under. That order keeps independent kernels side by side.
inline constexpr double costToReplaceOrder = 0.97;
/// Operations that move to a later NPU region together. It keeps the pass linear.
inline constexpr std::size_t longestChainToSink = 16;

// Layouts.

/// Pixels. In a narrower row, a brick's bursts are no longer than NHWC's.
inline constexpr int narrowestRowInBricks = 3;
/// Channels for each channel of padding, below which bricks waste more SRAM than their speed is worth.
inline constexpr int leastChannelsPerPadding = 8;
/// Share of the time that a less dense layout must save, since it doubles the search.
inline constexpr double gainWorthAnotherLayout = 0.015;
/// Parts of a storage. Unless one is free at some cut, it counts as whole throughout.
inline constexpr Bytes freePartDivisor = 8;

// Runs and stripes.

/// Nodes in a run. It makes the search's time grow with the network, and not with its square.
inline constexpr int longestRun = 40;
/// Nodes in a run with a cut inside that is no larger than its ends. Such a run saves little, if anything.
inline constexpr int longestDoubtfulRun = 12;
/// Parts of the bytes at a cut. A cascade across it must be able to free at least one.
inline constexpr Bytes negligibleAtCutDivisor = 64;
/// Thirds of a run's larger end. If a cut inside it is no larger, two runs do as well.
inline constexpr Bytes doubtfulCutThirds = 2;
/// Rounds of a run. Each costs flash for its commands, and the search time.
inline constexpr int usualMostRounds = 256;
/// Parts of a run's larger end, and bytes. More rounds than usual are tried while a round's rows take more than both.
inline constexpr Bytes negligibleRowsDivisor = 128;
inline constexpr Bytes negligibleRowBytes = 8192;
/// The numbers of rounds that are tried. They thin out where one more round saves next to nothing.
inline constexpr std::array roundsToTry = {2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512, 1024, 2048, 4096};
/// Stripes of a run without a window beyond which only the usual order is tried. Few schedules may have so many.
inline constexpr double mostStripesInOtherOrders = 4000;
/// And beyond which it is not costed at all. A network of more nodes than these has several such runs, and they get
/// fewer in proportion, down to a quarter.
inline constexpr double mostStripesInRun = 8000;
inline constexpr double nodesInOneLongRun = 100;
/// Share of a run's stripes over which an input or output must shrink or grow to count as doing so throughout.
inline constexpr double slidingShare = 0.6;
/// Rectangles that cover a whole buffer's live bytes over a run. More fit loads more tightly, and slow every query.
inline constexpr int rectanglesPerBuffer = 8;

// The size of weights, before they are encoded.

/// Factor on the weights' entropy, which Rice codes do not quite reach.
inline constexpr double codingLoss = 1.04;
/// Bits for each weight, for the zeros that fill the hardware's blocks.
inline constexpr double paddingBitsPerWeight = 0.15;
/// Bytes for a stream's first header and palette.
inline constexpr Bytes streamHeaderBytes = 32;
/// Share of a lone node's estimated weights that must fit before it is placed, which is with their true size.
inline constexpr double weightsSureToBeNeeded = 0.94;
/// Parts of a kernel's weights. Like kernels whose weights differ by no more than one share their plans and variants.
inline constexpr Bytes weightClassDivisor = 40;

// The sketch of a run.

/// Share of the sketched bytes that is taken as a bound, since the halos are seldom all full at once.
inline constexpr double sketchedBytesMargin = 0.75;
/// Share of the height by which a rolling buffer's rows may be ahead of the last node's, if it is to count with the
/// rest.
inline constexpr double leadOfFinishedRing = 0.5;
/// Share of the sketched rounds from which rates are tried.
inline constexpr double sketchedRoundsMargin = 0.5;
/// Share of what stripes are sketched to add that counts, so that a sketch errs low.
inline constexpr double sketchedStripingShare = 0.7;

// The cost of a variant.

/// Share of the lesser of computing and fetching that counts: prefetching can turn an idle engine into time saved.
inline constexpr double slackWorth = 0.3;
/// Share of the loads before a run that counts even when there is room to start them early: the port may be busy.
inline constexpr double exposedLoad = 0.55;
/// Share of a load for which the nodes before must have left the port idle, or all of it counts.
inline constexpr double idleToHideLoad = 0.5;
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
/// Plans that are timed for each node. They come best first, so a later one seldom wins.
inline constexpr std::size_t mostPlansToTime = 4;
/// Per cent added to any striped variant. Where estimates are too close to tell, people expect whole layers.
inline constexpr double stripingTieBreakPercent = 1;
/// Cycles added to stripes from the bottom, which otherwise tie with the more natural ones from the top.
inline constexpr Cycles bottomUpTieBreak = 1;

// The search for one limit.

/// Factor on a rate's cost that the next finer one is taken to reach at least.
inline constexpr double costOfNextRate = 1.003;
/// Factor on a variant's cost at which the other order of issue is tried. It is seldom faster, but places differently.
inline constexpr double costOfOtherIssueOrder = 1.01;
/// Share of a variant's cost in waits for the kernel before, from which that order is tried at once.
inline constexpr double stallsWorthOtherOrder = 0.05;
/// Parts of a striping's live bytes. Another direction or order of issue saves one at most.
inline constexpr Bytes otherOrderDivisor = 8;
/// Parts of the room. After a variant fails, the next must be smaller by one, then by two, by four and so on.
inline constexpr Bytes retryStepDivisor = 1024;
/// Factor by which a limit exceeds what is live if nothing is worth spilling, nor placing at the top.
inline constexpr Bytes roomyFactor = 2;
/// Cuts at one position, which differ in what they spill.
inline constexpr int mostCutsAtPosition = 6;
inline constexpr int fewestCutsAtPosition = 4;
/// Cuts that the positions of a large network share.
inline constexpr int cutsInGraph = 2000;
/// Edges from one cut beyond which no more cascades are kept, where spills multiply them.
inline constexpr int mostEdgesFromCut = 10;
/// Rounds of costing the cheapest path in which the sketches of other edges are taken as they are.
inline constexpr int roundsOfTrust = 4;
/// Share of the edges costed in a round that may turn out not to fit, if the round is to count.
inline constexpr double shareOfMisfitsToIgnore = 0.25;
/// Share by which the sketches are raised in the next round, twice that in the one after, and so on.
inline constexpr double distrustPerRound = 0.01;
/// Rounds from which the live bytes of two rates tell those of finer ones.
inline constexpr int roundsToExtrapolateFrom = 8;
/// Factor on what the finer rates are then taken to save. Stripes of few rows round unevenly.
inline constexpr double extrapolationMargin = 1.5;
/// Placements of the live tensors that are kept at a cut. More would seldom find what these few miss.
inline constexpr std::size_t mostStatesAtCut = 8;
inline constexpr std::size_t fewestStatesAtCut = 3;
/// States that the cuts of a large network share.
inline constexpr std::size_t statesInSearch = 3000;
/// Share of the work that a move would redo which it must promise to save.
inline constexpr double backtrackingCharge = 0.02;
/// Share of the network's time from which a wait for weights is worth a search for addresses that avoid it.
inline constexpr double stallWorthOtherAddresses = 0.01;
/// Buffers that a search may try to place without coming any further, before it gives up.
inline constexpr int mostBuffersWithoutHeadway = 10'000;
/// Buffers of one variant that may fail to be placed, from whatever states, before it is passed over.
inline constexpr int mostFailedBuffers = 120;
/// Buffers that one limit may try to place, and more for each node. Beyond that, its searches go back only if they
/// must.
inline constexpr int placedBuffers = 4000;
inline constexpr int placedBuffersPerNode = 16;
/// Runs through which a tensor lives if its address is worth settling in advance.
inline constexpr int longLife = 4;
/// Share of the best path's cost that another must get under. The estimates cannot tell closer paths apart.
inline constexpr double costToReplacePath = 0.995;
/// Nodes up to which each lowering's schedule is timed. The fixed costs of kernels, which estimates miss, then decide.
inline constexpr int nodesInSmallNetwork = 8;
/// Nodes up to which that is done at the ample limit, whose schedule is the one for most users.
inline constexpr int nodesInModestNetwork = 48;
/// Operations up to which the ends are tried in the cache too. Any more hide the wait for DRAM.
inline constexpr std::size_t mostOperationsToStageFor = 48;
/// Bytes of a small network's end up to which that is tried for one kernel, which may fetch it in short runs.
inline constexpr Bytes mostBytesToStageForOne = 65536;
/// Steps and cycles up to which other blocks are timed. Beyond them, filling the pipeline counts for little.
inline constexpr std::size_t stepsInShortProgram = 16;
inline constexpr Cycles cyclesInShortProgram = 20000;
/// Cycles up to which a small network is timed without stripes and with other loads, and a few steps with other setups.
inline constexpr Cycles cyclesInBriefNetwork = 100000;
inline constexpr std::size_t stepsInShortestProgram = 2;
/// The steps for that in the fastest solution of the ample limit.
inline constexpr std::size_t stepsInBriefNetwork = 32;
/// Steps up to which setups are timed again for each order that is tried, which multiplies the work.
inline constexpr std::size_t stepsToTimeSetupsInEachOrder = 4;
/// Channels and bytes of a small network's first weights up to which any slice is encoded on its own.
inline constexpr int deepestToSliceThinly = 128;
inline constexpr Bytes mostBytesToSliceThinly = 131072;
/// Lowerings of a small network that are also tried with choices made for the search.
inline constexpr int loweringsWithForcedChoices = 4;
/// Solutions of one limit whose setups and order are timed: the fastest, that differ in time.
inline constexpr int solutionsWithTimedChoices = 4;
/// The factor on the fastest solution's time from which such choices could not make another win.
inline constexpr double slowdownBeyondTimedChoices = 1.25;

// The limits that are solved.

/// Parts of the live bytes, one of which is the first step up from them. Fragmentation is mostly less.
inline constexpr Bytes firstStepDivisor = 64;
/// Stripes that the frontier's first schedule may add in runs without a window. Their commands take about 2 MB.
inline constexpr std::int64_t usualMostStripes = 16'000;
/// Bytes of weights for which it may add one more, since commands count for less in a larger file.
inline constexpr Bytes weightBytesPerStripe = 256;
/// The same two for a network with so few weights that these give less.
inline constexpr std::int64_t mostStripesWithoutWeights = 9000;
inline constexpr Bytes weightBytesPerFirstStripes = 32;
/// Such stripes of any schedule with a cache, where they make attention five times as fast; and the bytes of weights,
/// and the pixels that weights make, for which it may have one more. Compile time and memory set them.
inline constexpr std::int64_t usualMostStripesInCache = 23'000;
inline constexpr Bytes weightBytesPerStripeInCache = 140;
inline constexpr std::int64_t pixelsPerStripeInCache = 5;
/// Stripes fewer for each node, which takes that much to compile; and the fewest that are left.
inline constexpr std::int64_t stripesAsDearAsNode = 2;
inline constexpr std::int64_t fewestStripesInCache = 8000;
/// Searches for a path with fewer, before it is placed and again after: one for each step of saving them.
inline constexpr int searchesForFewerStripes = 3;
/// Share of its life that a tensor as large as the cache may spend on DRAM, if it is spilled to get fewer stripes; and
/// the same if that was not enough. It is known not to be if the stripes exceed their bound by the factor.
inline constexpr std::array spillSharesWorthCache = {0.3, 3.0};
inline constexpr double stripesSavedModestly = 2.5;
/// Parts of the live bytes at that many stripes, one of which is added for fragmentation. With less, many more are
/// placed.
inline constexpr Bytes marginForStripesDivisor = 16;
/// Limits, each that much above the last, that are tried until placing adds no more than this factor to the stripes.
inline constexpr int limitsTriedForStripes = 3;
inline constexpr double stripesAddedByPlacing = 1.5;
/// Factor by which one of those limits must lessen the stripes, to be taken in place of a smaller.
inline constexpr double fewerStripesWorthLargerLimit = 1.15;
/// Factor on the usual length of a kernel's commands, so that the thinnest stripes are sure to fit in a stream.
inline constexpr double streamLengthMargin = 1.25;
/// Parts of the least limit, to within one of which it is found. Each halving costs a search.
inline constexpr Bytes leastLimitPrecision = 400;
/// Nodes beyond which those parts are fewer in proportion, since each search is dear; and the fewest parts.
inline constexpr int nodesToBisectFully = 1500;
inline constexpr Bytes roughestLeastLimit = 50;
/// Parts of the least live bytes. Size also solves a limit that is larger by one, to tell the user what that would
/// gain.
inline constexpr Bytes nextToLeastDivisor = 8;
/// Share by which a schedule may be faster than one with more SRAM. That is by chance, where estimates err, and by more
/// if the span is wide and the two unlike.
inline constexpr double luckInWideSpan = 0.05;
inline constexpr double luckInSpan = 0.02;
/// Steps of a schedule below which those shares grow, since one error then counts for more. Such probes are cheap.
inline constexpr double stepsToAverageLuck = 60;
/// Steps beyond which they shrink, since errors then cancel, and each probe is dear.
inline constexpr double stepsToOutweighLuck = 600;
/// The same in a wide span with a cache, where a poor choice of what lies in DRAM can slow much of a network at once.
inline constexpr double stepsToOutweighPoorSpills = 8000;
/// Share of its time that so long a schedule loses in placing at any limit, and so cannot win back at a smaller one.
inline constexpr double usualPlacementLoss = 0.06;
/// Factor on the best time from which less SRAM is taken to be slower still. It only decides what is solved early.
inline constexpr double slowdownToProbeAhead = 1.01;
/// Factor between times that count as different, so that a larger schedule is seldom listed for nothing.
inline constexpr double timeResolution = 1.001;
/// Parts of the fastest schedule's live bytes, one of which is added to the largest limit for fragmentation.
inline constexpr Bytes headroomDivisor = 4;
/// Bytes. No SRAM is smaller.
inline constexpr Bytes smallestSram = 1024;
/// Bytes up to which each power of two is probed. Above, limits are halved on a logarithmic scale.
inline constexpr Bytes largestUsualSram = 1 << 20;
/// Steps of the ample schedule beyond which spans may stay wider, and the factor between their ends then.
inline constexpr std::size_t stepsInLongProgram = 4000;
inline constexpr Bytes widestSpanOfLongProgram = 4;
/// Bytes. It is the built-in modes' cache, so such a program is solved for it first, and most users need no larger one.
inline constexpr Bytes usualCache = 393'216;
/// Stripes that runs without a window would add in that cache, and nodes, from which only a grid of sizes is solved.
inline constexpr std::int64_t stripesInLongAttention = 1000;
inline constexpr std::int64_t stepsInLongAttention = 6000;
/// Bytes. The grid has two sizes for each doubling from the first, and four from the second up to `largestUsualSram`.
inline constexpr Bytes smallestCacheOfGrid = 16'384;
inline constexpr Bytes smallestUsualCache = 131'072;
/// Limits that differ there, in each doubling. A window keeps a schedule for each that it has been dragged to.
inline constexpr Bytes limitsInDoublingOfGrid = 32;
/// The share of time gained times the share of bytes in doubt, under which a span is left alone.
inline constexpr double leastAreaToProbe = 1.5e-3;
/// Steps of a schedule beyond which that threshold grows with them, so that dear probes are few.
inline constexpr double stepsInCheapProbe = 200;
/// Factor between the times at a span's ends from which it is split further for a limit that lies in it.
inline constexpr double gainWorthClosingIn = 1.005;
/// Probes for that at most. Each halves the span.
inline constexpr int mostProbesForLimit = 10;
/// Steps of a schedule from which spans are left so wide that one may hold a cliff, and the factor in time of a cliff.
inline constexpr std::size_t stepsToLeaveCliffs = 2000;
inline constexpr double slowdownAtCliff = 1.1;
/// Probes at most that each look for a schedule as fast as a small network's ample one, and smaller.
inline constexpr int mostProbesBelowAmple = 8;
/// Share of the frontier's work that is shown as left after each level of spans. Their number is not known ahead.
inline constexpr double progressLeftPerLevel = 0.8;
/// Parts of a span. A guess in the lowest, or a second in the highest, would hardly narrow it, so the middle is taken.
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
/// Overheads of a slice that the first part of a load must take, if it is to start before the rest has room.
inline constexpr double overheadsWorthEarlyPart = 4;
/// Slices. If fewer could arrive before they are needed, a load is urgent, and may delay another kernel a little.
inline constexpr Bytes urgentSlices = 2;
/// Parts of an urgent slice, of which more than one must fit in the port's idle time, or nothing is gained.
inline constexpr Bytes urgentIdleDivisor = 4;

} // namespace weir::schedule::tuning
