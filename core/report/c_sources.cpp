#include "base/version.h"
#include "report/exports.h"
#include "report/resolver.h"
#include "settings/names.h"
#include "settings/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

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
        define("SYSTEM_CONFIG", stringLiteral(target.systemName));
        define("MEMORY_MODE", stringLiteral(target.memoryModeName));
    }

    void writeMemories(Bytes runtimeBytes)
    {
        const Target& target = m_compilation.settings.target;
        const analyse::Totals& totals = m_compilation.analysis.totals;
        const auto memoryOn = [&](int port) {
            return stringLiteral(
                nameOf(target.mode() == MemoryMode::SramOnly ? MemoryKind::Sram : target.ports[port].kind));
        };
        comment("The model, the tensor arena and the cache must each start at a multiple of this.");
        define("ALIGNMENT", m_compilation.settings.deployment.tensorAlignment);
        comment("The model array holds the commands and the constants (region 0). Link it into this memory.");
        define("MODEL_BYTES", m_compilation.file->size());
        define("MODEL_MEMORY", memoryOn(target.constantsPort));
        define("CONSTANT_BYTES", totals.constantBytes);
        comment("The tensor arena (region 1). The planned bytes are exact. The runtime's are an allowance for its own\n"
                "   structures and its CPU kernels: measure them with MicroInterpreter::arena_used_bytes().");
        define("PLANNED_ARENA_BYTES", plannedArenaBytes(m_compilation));
        m_text += fmt::format("#ifndef {}_RUNTIME_BYTES\n", m_prefix);
        define("RUNTIME_BYTES", runtimeBytes);
        m_text += "#endif\n";
        define("ARENA_BYTES", fmt::format("({0}_PLANNED_ARENA_BYTES + {0}_RUNTIME_BYTES)", m_prefix));
        define("ARENA_MEMORY", memoryOn(target.arenaPort));
        comment(totals.cacheBytes > 0
                    ? "The cache (region 2). Give it to ethosu_init() as the fast memory, or the results are wrong."
                    : "The cache (region 2) is not used.");
        define("CACHE_BYTES", totals.cacheBytes);
        define("CACHE_MEMORY", memoryOn(target.cachePort));
    }

    void writeTensors(std::string_view role, const std::vector<TensorId>& tensors)
    {
        define(fmt::format("{}_COUNT", role), tensors.size());
        for (std::size_t i = 0; i < tensors.size(); ++i) {
            const Tensor& tensor = m_compilation.model->tensors[tensors[i]];
            const auto field = [&](std::string_view name) { return fmt::format("{}{}_{}", role, i, name); };
            define(field("NAME"), stringLiteral(tensor.name));
            define(field("TYPE"), stringLiteral(nameOf(tensor.type)));
            define(field("RANK"), tensor.shape.size());
            define(field("SHAPE"), tensor.shape.empty() ? "{1}" : fmt::format("{{{}}}", fmt::join(tensor.shape, ", ")));
            define(field("BYTES"), tensor.bytes());
            if (!tensor.quantisation.empty() && std::isfinite(tensor.scale())) {
                define(field("SCALE"), fmt::format("({:.8e}f)", tensor.scale()));
                define(field("ZERO_POINT"), fmt::format("({})", tensor.zeroPoint()));
            }
        }
    }

    void writeResolver()
    {
        const ResolverNeeds needs = resolverNeeds(m_compilation);
        comment(fmt::format(
            "tflite::MicroMutableOpResolver<{0}_OPERATOR_COUNT> resolver;\n   {0}_ADD_OPERATORS(resolver);", m_prefix));
        define("OPERATOR_COUNT", needs.methods.size() + needs.missing.size());
        std::string calls;
        for (const std::string& method : needs.methods) {
            calls += fmt::format("        (resolver).{}(); \\\n", method);
        }
        define("ADD_OPERATORS(resolver)", fmt::format("\\\n    do {{ \\\n{}    }} while (0)", calls));
        if (!needs.missing.empty()) {
            comment("TFLite Micro has no kernels for these. They are counted above; you must supply and add them.");
            define("MISSING_OPERATORS", stringLiteral(fmt::to_string(fmt::join(needs.missing, ", "))));
        }
    }

    [[nodiscard]] const std::string& text() const { return m_text; }

private:
    const Compilation& m_compilation;
    std::string m_prefix;
    std::string m_text;
};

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

constexpr std::string_view headerLayout = R"(/* Written by Weir {3}. */
#ifndef {1}_MODEL_H
#define {1}_MODEL_H

#include <stdint.h>
{2}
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

/* Define this to place the array, for instance as __attribute__((section("nn_model"))). */
#ifndef {1}_MODEL_ATTRIBUTE
#define {1}_MODEL_ATTRIBUTE
#endif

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

Bytes plannedArenaBytes(const Compilation& compilation)
{
    return std::max(compilation.program.arenaBytes, compilation.program.cacheBytes);
}

Bytes defaultRuntimeBytes(const Compilation& compilation)
{
    Bytes bytes = 4096 + 128 * std::ssize(compilation.program.offsets);
    for (const int step : compilation.analysis.lanes.cpu) {
        // Kernels keep a multiplier and a shift for each output channel.
        const Shape& shape = compilation.analysis.layers[compilation.analysis.steps[step].layer].shape;
        bytes += 512 + 8 * Bytes{shape.empty() ? 1 : shape.back()};
    }
    return roundUp(bytes, 1024);
}

CSources cSources(const Compilation& compilation, const SourceOptions& options)
{
    const std::string name = cPrefixOf(options.name);
    std::string prefix = name;
    std::transform(prefix.begin(), prefix.end(), prefix.begin(),
                   [](char c) { return c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c; });

    HeaderWriter writer(compilation, prefix);
    writer.writeTarget();
    writer.writeMemories(options.runtimeBytes.value_or(defaultRuntimeBytes(compilation)));
    writer.comment(
        "real = SCALE * (stored - ZERO_POINT). An inference may overwrite the inputs, so fill them all each time.");
    writer.writeTensors("INPUT", compilation.model->inputs);
    writer.comment("Outputs may lie over inputs, so read them before filling those again.");
    writer.writeTensors("OUTPUT", compilation.model->outputs);
    writer.writeResolver();
    return {name + "_model.h", fmt::format(headerLayout, name, prefix, writer.text(), version()), name + "_model.c",
            fmt::format(sourceLayout, name, prefix, arrayElements(*compilation.file), version())};
}

} // namespace weir::report
