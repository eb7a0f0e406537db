#include "base/version.h"
#include "board/board_test.h"
#include "report/deployment.h"
#include "report/edits.h"
#include "report/executorch.h"
#include "report/exports.h"
#include "report/runtime.h"
#include "settings/names.h"
#include "settings/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::report {
namespace {

bool isLetterOrDigit(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

/// Text from a model goes only into literals, never into comments. '?' could start a trigraph.
std::string stringLiteral(std::string_view text)
{
    constexpr std::size_t longest = 500; // All that C89 promises to take.
    std::string literal = "\"";
    for (const char c : text.substr(0, longest)) {
        const bool isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
        literal += isPlain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
    return literal + '"';
}

std::string listLiteral(const std::set<std::string>& names)
{
    return stringLiteral(fmt::to_string(fmt::join(names, ", ")));
}

class HeaderWriter {
public:
    HeaderWriter(const Compilation& compilation, std::string prefix)
        : m_compilation(compilation), m_prefix(std::move(prefix))
    {
    }

    void comment(std::string_view text) { m_text += fmt::format("\n/* {} */\n", text); }

    template <typename Value>
    void define(std::string_view name, const Value& value)
    {
        m_text += fmt::format("#define {}_{} {}\n", m_prefix, name, value);
    }

    void writeTarget()
    {
        const Target& target = m_compilation.settings.target;
        const AcceleratorSpec& spec = specOf(target.accelerator);
        comment("The driver refuses the model on any other accelerator. Nothing checks the memory mode.");
        define("ACCELERATOR", stringLiteral(spec.name));
        define("NPU_MACS", spec.cores * spec.macsPerCore);
        if (!recordedTargetPhrase(m_compilation).empty() && !isShownAsRecorded(m_compilation)) {
            comment("The file records other names than these two, which were chosen for this export.");
        } else if (m_compilation.isInspection && !isShownAsRecorded(m_compilation)) {
            comment("The file was compiled before, and does not record these two. They are what was chosen for\n"
                    "   this export, and the names of the memories below follow from them.");
        }
        define("SYSTEM_CONFIG", stringLiteral(target.systemName));
        define("MEMORY_MODE", stringLiteral(target.memoryModeName));
    }

    void writeMemories()
    {
        const Target& target = m_compilation.settings.target;
        const analyse::Totals& totals = m_compilation.analysis.totals;
        const auto memoryOn = [&](int port) { return stringLiteral(weir::nameOf(memoryBehind(target, port))); };
        comment("The model, the tensor arena and the cache must each start at a multiple of this.");
        define("ALIGNMENT", firmwareAlignment(m_compilation));
        comment("The model array holds the commands and the constants (region 0). Link it into this memory.");
        define("MODEL_BYTES", m_compilation.file->size());
        define("MODEL_MEMORY", memoryOn(target.constantsPort));
        define("CONSTANT_BYTES", totals.constantBytes);
        comment("The tensor arena (region 1): the plan, and what TFLite Micro needs beyond it.");
        define("PLANNED_ARENA_BYTES", plannedArenaBytes(m_compilation));
        m_text += fmt::format("#ifndef {}_RUNTIME_BYTES\n", m_prefix);
        define("RUNTIME_BYTES", runtimeBytesOf(m_compilation));
        m_text += "#endif\n";
        define("ARENA_BYTES", fmt::format("({0}_PLANNED_ARENA_BYTES + {0}_RUNTIME_BYTES)", m_prefix));
        define("ARENA_MEMORY", memoryOn(target.arenaPort));
        comment(totals.cacheBytes > 0
                    ? "The cache (region 2). Give it to ethosu_init() as the fast memory, or the results are wrong."
                    : "The cache (region 2) is not used.");
        define("CACHE_BYTES", totals.cacheBytes);
        define("CACHE_MEMORY", memoryOn(target.cachePort));
    }

    void writeMethodMemories()
    {
        const Target& target = m_compilation.settings.target;
        const pte::Method& method = m_compilation.model->ptePart->method();
        const auto memoryOn = [&](int port) { return stringLiteral(weir::nameOf(memoryBehind(target, port))); };
        comment("The model array is the whole .pte. Link it into this memory.");
        define("ALIGNMENT", firmwareAlignment(m_compilation));
        define("MODEL_BYTES", m_compilation.file->size());
        define("MODEL_MEMORY", memoryOn(target.constantsPort));
        comment("All that follows is for this method alone.");
        define("METHOD", stringLiteral(method.name));
        comment("The temporary pool must hold the largest delegate's scratch, aligned to 16 bytes.");
        define("SCRATCH_BYTES", method.scratchBytes());
        define("SCRATCH_MEMORY", memoryOn(target.arenaPort));
        comment("Unless this is 0, define ethosu_fast_scratch with at least this size, or the results are wrong.");
        define("FAST_SCRATCH_BYTES", m_compilation.program.cacheBytes);
        comment("The sum of the planned buffers. The method's own structures come on top.");
        define("PLANNED_BYTES", method.plannedBytes());
        define("PLANNED_BUFFER_COUNT", method.plannedBuffers.size());
        writeTensors("INPUT", m_compilation.model->inputs);
        writeTensors("OUTPUT", m_compilation.model->outputs);
    }

    void writeForTfliteMicro()
    {
        writeMemories();
        writeRuntime();
        for (const std::string& note : editNotes(m_compilation)) {
            comment(note);
        }
        comment(
            "real = SCALE * (stored - ZERO_POINT). An inference may overwrite the inputs, so fill them all each time.");
        writeTensors("INPUT", m_compilation.model->inputs);
        comment("Outputs may lie over inputs, so read them before filling those again.");
        writeTensors("OUTPUT", m_compilation.model->outputs);
        writeResolver();
    }

    void writeTensors(std::string_view role, const std::vector<TensorId>& ids)
    {
        const std::vector<InterfaceTensor> tensors = interfaceOf(*m_compilation.model, ids);
        define(fmt::format("{}_COUNT", role), tensors.size());
        for (std::size_t i = 0; i < tensors.size(); ++i) {
            const InterfaceTensor& tensor = tensors[i];
            const auto field = [&](std::string_view name) { return fmt::format("{}{}_{}", role, i, name); };
            define(field("NAME"), stringLiteral(tensor.name));
            define(field("TYPE"), stringLiteral(nameOf(tensor.type)));
            define(field("RANK"), tensor.shape.size());
            define(field("SHAPE"), tensor.shape.empty() ? "{1}" : fmt::format("{{{}}}", fmt::join(tensor.shape, ", ")));
            define(field("BYTES"), tensor.bytes);
            if (tensor.scale) {
                define(field("SCALE"), fmt::format("({:.8e}f)", *tensor.scale));
                define(field("ZERO_POINT"), fmt::format("({})", tensor.zeroPoint));
            }
        }
    }

    void writeRuntime()
    {
        const cpu::RuntimeNeeds& needs = m_compilation.runtime;
        comment(
            fmt::format("The least arena in which TFLite Micro loads the model on a 32-bit CPU, with its reference\n"
                        "   kernels or CMSIS-NN's. Unless it is overridden, ARENA_BYTES has a margin of {} bytes.",
                        cpu::arenaMargin));
        define("LEAST_ARENA_BYTES", needs.arena.leastBytes());
        if (!needs.arena.unknownOperators.empty()) {
            comment(
                fmt::format("That leaves out what these operators need, which is unknown. The default RUNTIME_BYTES\n"
                            "   has an allowance of {} bytes for them, which is a guess: measure it on the board.",
                            needs.arena.allowanceBytes));
            define("UNKNOWN_OPERATORS", listLiteral(needs.arena.unknownOperators));
        }
        comment("Unless this is 0, the interpreter needs a tflite::MicroResourceVariables for so many.");
        define("RESOURCE_VARIABLE_COUNT", needs.resourceVariables);
    }

    void writeResolver()
    {
        const Resolver resolver = resolverOf(m_compilation.runtime);
        comment(fmt::format(
            "tflite::MicroMutableOpResolver<{0}_OPERATOR_COUNT> resolver;\n   {0}_ADD_OPERATORS(resolver);", m_prefix));
        define("OPERATOR_COUNT", resolver.size);
        std::string calls;
        for (const std::string& method : resolver.methods) {
            calls += fmt::format("        (resolver).{}(); \\\n", method);
        }
        define("ADD_OPERATORS(resolver)", fmt::format("\\\n    do {{ \\\n{}    }} while (0)", calls));
        if (!resolver.missing.empty()) {
            comment("Warning: TFLite Micro has no kernels for these, or none for the types in brackets. They are\n"
                    "   counted above, and the model will not run until you supply them.");
            define("MISSING_OPERATORS", listLiteral(resolver.missing));
        }
    }

    [[nodiscard]] const std::string& text() const { return m_text; }

private:
    const Compilation& m_compilation;
    std::string m_prefix;
    std::string m_text;
};

constexpr std::string_view headerLayout = R"(/* Written by Weir {3}. */
#ifndef {1}_MODEL_H
#define {1}_MODEL_H

#include <stdint.h>
{2}
/* {0}_model.c compiles only with the header that was written with it. One that is too old to check this number
   stops at the word below. */
#define {1}_MODEL_FINGERPRINT {4}
#ifndef {1}_MODEL_ATTRIBUTE
#define {1}_MODEL_ATTRIBUTE {1}_MODEL_C_IS_FROM_ANOTHER_EXPORT
#endif

#ifdef __cplusplus
extern "C" {{
#endif

extern const uint8_t {0}_model[{1}_MODEL_BYTES];

#ifdef __cplusplus
}}
#endif

#endif
)";

constexpr std::string_view sourceLayout = R"(/* Written by Weir {3}. */
#include "{0}_model.h"

#if !defined({1}_MODEL_FINGERPRINT) || {1}_MODEL_FINGERPRINT != {4}
#error "{0}_model.h and {0}_model.c are from different exports. Export both again."
#endif
#define {1}_MODEL_C_IS_FROM_ANOTHER_EXPORT

/* To place the array, define {1}_MODEL_ATTRIBUTE, for instance as __attribute__((section("nn_model"))). */
#if defined(__GNUC__)
__attribute__((aligned({1}_ALIGNMENT)))
#elif defined(__cplusplus)
alignas({1}_ALIGNMENT)
#else
_Alignas({1}_ALIGNMENT)
#endif
const uint8_t {0}_model[{1}_MODEL_BYTES] {1}_MODEL_ATTRIBUTE = {{{2}
}};
)";

} // namespace

