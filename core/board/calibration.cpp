// Each transfer's time depends mostly on one figure, and rises or falls with it. So the figures are found one at a time
// by bisection on the timing model, and a few rounds of that settle what they owe to each other.

#include "board/calibration.h"

#include "npu/bus.h"
#include "settings/names.h"
#include "settings/text.h"

#include <cmath>

namespace weir::board {
namespace {

constexpr int fittingRounds = 4;
constexpr int bisections = 20;
/// About what the counter's polling adds to a transfer.
constexpr double transferTolerance = 0.02;
/// The model's own error for a convolution.
constexpr double clockTolerance = 0.05;
constexpr double longestLatency = 100'000;
constexpr double leastScale = 1e-5;
constexpr int mostInFlight = 256;

double toThreeDigits(double value)
{
    return parseReal(fmt::format("{:.2e}", value)).value_or(value);
}

class SystemFit {
public:
    explicit SystemFit(const Target& stated) : m_stated(stated), m_target(stated) {}

    [[nodiscard]] const Target& target() const { return m_target; }

    void fit(SystemFigure figure, const TimedTransfer& transfer)
    {
        m_transfer = &transfer;
        switch (figure.kind) {
        case SystemFigure::Kind::ReadLatency: return fitLatency(figure.port, &Memory::readLatency);
        case SystemFigure::Kind::WriteLatency: return fitLatency(figure.port, &Memory::writeLatency);
        case SystemFigure::Kind::Bandwidth: return fitBandwidth(figure.port);
        case SystemFigure::Kind::Clock: return fitClock();
        }
    }

private:
    /// The estimate over the measurement.
    [[nodiscard]] double ratio() const
    {
        return estimatedSecondsOf(m_transfer->segment, m_target) / m_transfer->seconds;
    }

    /// The value at which the ratio is 1, between one that makes the transfer quick and one that makes it slow.
    template <typename Set>
    double solve(double quick, double slow, const Set& set)
    {
        for (int step = 0; step < bisections; ++step) {
            const double middle = std::sqrt(quick * slow);
            set(middle);
            (ratio() > 1 ? slow : quick) = middle;
        }
        return slow;
    }

    void fitLatency(int port, int Memory::* field)
    {
        int& latency = m_target.ports.at(port).*field = m_stated.ports.at(port).*field;
        if (std::abs(ratio() - 1) > transferTolerance) {
            const auto set = [&](double value) { latency = static_cast<int>(value); };
            set(solve(0.5, longestLatency, set));
        }
    }

    void fitBandwidth(int port)
    {
        Memory& memory = m_target.ports.at(port);
        const Memory& stated = m_stated.ports.at(port);
        memory.clockScale = stated.clockScale;
        memory.maxReads = stated.maxReads;
        memory.maxWrites = stated.maxWrites;
        if (std::abs(ratio() - 1) <= transferTolerance) {
            return;
        }
        const double fullScale = memory.clockScale = std::max(1.0, stated.clockScale);
        allowMoreInFlight(port);
        memory.clockScale =
            toThreeDigits(solve(fullScale, leastScale, [&](double value) { memory.clockScale = value; }));
    }

    /// For a memory that is quicker than its latency would allow with the stated transactions.
    void allowMoreInFlight(int port)
    {
        Memory& memory = m_target.ports.at(port);
        const InFlight usual = specOf(m_target.accelerator).product.inFlight.at(port);
        const auto doubled = [](int count, int byDefault) {
            return std::min(2 * (count > 0 ? count : byDefault), mostInFlight);
        };
        for (double before = ratio(); before > 1 + transferTolerance;) {
            const Memory last = memory;
            memory.maxReads = doubled(memory.maxReads, usual.reads);
            memory.maxWrites = doubled(memory.maxWrites, usual.writes);
            const double after = ratio();
            if (after >= before) {
                memory = last;
                return;
            }
            before = after;
        }
    }

