#pragma once

#include "program/command.h"
#include "settings/target.h"

#include <algorithm>

/// What moving bytes costs (docs/hardware/timing.md, section 2).
namespace weir::npu {

struct Transfer {
    double bytes = 0;
    Cycles wire = 0;  ///< As bandwidth allows.
    Cycles queue = 0; ///< As the limit on transactions in flight allows.
    Cycles time = 0;  ///< The larger of the two, summed over the parts.

    Transfer& operator+=(const Transfer& other)
    {
        bytes += other.bytes;
        wire += other.wire;
        queue += other.queue;
        time += other.time;
        return *this;
    }

    friend Transfer operator*(const Transfer& one, double count)
    {
        return {one.bytes * count, one.wire * count, one.queue * count, one.time * count};
    }
};

/// One direction of one port.
class Channel {
public:
    Channel() = default;
    Channel(int width, double bytesPerCycle, int latency, int inFlight, int burstBytes);

    [[nodiscard]] Cycles latency() const { return m_latency; }

    /// One stretch of consecutive bytes.
    [[nodiscard]] Transfer run(Bytes length) const
    {
        const Bytes padded = (length + m_width - 1) & ~(m_width - 1);
        return of(static_cast<double>(padded),
                  static_cast<double>((padded + (Bytes{1} << m_burstShift) - 1) >> m_burstShift));
    }

    /// A share of a long stream, which is not rounded.
    [[nodiscard]] Transfer stream(double bytes) const { return of(bytes, bytes * m_burstsPerByte); }

    /// One row of a box of a feature map.
    [[nodiscard]] Transfer row(const program::FeatureMap& map, int width, int depth) const
    {
        const Bytes elementBytes = program::bytesOf(map.type);
        if (map.layout == program::Layout::Bricks) {
            return run(program::brickDepth * elementBytes * width) * ceilDiv(depth, program::brickDepth);
        }
        const Bytes pixel = depth * elementBytes;
        return pixel == map.strideX ? run(pixel * width) : run(pixel) * width;
    }

private:
    [[nodiscard]] Transfer of(double bytes, double bursts) const
    {
        const Cycles wire = bytes * m_wirePerByte;
        const Cycles queue = bursts * m_queuePerBurst + bytes * m_queuePerByte;
        return {bytes, wire, queue, std::max(wire, queue)};
    }

    Bytes m_width = 8;
    int m_burstShift = 6;
    double m_burstsPerByte = 0;
    Cycles m_latency = 0;
    double m_wirePerByte = 0;
    double m_queuePerBurst = 0;
    double m_queuePerByte = 0;
};

/// All that one command moves through one port.
struct PortLoad {
    Transfer reads;
    Transfer writes;

    [[nodiscard]] double bytes() const { return reads.bytes + writes.bytes; }
    [[nodiscard]] Cycles busy() const { return std::max({reads.wire + writes.wire, reads.queue, writes.queue}); }
};

/// A target's two ports, and which region lies behind which.
class Buses {
public:
    explicit Buses(const Target& target);

    [[nodiscard]] int portOf(int region) const { return m_ports[region <= program::cacheRegion ? region : 1]; }
    [[nodiscard]] const Channel& reads(int region) const { return m_reads[portOf(region)]; }
    [[nodiscard]] const Channel& writes(int region) const { return m_writes[portOf(region)]; }

    /// How long the command reader takes over one word.
    [[nodiscard]] Cycles wordCycles() const { return std::max(1.0, reads(program::constantsRegion).stream(4).wire); }

private:
    std::array<int, 3> m_ports;
    std::array<Channel, 2> m_reads;
    std::array<Channel, 2> m_writes;
};

} // namespace weir::npu
