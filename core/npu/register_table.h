#pragma once

#include "npu/disassembly.h"
#include "npu/register_field.h"

#include <array>
#include <optional>
#include <span>

/// Every family frames its commands alike: a 16-bit code, a 16-bit parameter and, in a long one, a word of payload.
namespace weir::npu {

inline constexpr std::uint32_t longCommandBit = 0x4000;

/// `Code` is a family's enumeration of its commands, for which isRegister() is defined.
template <typename Code>
struct CodeRow {
    Code code;
    std::uint16_t bits; ///< The low half of its first word.
    std::string_view name;
    std::array<const Field*, 7> fields; ///< Null after the last.
    bool isExtended = false;            ///< Only some of the family have it.

    [[nodiscard]] constexpr bool isLong() const { return (bits & longCommandBit) != 0; }

    /// The value of the command at `words`, which must be whole.
    [[nodiscard]] constexpr RegisterValue valueAt(const std::uint32_t* words) const
    {
        const RegisterValue parameter = words[0] >> 16;
        return isLong() ? parameter << 32 | words[1] : parameter;
    }
};

/// Reads words by a family's rows, which are in the order of its codes.
template <const auto& rows>
class RegisterTable {
public:
    using Code = decltype(rows.front().code);
    static constexpr std::size_t size = rows.size();

    [[nodiscard]] static constexpr const CodeRow<Code>& rowOf(Code code)
    {
        return rows[static_cast<std::size_t>(code)];
    }

    /// The command that a first word begins, if it is a known one.
    [[nodiscard]] static std::optional<Code> codeOf(std::uint32_t word)
    {
        static_assert(followsCodes());
        const std::uint8_t code = codesBySlot[slotOf(word)];
        if (code == noCode || (word & 0xFFFF & ~(opcodeMask | longCommandBit)) != 0) {
            return std::nullopt;
        }
        return static_cast<Code>(code);
    }

    /// Calls `visit(code, word)` for each command that is known and whole.
    template <typename Visit>
    static void forEachCommand(std::span<const std::uint32_t> words, const Visit& visit)
    {
        for (std::size_t word = 0; word < words.size(); ++word) {
            if (const std::optional<Code> code = codeOf(words[word])) {
                const std::size_t first = word;
                word += rowOf(*code).isLong() ? 1 : 0;
                if (word < words.size()) {
                    visit(*code, static_cast<int>(first));
                }
            }
        }
    }

    /// How many commands decoding would give at most, without making them.
    [[nodiscard]] static std::int64_t countOperations(std::span<const std::uint32_t> words)
    {
        std::int64_t count = 0;
        forEachCommand(words, [&](Code code, int /*word*/) { count += isRegister(code) ? 0 : 1; });
        return count;
    }

    /// The instructions in a range of a stream's words.
    [[nodiscard]] static std::vector<Instruction> instructionsIn(std::span<const std::uint32_t> words, Range range)
    {
        range = range.intersection({0, static_cast<int>(words.size())});
        std::vector<Instruction> instructions;
        for (int word = range.begin; word < range.end;) {
            const std::optional<Code> code = codeOf(words[word]);
            const int length = code && rowOf(*code).isLong() ? 2 : 1;
            if (!code || word + length > range.end) {
                instructions.push_back({word, {words[word]}, "UNKNOWN"});
            } else {
                instructions.push_back({word,
                                        {words.begin() + word, words.begin() + word + length},
                                        rowOf(*code).name,
                                        fieldsOf(rowOf(*code), rowOf(*code).valueAt(&words[word])),
                                        !isRegister(*code)});
            }
            word += length;
        }
        return instructions;
    }

private:
    static constexpr std::uint32_t opcodeMask = 0x3FF;
    static constexpr std::uint8_t noCode = 0xFF;

    static constexpr std::size_t slotOf(std::uint32_t word)
    {
        return (word & opcodeMask) * 2 + ((word & longCommandBit) != 0 ? 1 : 0);
    }

    static constexpr auto codesBySlot = [] {
        std::array<std::uint8_t, 2 * (opcodeMask + 1)> codes{};
        codes.fill(noCode);
        for (const auto& row : rows) {
            codes[slotOf(row.bits)] = static_cast<std::uint8_t>(row.code);
        }
        return codes;
    }();

    static constexpr bool followsCodes()
    {
        for (std::size_t i = 0; i < size; ++i) {
            if (codesBySlot[slotOf(rows[i].bits)] != i) {
                return false;
            }
        }
        return true;
    }

    static std::vector<FieldText> fieldsOf(const CodeRow<Code>& row, RegisterValue value)
    {
        std::vector<FieldText> fields;
        for (const Field* field : row.fields) {
            if (field != nullptr && !field->name.empty()) {
                const std::int64_t number = field->read(value);
                const std::string_view name = field->choices.empty() ? "" : field->choice(number);
                fields.push_back({field->name, name.empty() ? std::to_string(number) : std::string(name)});
            }
        }
        return fields;
    }
};

} // namespace weir::npu
