#include "npu/timing.h"

#include "npu/npu.h"

namespace weir::npu {

Timing estimateTiming(const program::Program& program, const Target& target)
{
    Target system = target;
    system.accelerator = program.accelerator;
    const std::unique_ptr<const Npu> npu = makeNpu(system);

    Timing timing;
    for (const program::Segment& segment : program.segments) {
        SegmentTiming& times = timing.segments.emplace_back(segment.onCpu() ? SegmentTiming{} : npu->time(segment));
        times.start = timing.total;
        for (CommandTiming& time : times.commands) {
            for (Cycles* moment : {&time.reached, &time.issue, &time.start, &time.end}) {
                *moment += times.start;
            }
            timing.macCycles += time.macCycles;
            timing.portBytes[0] += time.portBytes[0];
            timing.portBytes[1] += time.portBytes[1];
        }
        timing.portBytes[system.constantsPort] += 4.0 * static_cast<double>(segment.words.size());
        times.end = timing.total += times.end;
    }
    return timing;
}

} // namespace weir::npu
