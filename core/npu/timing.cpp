#include "npu/timing.h"

#include "npu/u55/pipeline.h"

namespace weir::npu {

Timing estimateTiming(const program::Program& program, const Target& target)
{
    Target system = target;
    system.accelerator = program.accelerator;
    const Hardware hardware(system);

    Timing timing;
    for (const program::Segment& segment : program.segments) {
        SegmentTiming& times = timing.segments.emplace_back();
        times.start = timing.total;
        if (!segment.onCpu()) {
            Pipeline pipeline(hardware);
            int wordsRead = 0;
            times.commands.reserve(segment.commands.size());
            for (const program::Command& command : segment.commands) {
                const int words = command.words.empty() ? 0 : command.words.end - wordsRead;
                wordsRead += words;
                CommandTiming& time = times.commands.emplace_back(pipeline.run(command.action, words));
                for (Cycles* moment : {&time.reached, &time.issue, &time.start, &time.end}) {
                    *moment += times.start;
                }
                timing.macCycles += time.macCycles;
                timing.portBytes[0] += time.portBytes[0];
                timing.portBytes[1] += time.portBytes[1];
            }
            pipeline.run(program::Nop{}, static_cast<int>(segment.words.size()) - wordsRead);
            timing.portBytes[system.constantsPort] += 4.0 * static_cast<double>(segment.words.size());
            timing.total += pipeline.finish();
        }
        times.end = timing.total;
    }
    return timing;
}

} // namespace weir::npu