std::string arrayElements(const Blob& bytes)
{
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    text.reserve(bytes.size() * 6);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        text += i % 20 == 0 ? "\n    0x" : "0x";
        text += {digits[bytes[i] >> 4], digits[bytes[i] & 15], ','};
    }
    return text;
}

std::string cPrefixOf(std::string_view name)
{
    std::string identifier;
    for (const char c : lowerCased(name)) {
        if (isLetterOrDigit(c) || (!identifier.empty() && identifier.back() != '_')) {
            identifier += isLetterOrDigit(c) ? c : '_';
        }
    }
    identifier.erase(identifier.find_last_not_of('_') + 1);
    return identifier.empty() ? "network" : identifier.front() <= '9' ? "network_" + identifier : identifier;
}

CSources cSources(const Compilation& compilation, std::string_view modelName)
{
    const std::string name = cPrefixOf(modelName);
    std::string prefix = name;
    std::transform(prefix.begin(), prefix.end(), prefix.begin(),
                   [](char c) { return c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c; });

    HeaderWriter writer(compilation, prefix);
    writer.writeTarget();
    compilation.isPte() ? writer.writeMethodMemories() : writer.writeForTfliteMicro();
    // As a number, which the preprocessor can compare.
    const std::string fingerprint = fmt::format("0x{}ull", board::shortHashOf(compilation.file));
    return {name + "_model.h", fmt::format(headerLayout, name, prefix, writer.text(), version(), fingerprint),
            name + "_model.c",
            fmt::format(sourceLayout, name, prefix, arrayElements(*compilation.file), version(), fingerprint)};
}

} // namespace weir::report
