#pragma once

#include "base/invariant.h"
#include "base/large_blob.h"
#include "npu/register_table.h"
#include "program/program.h"
#include "settings/behaviours.h"

#include <algorithm>
#include <limits>

namespace weir::npu {

enum class RegisterWrites {
    Fewest, ///< A register whose value does not matter keeps its old one, as some of Vela's do.
    All,    ///< Every register gets the kernel's own value: no register is stale.
};

[[nodiscard]] inline RegisterWrites registerWritesFor(const Avoidance& avoidance)
{
    return avoidance.covers(Behaviour::StaleRegisters) ? RegisterWrites::All : RegisterWrites::Fewest;
}

/// What the families' encoders share: going through the commands, writing only the registers that change, and the
/// registers that place a feature map, a window or a DMA. `Family` derives from this, and has
///
///     void prepare(const Kernel&);  void prepare(const Dma&);  // write its registers
///     void issue(const Kernel&);    void issue(const Wait&);   // write its own word
///
/// The register writes of an operation go ahead of the waits before it, so that they are read while the NPU is still
/// busy. They then count among the words of the first of those waits.
template <typename Family, typename Table>
class StreamEncoder {
public:
    using Code = typename Table::Code;

    /// Fills in the segment's words, and each command's range of them.
    void run()
    {
        int begin = 0;
        auto prepared = m_commands.begin();
        for (auto command = m_commands.begin(); command != m_commands.end(); ++command) {
            if (!std::holds_alternative<program::Nop>(command->action)) {
                if (prepared <= command) {
                    prepared = prepareNextOperation(command);
                }
                issueAction(command->action);
                command->words = {begin, static_cast<int>(m_words.size())};
            } else {
                command->words = {begin, begin};
            }
            begin = command->words.end;
        }
        append(Code::Stop, shared_field::interruptMask(0xFFFF));
    }

protected:
    [[nodiscard]] bool writesAll() const { return m_writesAll; }
    void forget(Code code) { held(code) = unwritten; }

    void append(Code code, RegisterValue value = 0)
    {
        const CodeRow<Code>& spec = Table::rowOf(code);
        m_words.push_back(spec.bits | static_cast<std::uint32_t>(spec.isLong() ? value >> 32 : value) << 16);
        if (spec.isLong()) {
            m_words.push_back(static_cast<std::uint32_t>(value));
        }
    }

    RegisterValue& held(Code code) { return m_held[static_cast<std::size_t>(code)]; }
    bool isWritten(Code code) { return held(code) != unwritten; }

    void set(Code code, RegisterValue value)
    {
        if (held(code) != value) {
            held(code) = value;
            append(code, value);
        }
    }

    /// For a register that must have been written, but whose value is not used.
    void setOnce(Code code, RegisterValue value)
    {
        if (m_writesAll || !isWritten(code)) {
            set(code, value);
        }
    }

    void setAddress(Code code, Bytes address)
    {
        ensure(address >> m_addressBits == 0, "an address is outside the accelerator's range");
        set(code, shared_field::address(address));
    }

    /// A stride that is never taken keeps its old value, if that is positive and aligned.
    void setStride(Code code, Bytes stride, bool isTaken, Bytes multiple)
    {
        if (!isTaken && !m_writesAll && isWritten(code)) {
            const Bytes old = shared_field::stride.read(held(code));
            if (old > 0 && old % multiple == 0) {
                return;
            }
        }
        ensure(m_addressBits > 32 || stride == static_cast<std::int32_t>(stride), "a stride needs more than 32 bits");
        set(code, shared_field::stride(stride));
    }

    void prepareTiles(int registers, const program::FeatureMap& map, Extent box)
    {
        const bool hasRight = map.width0 < box.width;
        const std::array used = {true, hasRight, map.height0 < box.height, hasRight && map.height1 < box.height};
        for (int tile = 0; tile < 4; ++tile) {
            if (used[tile]) {
                setAddress(Code::IfmBase0 + (registers + tile), map.bases[tile]);
            } else {
                setOnce(Code::IfmBase0 + (registers + tile), 0);
            }
        }
        const Code height0 = Code::IfmHeight0 + registers;
        set(Code::IfmWidth0 + registers, shared_field::columns(std::min(map.width0, box.width)));
        set(height0, shared_field::rows(std::min(map.height0, box.height)));
        // No known stream has two different heights, even where the second is not used.
        set(Code::IfmHeight1 + registers,
            hasRight && (used[2] || used[3]) ? shared_field::rows(map.height1) : held(height0));
    }

