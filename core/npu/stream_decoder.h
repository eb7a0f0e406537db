#pragma once

#include "npu/decoded_stream.h"
#include "npu/payload.h"
#include "npu/register_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::npu {

/// What the families' decoders share: going through the words, the values that registers hold, and the registers that
/// place a feature map or a window. `Family` derives from this, and has
///
///     RegisterValue bitsInUse(Code, RegisterValue covered);  // given those that its fields cover
///     void execute(Code, RegisterValue);                     // for each command, before a register takes its value
template <typename Family, typename Table>
class StreamDecoder {
public:
    using Code = typename Table::Code;

    /// With a visitor, each command goes to that, and none is listed.
    DecodedStream run(std::span<const std::uint32_t> words, program::CommandVisitor visit)
    {
        m_visit = std::move(visit);
        if (words.size() > maximumStreamWords) {
            report(Kind::Format, "the stream is longer than 16 MiB");
            return std::move(m_result);
        }
        const int count = static_cast<int>(words.size());
        m_result.commands.reserve(m_visit ? 0 : words.size() / 16);
        while (m_word < count) {
            const std::optional<Code> code = Table::codeOf(words[m_word]);
            m_length = code && Table::rowOf(*code).isLong() ? 2 : 1;
            if (!code || m_word + m_length > count) {
                report(Kind::Format, "{:#010x} is not a whole, known command", words[m_word]);
                return std::move(m_result);
            }
            const RegisterValue value = checked(*code, Table::rowOf(*code).valueAt(&words[m_word]));
            static_cast<Family*>(this)->execute(*code, value);
            hold(*code, value);
            if (code == Code::Stop) {
                if (m_word + 1 != count) {
                    report(Kind::Format, "words follow STOP, so the driver would report a failure");
                }
                return std::move(m_result);
            }
            m_word += m_length;
        }
        m_word = std::max(0, count - 1);
        report(Kind::Format, "the stream does not end in STOP");
        return std::move(m_result);
    }

protected:
    using Kind = StreamFault::Kind;

    [[nodiscard]] int word() const { return m_word; }

    template <typename... Args>
    void report(Kind kind, fmt::format_string<Args...> format, Args&&... args)
    {
        if (++m_faultCounts[static_cast<std::size_t>(kind)] <= mostOfOneKind) {
            m_result.faults.push_back({kind, m_word, fmt::format(format, std::forward<Args>(args)...)});
        }
    }

    void reportBrokenRule(std::string_view rule, std::string detail)
    {
        if (++m_faultCounts[static_cast<std::size_t>(Kind::BrokenRule)] <= mostOfOneKind) {
            m_result.faults.push_back({Kind::BrokenRule, m_word, std::move(detail), false, rule});
        }
    }

    void reportLargeTile() { m_result.faults.push_back({.kind = Kind::Untested, .word = m_word, .isLargeTile = true}); }

    void add(const program::Action& action)
    {
        const program::Command command = {action, {}, {m_endOfLastCommand, m_word + m_length}};
        m_endOfLastCommand = command.words.end;
        m_visit ? m_visit(command) : m_result.commands.push_back(command);
    }

    void hold(Code code, RegisterValue value)
    {
        m_held[static_cast<std::size_t>(code)] = value;
        m_isWritten[static_cast<std::size_t>(code)] = true;
    }

    void forgetRegisters() { m_isWritten = {}; }
    [[nodiscard]] bool isWritten(Code code) const { return m_isWritten[static_cast<std::size_t>(code)]; }

    RegisterValue held(Code code)
    {
        if (!isWritten(code)) [[unlikely]] {
            reportUnwritten(code);
        }
        return m_held[static_cast<std::size_t>(code)];
    }

    [[gnu::always_inline]] int number(Code code, const Field& field)
    {
        return static_cast<int>(field.read(held(code)));
    }
    [[gnu::always_inline]] bool flag(Code code, const Field& field) { return number(code, field) != 0; }
    Bytes address(Code code) { return shared_field::address.read(held(code)); }

    int storedValue(Code code, program::ElementType type)
    {
        return number(code, program::isUnsigned(type) ? shared_field::count : shared_field::storedValue);
    }

    Extent outputSize()
    {
        return {number(Code::OfmHeight, shared_field::rows), number(Code::OfmWidth, shared_field::columns),
                number(Code::OfmDepth, shared_field::channels)};
    }

    program::Broadcast broadcast(Code code)
    {
        return {flag(code, shared_field::broadcastRows), flag(code, shared_field::broadcastColumns),
                flag(code, shared_field::broadcastChannels)};
    }

    /// A feature map's type, layout and zero point. `registers` is the distance from the IFM's to its own.
    program::FeatureMap format(int registers, const Field& bits)
    {
        using program::ElementType;
        const Code precision = Code::IfmPrecision + registers;
        const int size = number(precision, bits);
        const bool isSigned = flag(precision, shared_field::isSigned);
        if (size >= 2 && !isSigned) {
            report(Kind::Untested, "unsigned {}-bit elements", 8 << size);
        }
        program::FeatureMap map;
        map.type = size == 3   ? ElementType::Int64
                   : size == 2 ? ElementType::Int32
                               : static_cast<ElementType>(2 * size + (isSigned ? 1 : 0));
        map.layout = static_cast<program::Layout>(number(precision, shared_field::layout));
        map.zeroPoint = storedValue(Code::IfmZeroPoint + registers, map.type);
        return map;
    }

