#pragma once

#include "program/program.h"

namespace weir::npu {

struct FieldText {
    std::string_view name; ///< "layout"
    std::string value;     ///< "NHCWB16". Sizes are true sizes, not the register's "minus one".
};

/// One register write, or an operation's own word.
struct Instruction {
    int word = 0;                   ///< From the start of the stream.
    std::vector<std::uint32_t> raw; ///< One word, or two.
    std::string_view name;          ///< "IFM_PRECISION", "CONV", or "UNKNOWN".
    std::vector<FieldText> fields;
    bool isOperation = false;

    /// "00004000 000001b0"
    [[nodiscard]] std::string rawText() const;
    /// "signed: yes, bits: 8, layout: NHWC"
    [[nodiscard]] std::string fieldsText() const;
};

/// All the instructions of a stream.
[[nodiscard]] std::vector<Instruction> disassemble(const program::Segment& segment, Accelerator accelerator);

/// The register writes that prepare `segment.commands[command]`, and then its own word. Writes that stand ahead of a
/// wait are listed with the operation that they prepare, so a wait has one instruction. A NOP has none.
[[nodiscard]] std::vector<Instruction> disassemble(const program::Segment& segment, Accelerator accelerator,
                                                   int command);

/// "CONV", "AVERAGE_POOL", "ADD" and so on.
[[nodiscard]] std::string_view mnemonicOf(program::KernelKind kind);

/// A kernel's mnemonic, or "DMA", "DMA_WAIT", "KERNEL_WAIT", "BRANCH" or "NOP".
[[nodiscard]] std::string_view mnemonicOf(const program::Action& action);

/// "int8" and so on.
[[nodiscard]] std::string_view typeNameOf(program::ElementType type);

} // namespace weir::npu
