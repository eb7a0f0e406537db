#include "npu/u55/disassemble.h"

#include "npu/u55/registers.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::npu::u55 {

using namespace program;

namespace {

bool isOperation(const Command& command)
{
    return std::holds_alternative<Kernel>(command.action) || std::holds_alternative<Dma>(command.action);
}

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

std::string Instruction::rawText() const
{
    std::string text;
    for (const std::uint32_t part : raw) {
        text += fmt::format("{}{:08x}", text.empty() ? "" : " ", part);
    }
    return text;
}

std::string Instruction::fieldsText() const
{
    std::string text;
    for (const FieldText& field : fields) {
        text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", field.name, field.value);
    }
    return text;
}

std::vector<Instruction> disassemble(std::span<const std::uint32_t> words, Range range)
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

std::vector<Instruction> disassemble(const Segment& segment, int command)
{
    const Range own = segment.commands[command].words;
    if (!isOperation(segment.commands[command])) {
        return disassemble(segment.words, own.intersection({own.end - 1, own.end}));
    }
    int first = command;
    while (first > 0 && !isOperation(segment.commands[first - 1])) {
        --first;
    }
    std::vector<Instruction> instructions = disassemble(segment.words, {segment.commands[first].words.begin, own.end});
    std::erase_if(instructions, [&](const Instruction& each) { return each.isOperation && each.word < own.begin; });
    return instructions;
}

int commandAt(const Segment& segment, int word)
{
    const std::vector<Command>& commands = segment.commands;
    auto found = std::partition_point(commands.begin(), commands.end(),
                                      [word](const Command& command) { return command.words.end <= word; });
    if (found != commands.end() && word != found->words.end - 1) {
        found = std::find_if(found, commands.end(), isOperation);
    }
    return found == commands.end() || word < 0 ? -1 : static_cast<int>(found - commands.begin());
}

std::string_view mnemonicOf(KernelKind kind)
{
    if (hasWeights(kind)) {
        return specOf(kind == KernelKind::Convolution ? Code::Conv : Code::Depthwise).name;
    }
    if (isElementwise(kind)) {
        return field::elementwiseMode.choice(static_cast<int>(kind) - static_cast<int>(KernelKind::Mul));
    }
    // The elementwise MAX has the plain name.
    return kind == KernelKind::MaxPool ? "MAX_POOL" : kind == KernelKind::AveragePool ? "AVERAGE_POOL" : "REDUCE_SUM";
}

std::string_view mnemonicOf(const Action& action)
{
    if (const auto* kernel = std::get_if<Kernel>(&action)) {
        return mnemonicOf(kernel->arithmetic.kind);
    }
    if (const auto* wait = std::get_if<Wait>(&action)) {
        return specOf(wait->queue == Wait::Queue::Dmas ? Code::DmaWait : Code::KernelWait).name;
    }
    return std::holds_alternative<Dma>(action) ? "DMA" : "NOP";
}

std::string_view typeNameOf(ElementType type)
{
    static constexpr std::array<std::string_view, 5> names = {"uint8", "int8", "uint16", "int16", "int32"};
    return names[static_cast<std::size_t>(type)];
}

} // namespace weir::npu::u55