    void fitClock()
    {
        constexpr double slowestClock = 1e3;
        constexpr double fastestClock = 1e11;
        m_target.clockHz = m_stated.clockHz;
        if (const double found = ratio(); std::abs(found - 1) > clockTolerance) {
            m_target.clockHz = toThreeDigits(std::clamp(m_stated.clockHz * found, slowestClock, fastestClock));
        }
    }

    const Target& m_stated;
    Target m_target;
    const TimedTransfer* m_transfer = nullptr;
};

/// What long reads get, which the latency may hold below the memory's own rate.
double sustainedBandwidth(Target target, int port)
{
    target.constantsPort = port;
    return target.clockHz / npu::Buses(target).reads(program::constantsRegion).stream(1).time;
}

FittedFigure changeOfFigure(SystemFigure figure, const Target& before, const Target& after)
{
    using Unit = FittedFigure::Unit;
    const Memory& was = before.ports.at(figure.port);
    const Memory& is = after.ports.at(figure.port);
    const std::string memory = labelOf(was.kind);
    switch (figure.kind) {
    case SystemFigure::Kind::ReadLatency:
        return {memory + " read latency", Unit::Cycles, 1.0 * was.readLatency, 1.0 * is.readLatency};
    case SystemFigure::Kind::WriteLatency:
        return {memory + " write latency", Unit::Cycles, 1.0 * was.writeLatency, 1.0 * is.writeLatency};
    case SystemFigure::Kind::Bandwidth:
        return {memory + " bandwidth", Unit::BytesPerSecond, sustainedBandwidth(before, figure.port),
                sustainedBandwidth(after, figure.port)};
    case SystemFigure::Kind::Clock: break;
    }
    return {"NPU clock", Unit::Hertz, before.clockHz, after.clockHz};
}

template <typename Timed>
std::optional<ErrorChange> errorsOf(std::span<const Timed> all, const Target& before, const Target& after)
{
    ErrorChange distances;
    double sum = 0;
    for (const TimedSegment& one : all) {
        distances.before += std::abs(estimatedSecondsOf(one.segment, before) - one.seconds);
        distances.after += std::abs(estimatedSecondsOf(one.segment, after) - one.seconds);
        sum += one.seconds;
    }
    return all.empty() ? std::nullopt : std::optional(ErrorChange{distances.before / sum, distances.after / sum});
}

} // namespace

Calibration calibrate(const Target& stated, std::span<const TimedTransfer> transfers,
                      std::span<const TimedSegment> regions, std::span<const TimedSegment> parts)
{
    std::vector<std::pair<SystemFigure, const TimedTransfer*>> told;
    for (const TimedTransfer& transfer : transfers) {
        const SystemFigure figure = figureToldBy(transfer.stream, stated);
        if (std::ranges::none_of(told, [&](const auto& known) { return known.first == figure; })) {
            // All the others count in its cycles.
            told.emplace(transfer.stream.computes ? told.begin() : told.end(), figure, &transfer);
        }
    }
    SystemFit system(stated);
    for (int round = 0; round < fittingRounds; ++round) {
        for (const auto& [figure, transfer] : told) {
            system.fit(figure, *transfer);
        }
    }
    Calibration calibration = {.target = system.target()};
    Target& fitted = calibration.target;
    // A file has one set of figures for each kind of memory.
    if (fitted.ports[0].kind == fitted.ports[1].kind) {
        fitted.ports.at(1 - fitted.arenaPort) = fitted.ports.at(fitted.arenaPort);
    }
    std::ranges::sort(told, {}, [](const auto& one) {
        return std::tuple(one.first.kind != SystemFigure::Kind::Clock, one.first.port, one.first.kind);
    });
    calibration.figures.reserve(told.size());
    for (const auto& [figure, transfer] : told) {
        calibration.figures.push_back(changeOfFigure(figure, stated, fitted));
    }
    calibration.ofTransfers = errorsOf(transfers, stated, fitted).value_or(ErrorChange());
    calibration.ofRegions = errorsOf(regions, stated, fitted);
    calibration.ofParts = errorsOf(parts, stated, fitted);
    return calibration;
}

} // namespace weir::board
