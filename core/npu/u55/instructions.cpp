#include "npu/u55/instructions.h"

#include "npu/u55/registers.h"

namespace weir::npu::u55 {
namespace {

std::vector<FieldText> fieldsOf(const CodeSpec& spec, RegisterValue value)
{
    std::vector<FieldText> fields;
    for (const Field* field : spec.fields) {
        if (field != nullptr && !field->name.empty()) {
            const std::int64_t number = field->read(value);
            const std::string_view name = field->choices.empty() ? "" : field->choice(number);
            fields.push_back({field->name, name.empty() ? std::to_string(number) : std::string(name)});
        }
    }
    return fields;
}

} // namespace

std::vector<Instruction> instructionsIn(std::span<const std::uint32_t> words, Range range)
{
    range = range.intersection({0, static_cast<int>(words.size())});
    std::vector<Instruction> instructions;
    for (int word = range.begin; word < range.end;) {
        const std::optional<Code> code = codeOf(words[word]);
        const int length = code && specOf(*code).isLong() ? 2 : 1;
        if (!code || word + length > range.end) {
            instructions.push_back({word, {words[word]}, "UNKNOWN"});
        } else {
            instructions.push_back({word,
                                    {words.begin() + word, words.begin() + word + length},
                                    specOf(*code).name,
                                    fieldsOf(specOf(*code), valueAt(&words[word], *code)),
                                    !isRegister(*code)});
        }
        word += length;
    }
    return instructions;
}

} // namespace weir::npu::u55
