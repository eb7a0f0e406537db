#include "npu/bus.h"

#include <bit>

namespace weir::npu {
namespace {

/// A power of two that the bus can make.
int burstBytesOf(const Memory& memory, const AcceleratorSpec& spec)
{
    constexpr int usual = 64;
    constexpr int longest = 256;
    if (spec.sramBuses == 0 || memory.burstLength <= 1) {
        return usual;
    }
    return static_cast<int>(std::bit_floor<unsigned>(std::clamp(memory.burstLength, spec.busBytes, longest)));
}

} // namespace

Channel::Channel(int width, double bytesPerCycle, int latency, int inFlight, int burstBytes)
    : m_width(width), m_burstShift(std::countr_zero<unsigned>(burstBytes)), m_burstsPerByte(1.0 / burstBytes),
      m_latency(latency), m_wirePerByte(1 / bytesPerCycle), m_queuePerBurst(static_cast<double>(latency) / inFlight),
      m_queuePerByte(1.0 / width / inFlight)
{
}

Buses::Buses(const Target& target) : m_ports{target.constantsPort, target.arenaPort, target.cachePort}
{
    const AcceleratorSpec& spec = specOf(target.accelerator);
    for (std::size_t port = 0; port < target.ports.size(); ++port) {
        const Memory& memory = target.ports[port];
        const int ports = portsReaching(memory, spec);
        const auto channel = [&](int latency, int inFlight, int byDefault) {
            return Channel(spec.busBytes, spec.busBytes * memory.clockScale * ports, latency,
                           (inFlight > 0 ? inFlight : byDefault) * (spec.sramBuses > 0 ? ports : 1),
                           burstBytesOf(memory, spec));
        };
        m_reads[port] = channel(memory.readLatency, memory.maxReads, spec.product.inFlight[port].reads);
        m_writes[port] = channel(memory.writeLatency, memory.maxWrites, spec.product.inFlight[port].writes);
    }
}

} // namespace weir::npu
