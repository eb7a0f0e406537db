#include "npu/bus.h"

namespace weir::npu {

Channel::Channel(int width, double bytesPerCycle, int latency, int inFlight)
    : m_width(width), m_latency(latency), m_wirePerByte(1 / bytesPerCycle),
      m_queuePerBurst(static_cast<double>(latency) / inFlight), m_queuePerByte(1.0 / width / inFlight)
{
}

Buses::Buses(const Target& target) : m_ports{target.constantsPort, target.arenaPort, target.cachePort}
{
    const int width = specOf(target.accelerator).busBytes;
    const int driverReads = specOf(target.accelerator).defaultReadsInFlight;
    const int driverWrites = driverReads / 2;
    for (std::size_t port = 0; port < target.ports.size(); ++port) {
        const Memory& memory = target.ports[port];
        const double rate = width * memory.clockScale * memory.portsUsed;
        m_reads[port] = {width, rate, memory.readLatency, memory.maxReads > 0 ? memory.maxReads : driverReads};
        m_writes[port] = {width, rate, memory.writeLatency, memory.maxWrites > 0 ? memory.maxWrites : driverWrites};
    }
}

} // namespace weir::npu