    void prepareMap(int registers, const program::FeatureMap& map, Extent box)
    {
        set(Code::IfmRegion + registers, shared_field::region(map.region));
        prepareTiles(registers, map, box);
        const bool bricks = map.layout == program::Layout::Bricks;
        const Bytes element = program::bytesOf(map.type);
        set(Code::IfmStrideX + registers, shared_field::stride(bricks ? program::brickDepth * element : map.strideX));
        setStride(Code::IfmStrideY + registers, map.strideY, box.height > 1, bricks ? alignment : element);
        if (bricks) {
            setStride(Code::IfmStrideC + registers, map.strideC, box.depth > program::brickDepth, alignment);
        } else {
            set(Code::IfmStrideC + registers, shared_field::stride(element));
        }
    }

    void prepareWindow(const program::Kernel& kernel)
    {
        const program::Window& window = kernel.window;
        set(Code::PadTop, shared_field::padBefore(window.y.padBefore));
        set(Code::PadLeft, shared_field::padBefore(window.x.padBefore));
        set(Code::PadBottom, shared_field::padAfter(window.y.padAfter));
        set(Code::PadRight, shared_field::padAfter(window.x.padAfter));
        set(Code::KernelHeight, shared_field::rows(window.y.extent()));
        set(Code::KernelWidth, shared_field::columns(window.x.extent()));
        set(Code::KernelStride,
            shared_field::strideX(window.x.stride) | shared_field::strideY(window.y.stride) |
                shared_field::dilationX(window.x.dilation) | shared_field::dilationY(window.y.dilation) |
                shared_field::weightOrder(kernel.arithmetic.kind == program::KernelKind::Convolution &&
                                          kernel.partKernelFirst));
    }

    /// `sourceMode` are further bits for the source's region.
    void prepareEnds(const program::Dma& dma, RegisterValue sourceMode = 0)
    {
        const auto regionOf = [](int region) -> RegisterValue {
            return region == program::shramRegion ? program::shramRegion : shared_field::region(region);
        };
        set(Code::DmaSourceRegion, regionOf(dma.sourceRegion) | sourceMode);
        setAddress(Code::DmaSource, dma.source);
        set(Code::DmaDestinationRegion, regionOf(dma.destinationRegion));
        setAddress(Code::DmaDestination, dma.destination);
        setAddress(Code::DmaLength, dma.length);
    }

private:
    friend Family;

    using Position = std::vector<program::Command>::iterator;
    static constexpr RegisterValue unwritten = std::numeric_limits<RegisterValue>::max();

    StreamEncoder(program::Segment& segment, int addressBits, RegisterWrites writes)
        : m_commands(segment.commands), m_words(segment.words), m_addressBits(addressBits),
          m_writesAll(writes == RegisterWrites::All)
    {
        m_held.fill(unwritten);
        m_words.clear();
        reserveLarge(m_words, 32 * m_commands.size() + 80);
    }

    /// Writes the registers of the first kernel or DMA from `command` on, and returns the position after it.
    Position prepareNextOperation(Position command)
    {
        for (; command != m_commands.end(); ++command) {
            if (const auto* kernel = std::get_if<program::Kernel>(&command->action)) {
                family().prepare(*kernel);
                return command + 1;
            }
            if (const auto* dma = std::get_if<program::Dma>(&command->action)) {
                family().prepare(*dma);
                return command + 1;
            }
        }
        return command;
    }

    Family& family() { return static_cast<Family&>(*this); }

    void issueAction(const program::Action& action)
    {
        if (const auto* kernel = std::get_if<program::Kernel>(&action)) {
            family().issue(*kernel);
        } else if (const auto* wait = std::get_if<program::Wait>(&action)) {
            family().issue(*wait);
        } else {
            ensure(std::holds_alternative<program::Dma>(action), "a compiled stream does not branch");
            append(Code::DmaStart);
        }
    }

    std::vector<program::Command>& m_commands;
    std::vector<std::uint32_t>& m_words;
    int m_addressBits;
    bool m_writesAll;
    std::array<RegisterValue, Table::size> m_held{};
};

} // namespace weir::npu
