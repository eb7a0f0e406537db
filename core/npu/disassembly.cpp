#include "npu/disassembly.h"

#include "npu/npu.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::npu {

using namespace program;

namespace {

bool isOperation(const Command& command)
{
    return std::holds_alternative<Kernel>(command.action) || std::holds_alternative<Dma>(command.action);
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

std::vector<Instruction> disassemble(const Segment& segment, Accelerator accelerator)
{
    return makeNpu({.accelerator = accelerator})
        ->disassemble(segment.words, {0, static_cast<int>(segment.words.size())});
}

std::vector<Instruction> disassemble(const Segment& segment, Accelerator accelerator, int command)
{
    const std::unique_ptr<const Npu> npu = makeNpu({.accelerator = accelerator});
    const Range own = segment.commands[command].words;
    if (!isOperation(segment.commands[command])) {
        return npu->disassemble(segment.words, own.intersection({segment.commands[command].ownWord(), own.end}));
    }
    int first = command;
    while (first > 0 && !isOperation(segment.commands[first - 1])) {
        --first;
    }
    std::vector<Instruction> instructions =
        npu->disassemble(segment.words, {segment.commands[first].words.begin, own.end});
    std::erase_if(instructions, [&](const Instruction& each) { return each.isOperation && each.word < own.begin; });
    return instructions;
}

std::string_view mnemonicOf(KernelKind kind)
{
    static constexpr std::array names = {"CONV",
                                         "DEPTHWISE",
                                         "MAX_POOL",
                                         "AVERAGE_POOL",
                                         "REDUCE_SUM",
                                         "SUM_POOL",
                                         "POOL_NONE",
                                         "MIN_POOL",
                                         "ARGMAX_X",
                                         "ARGMAX_Y",
                                         "MATMUL",
                                         "RESIZE_BILINEAR",
                                         "RESIZE_REPLICATE",
                                         "RESIZE_NEAREST",
                                         "MUL",
                                         "ADD",
                                         "SUB",
                                         "MIN",
                                         "MAX",
                                         "LRELU",
                                         "ABS",
                                         "CLZ",
                                         "SHR",
                                         "SHL",
                                         "LSR",
                                         "DIV",
                                         "CMP_EQ",
                                         "CMP_NE",
                                         "CMP_GE",
                                         "CMP_GT",
                                         "AND",
                                         "OR",
                                         "XOR",
                                         "NOT",
                                         "AND_NOT"};
    static_assert(names.size() == kernelKindCount);
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view mnemonicOf(const Action& action)
{
    if (const auto* kernel = std::get_if<Kernel>(&action)) {
        return mnemonicOf(kernel->arithmetic.kind);
    }
    if (const auto* wait = std::get_if<Wait>(&action)) {
        return wait->queue == Wait::Queue::Dmas ? "DMA_WAIT" : "KERNEL_WAIT";
    }
    return std::holds_alternative<Dma>(action) ? "DMA" : std::holds_alternative<Branch>(action) ? "BRANCH" : "NOP";
}

std::string_view typeNameOf(ElementType type)
{
    static constexpr std::array<std::string_view, 6> names = {"uint8", "int8", "uint16", "int16", "int32", "int64"};
    return names[static_cast<std::size_t>(type)];
}

} // namespace weir::npu
