#pragma once

#include "npu/u55/chip_spec.h"
#include "npu/u55/registers.h"
#include "program/program.h"

#include <fmt/core.h>

namespace weir::test {

/// What the Linux driver asks of a U65's kernels beyond the hardware's rules (docs/hardware/legality.md, section 12).
/// It works on the registers, since the driver also looks at some that the hardware ignores.
class LinuxDriver {
public:
    /// The bytes of each region.
    explicit LinuxDriver(std::array<Bytes, 8> regions) : m_regions(regions) {}

    /// Why it would refuse a well-formed stream; empty if it would not.
    std::string refusalOf(std::span<const std::uint32_t> words)
    {
        for (std::size_t word = 0; word < words.size();) {
            const Code code = npu::u55::Registers::codeOf(words[word]).value();
            m_held[static_cast<std::size_t>(code)] = npu::u55::specOf(code).valueAt(&words[word]);
            if (const char* refusal = refusalOf(code)) {
                return fmt::format("word {}: {}", word, refusal);
            }
            word += npu::u55::specOf(code).isLong() ? 2 : 1;
        }
        return {};
    }

private:
    using Code = npu::u55::Code;

    [[nodiscard]] bool isSet(Code code) const { return m_held[static_cast<std::size_t>(code)].has_value(); }

    [[nodiscard]] Bytes read(Code code, const npu::Field& field) const
    {
        return field.read(m_held[static_cast<std::size_t>(code)].value());
    }

    /// Whether the element at which it takes a map of this size to end lies inside the region.
    [[nodiscard]] bool endsInside(int map, Bytes height, Bytes width, Bytes depth) const
    {
        namespace field = npu::u55::field;
        const bool isOutput = map == npu::u55::ofmRegisters;
        const bool hasTiles = !isOutput || read(Code::OfmPrecision, field::rounding) == 0;
        const Bytes tileWidth = read(Code::IfmWidth0 + map, field::columns);
        const bool right = hasTiles && width > tileWidth;
        const Bytes tileHeight = read((right ? Code::IfmHeight1 : Code::IfmHeight0) + map, field::rows);
        const bool lower = hasTiles && height > tileHeight;
        const Bytes x = width - 1 - (right ? tileWidth : 0);
        const Bytes y = height - 1 - (lower ? tileHeight : 0);
        const Bytes c = depth - 1;
        Bytes address = read(Code::IfmBase0 + (map + (right ? 1 : 0) + (lower ? 2 : 0)), field::address) +
                        y * read(Code::IfmStrideY + map, field::stride);
        if (read(Code::IfmPrecision + map, field::layout) == 0) {
            address += x * read(Code::IfmStrideX + map, field::stride) + c;
        } else {
            const Bytes sizeCode = read(Code::IfmPrecision + map, isOutput ? field::outputBits : field::inputBits);
            address += c / 16 * read(Code::IfmStrideC + map, field::stride) + ((16 * x + c % 16) << sizeCode);
        }
        return address < m_regions.at(read(Code::IfmRegion + map, field::region));
    }

    [[nodiscard]] const char* refusalOf(Code code) const
    {
        namespace field = npu::u55::field;
        if (code != Code::Conv && code != Code::Depthwise && code != Code::Pool && code != Code::Elementwise) {
            return nullptr;
        }
        const Bytes height = read(Code::OfmHeight, field::rows);
        const Bytes width = read(Code::OfmWidth, field::columns);
        if (!endsInside(npu::u55::ofmRegisters, height, width, read(Code::OfmDepth, field::channels))) {
            return "the output seems to end outside its region";
        }
        if (code == Code::Elementwise) {
            return nullptr;
        }
        if (read(Code::OfmPrecision, field::globalScale) == 0 &&
            !(isSet(Code::ScaleRegion) && isSet(Code::ScaleBase) && isSet(Code::ScaleLength))) {
            return "the scale registers are not set";
        }
        const Bytes rows = (height - 1) * read(Code::KernelStride, field::strideY) +
                           read(Code::KernelHeight, field::rows) - read(Code::PadTop, field::padBefore) -
                           read(Code::PadBottom, field::padAfter);
        const Bytes columns = (width - 1) * read(Code::KernelStride, field::strideX) +
                              read(Code::KernelWidth, field::columns) - read(Code::PadLeft, field::padBefore) -
                              read(Code::PadRight, field::padAfter);
        return endsInside(npu::u55::ifmRegisters, rows, columns, read(Code::IfmDepth, field::channels))
                   ? nullptr
                   : "the input seems to end outside its region";
    }

    std::array<Bytes, 8> m_regions;
    std::array<std::optional<npu::RegisterValue>, npu::u55::codeCount> m_held;
};

/// For the program of a compiled model. Regions are not rounded up to pages, as the driver's are.
[[nodiscard]] inline std::string linuxRefusalOf(const program::Program& program, const Model& model)
{
    for (const program::Segment& segment : program.segments) {
        if (segment.onCpu() || program.accelerator >= Accelerator::U85x128 ||
            !npu::u55::chipSpecOf(program.accelerator).hasLinuxDriver) {
            continue;
        }
        LinuxDriver driver({segment.constants ? std::ssize(*segment.constants) : 0, program.arenaBytes,
                            program.cacheBytes > 0 ? program.cacheBytes : program.arenaBytes,
                            program.separateBytes(model, &program::Segment::inputs),
                            program.separateBytes(model, &program::Segment::outputs)});
        if (std::string refusal = driver.refusalOf(segment.words); !refusal.empty()) {
            return refusal;
        }
    }
    return {};
}

} // namespace weir::test
