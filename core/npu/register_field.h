#pragma once

#include <cstdint>
#include <string_view>

/// The bit fields of registers and operation commands.
namespace weir::npu {

/// A command's parameter or, for a long command, its payload with the parameter in bits 47:32.
using RegisterValue = std::uint64_t;

struct Field {
    enum class Form : std::uint8_t { Number, MinusOne, Signed };

    std::string_view name;
    int shift = 0;
    int bits = 0;
    Form form = Form::Number;
    std::string_view choices = {}; ///< The names of the values from 0, between bars. An empty name is no value.
    int highBit = 0;               ///< Where one more bit lies, if it is apart from the rest.

    [[nodiscard]] constexpr RegisterValue mask() const
    {
        return lowMask() << shift | (highBit != 0 ? RegisterValue{1} << highBit : 0);
    }

    [[nodiscard]] constexpr std::int64_t read(RegisterValue value) const
    {
        auto number = static_cast<std::int64_t>(value >> shift & lowMask());
        if (highBit != 0) {
            number |= static_cast<std::int64_t>(value >> highBit & 1) << bits;
        }
        return form == Form::Signed ? (number ^ -least()) + least() : number + least();
    }

    /// `number` in its place. It is a broken invariant if it does not fit.
    [[nodiscard, gnu::always_inline]] RegisterValue operator()(std::int64_t number) const
    {
        if (static_cast<std::uint64_t>(number - least()) >> (bits + (highBit != 0 ? 1 : 0)) != 0) [[unlikely]] {
            refuse(number);
        }
        const auto stored = static_cast<RegisterValue>(form == Form::MinusOne ? number - 1 : number);
        return (stored & lowMask()) << shift | (highBit != 0 ? stored >> bits << highBit : 0);
    }

    /// Empty if the value has no name.
    [[nodiscard]] std::string_view choice(std::int64_t number) const;

private:
    [[nodiscard]] constexpr RegisterValue lowMask() const { return (RegisterValue{1} << bits) - 1; }
    [[nodiscard]] constexpr std::int64_t least() const
    {
        return form == Form::Signed ? -(std::int64_t{1} << (bits - 1)) : form == Form::MinusOne ? 1 : 0;
    }
    [[noreturn]] void refuse(std::int64_t number) const;
};

/// Those that every family has.
namespace shared_field {

using enum Field::Form;

inline constexpr Field region{"region", 0, 3};
inline constexpr Field address{"address", 0, 40};
inline constexpr Field stride{"bytes", 0, 40, Signed};
inline constexpr Field strideExtension{"", 40, 8}; ///< Older compilers extend a stride's sign to here.
inline constexpr Field rows{"rows", 0, 16, MinusOne};
inline constexpr Field columns{"columns", 0, 16, MinusOne};
inline constexpr Field channels{"channels", 0, 16, MinusOne};
inline constexpr Field storedValue{"value", 0, 16, Signed};
inline constexpr Field isSigned{"signed", 0, 1, Number, "no|yes"};
inline constexpr Field layout{"layout", 6, 2, Number, "NHWC|NHCWB16"};
inline constexpr Field globalScale{"global scale", 8, 1, Number, "no|yes"};
inline constexpr Field padBefore{"padding", 0, 7};
inline constexpr Field padAfter{"padding", 0, 8};
inline constexpr Field upscale{"upscale", 0, 2, Number, "none|nearest|zeros"};
inline constexpr Field strideX{"stride x", 0, 1, MinusOne, {}, 6};
inline constexpr Field strideY{"stride y", 1, 1, MinusOne, {}, 9};
inline constexpr Field weightOrder{"order", 2, 1, Number, "depth first|part-kernel first"};
inline constexpr Field dilationX{"dilation x", 3, 1, MinusOne};
inline constexpr Field dilationY{"dilation y", 4, 1, MinusOne};
inline constexpr Field windowPieces{"pieces", 5, 1, Number, "8x8"};
inline constexpr Field scaleShift{"shift", 32, 6};
inline constexpr Field broadcastRows{"rows", 0, 1, Number, "no|yes"};
inline constexpr Field broadcastColumns{"columns", 1, 1, Number, "no|yes"};
inline constexpr Field broadcastChannels{"channels", 2, 1, Number, "no|yes"};
inline constexpr Field weightBytes{"bytes", 0, 32};
inline constexpr Field recordBytes{"bytes", 0, 20};
inline constexpr Field dmaBytes{"bytes", 0, 40};
inline constexpr Field count{"count", 0, 16};
inline constexpr Field interruptMask{"mask", 0, 16};
inline constexpr Field counters{"counters", 0, 1, Number, "off|on"};

} // namespace shared_field
} // namespace weir::npu