    /// Reads the four tiles, and cuts them down to the box. Returns the first one's own height and width.
    Extent readTiles(program::FeatureMap& map, int registers, Extent box)
    {
        const int height0 = number(Code::IfmHeight0 + registers, shared_field::rows);
        const int height1 = number(Code::IfmHeight1 + registers, shared_field::rows);
        if (height0 != height1) {
            report(Kind::Untested, "tiles of two different heights");
        }
        const int width0 = number(Code::IfmWidth0 + registers, shared_field::columns);
        map.width0 = std::min(width0, std::max(1, box.width));
        const bool hasRight = map.width0 < box.width;
        map.height0 = std::min(height0, std::max(1, box.height));
        map.height1 = hasRight ? std::min(height1, std::max(1, box.height)) : map.height0;
        const std::array used = {true, hasRight, map.height0 < box.height, hasRight && map.height1 < box.height};
        for (int tile = 0; tile < 4; ++tile) {
            const Bytes base = address(Code::IfmBase0 + (registers + tile));
            map.bases[tile] = used[tile] ? base : 0;
        }
        return {height0, width0};
    }

    void readWindow(program::Kernel& kernel)
    {
        using namespace shared_field;
        kernel.window.y = axis(Code::KernelHeight, strideY, dilationY, Code::PadTop, Code::PadBottom);
        kernel.window.x = axis(Code::KernelWidth, strideX, dilationX, Code::PadLeft, Code::PadRight);
        kernel.partKernelFirst = flag(Code::KernelStride, weightOrder);
    }

    /// From a base and the length that follows it. One of length 0 needs no base, unless it is the first.
    ByteRange byteRange(Code base, bool isFirst)
    {
        const Bytes length = address(base + 1);
        const Bytes begin = isFirst || length != 0 ? address(base) : 0;
        return {begin, begin + length};
    }

private:
    friend Family;
    StreamDecoder() = default;

    static constexpr int mostOfOneKind = 100;

    /// For each command, the bits that its fields cover, and whether one of them has values without a meaning.
    struct CodeBits {
        RegisterValue mask = 0;
        bool hasChoices = false;
    };

    static std::array<CodeBits, Table::size> allCodeBits()
    {
        std::array<CodeBits, Table::size> all{};
        for (std::size_t i = 0; i < all.size(); ++i) {
            for (const Field* field : Table::rowOf(static_cast<Code>(i)).fields) {
                if (field != nullptr) {
                    all[i].mask |= field->mask();
                    all[i].hasChoices |= !field->choices.empty();
                }
            }
        }
        return all;
    }

    /// The value, with whatever has no meaning reported and cleared.
    RegisterValue checked(Code code, RegisterValue value)
    {
        const CodeRow<Code>& row = Table::rowOf(code);
        const CodeBits& bits = m_codeBits[static_cast<std::size_t>(code)];
        const RegisterValue mask = static_cast<Family*>(this)->bitsInUse(code, bits.mask);
        if ((value & ~mask) != 0) {
            report(Kind::FieldRange, "{} has bits set outside its fields: {:#x}", row.name, value);
            value &= mask;
        }
        if (bits.hasChoices) {
            for (const Field* field : row.fields) {
                if (field != nullptr && !field->choices.empty() && field->choice(field->read(value)).empty()) {
                    report(Kind::FieldRange, "{} has {} {}, which is not supported", row.name, field->name,
                           field->read(value));
                    value &= ~field->mask();
                }
            }
        }
        return value;
    }

    [[gnu::noinline]] void reportUnwritten(Code code)
    {
        m_isWritten[static_cast<std::size_t>(code)] = true;
        report(Kind::Format, "the operation needs {}, which the stream has not written", Table::rowOf(code).name);
    }

    program::WindowAxis axis(Code extent, const Field& stride, const Field& dilation, Code before, Code after)
    {
        program::WindowAxis axis{.stride = number(Code::KernelStride, stride),
                                 .dilation = number(Code::KernelStride, dilation),
                                 .padBefore = number(before, shared_field::padBefore),
                                 .padAfter = number(after, shared_field::padAfter)};
        const int size = number(extent, shared_field::rows);
        axis.taps = (size - 1) / axis.dilation + 1;
        if (axis.extent() != size) {
            report(Kind::FieldRange, "{} gives {}, which no dilated window has", Table::rowOf(extent).name, size);
        }
        return axis;
    }

    std::array<CodeBits, Table::size> m_codeBits = allCodeBits();
    std::array<RegisterValue, Table::size> m_held{};
    std::array<bool, Table::size> m_isWritten{};
    std::array<int, static_cast<std::size_t>(Kind::BrokenRule) + 1> m_faultCounts{};
    int m_word = 0;
    int m_length = 1; ///< Of the command there.
    int m_endOfLastCommand = 0;
    program::CommandVisitor m_visit;
    DecodedStream m_result;
};

} // namespace weir::npu
