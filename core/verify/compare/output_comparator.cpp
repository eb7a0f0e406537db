#include "verify/compare/output_comparator.h"

#include "formats/formats.h"
#include "model/validate.h"
#include "verify/compare/tensor_set.h"

#include <cmath>
#include <limits>

namespace weir::verify {
namespace {

Result<> checkSameTensors(std::string_view role, const Model& source, const std::vector<TensorId>& sourceIds,
                          const Model& compiled, const std::vector<TensorId>& compiledIds)
{
    if (sourceIds.size() != compiledIds.size()) {
        return fail("The compiled file was not made from this source model: its {}s number {}, and the source's {}.",
                    role, compiledIds.size(), sourceIds.size());
    }
    for (std::size_t i = 0; i < sourceIds.size(); ++i) {
        const Tensor& theirs = source.tensors[sourceIds[i]];
        const Tensor& ours = compiled.tensors[compiledIds[i]];
        if (theirs.type != ours.type || theirs.elements() != ours.elements()) {
            return fail("The compiled file was not made from this source model: its {} {} is {} {}, and the "
                        "source's is {} {}.",
                        role, i, formatShape(ours.shape), nameOf(ours.type), formatShape(theirs.shape),
                        nameOf(theirs.type));
        }
        // A TOSA tensor has no scale, so a compiler may state any.
        if (source.dialect != Dialect::Tosa &&
            (theirs.scale() != ours.scale() || theirs.zeroPoint() != ours.zeroPoint())) {
            return fail("The compiled file was not made from this source model: its {} {} has the scale {} and the "
                        "zero point {}, and the source's has {} and {}.",
                        role, i, ours.scale(), ours.zeroPoint(), theirs.scale(), theirs.zeroPoint());
        }
    }
    return {};
}

/// The tensors that depend on a 16-bit table whose knots are worked out in floating point.
TensorSet resultsOfInexactTables(const Model& source)
{
    TensorSet results(source);
    for (const Operator& op : source.operators) {
        const bool isTable = op.code == OpCode::Exp || op.code == OpCode::Log || op.code == OpCode::Rsqrt;
        if (isTable && !op.outputs.empty() && source.tensors[op.outputs.front()].type == DataType::Int16) {
            results.add(op.outputs);
        }
    }
    results.addDescendants();
    return results;
}

} // namespace

Result<> checkSameInterface(const Model& source, const Model& compiled)
{
    if (formats::isCompiled(source)) {
        return fail("The source model has itself been compiled. Give the model that was compiled.");
    }
    if (source.subgraphCount() != compiled.subgraphCount()) {
        return fail("The compiled file was not made from this source model: its subgraphs number {}, and the "
                    "source's {}.",
                    compiled.subgraphCount(), source.subgraphCount());
    }
    Result<> same;
    for (int index = 0; index < source.subgraphCount() && same; ++index) {
        const Subgraph theirs = source.subgraph(index);
        const Subgraph ours = compiled.subgraph(index);
        const std::string owner = index == 0 ? "" : fmt::format("subgraph {}'s ", index);
        same = checkSameTensors(owner + "input", source, theirs.inputs, compiled, ours.inputs).and_then([&] {
            return checkSameTensors(owner + "output", source, theirs.outputs, compiled, ours.outputs);
        });
    }
    return same.map_error([](const Error& error) {
        return Error{error.message + " If it was compiled with edits, such as --integer-io, give the same ones."};
    });
}

OutputComparator::OutputComparator(const Model& source) : m_source(source)
{
    const TensorSet inexact = resultsOfInexactTables(source);
    for (const TensorId id : source.tensors.ids()) {
        m_isTolerant.push_back(inexact.has(id) && isInteger(source.tensors[id].type));
    }
    for (const TensorId id : source.outputs) {
        addOutput(id);
    }
}

std::size_t OutputComparator::addOutput(TensorId id)
{
    m_ids.push_back(id);
    OutputComparison& output = m_outputs.emplace_back(OutputComparison{.tensor = m_source.tensors[id]});
    if (m_isTolerant[indexOf(id)]) {
        output.tolerance = 1;
        output.toleranceReason = "It depends on an int16 EXP, LOG or RSQRT, whose table differs by 1 in places between "
                                 "builds of TensorFlow Lite.";
    }
    return m_outputs.size() - 1;
}

std::size_t OutputComparator::positionOf(TensorId id)
{
    const auto known = m_innerPositions.find(id);
    return known != m_innerPositions.end() ? known->second : m_innerPositions[id] = addOutput(id);
}

/// Returns whether it is within the tolerance.
bool OutputComparator::compare(std::size_t position, const Blob& expected, const Blob& actual)
{
    OutputComparison& output = m_outputs[position];
    double largest = 0;
    if (expected != actual) {
        const std::vector<double> wanted = numbersOf(output.tensor, expected);
        const std::vector<double> got = numbersOf(output.tensor, actual);
        for (std::size_t i = 0; i < std::min(wanted.size(), got.size()); ++i) {
            if (wanted[i] != got[i] && !(std::isnan(wanted[i]) && std::isnan(got[i]))) {
                const double difference = std::abs(wanted[i] - got[i]);
                largest = std::max(largest, std::isfinite(difference) ? difference : std::numeric_limits<float>::max());
                ++output.differing;
            }
        }
        // A type without numbers to subtract, or integers too large for a double to tell apart.
        if (largest == 0 && output.tensor.type != DataType::Float32) {
            largest = output.tolerance + 1;
            ++output.differing;
        }
    }
    const bool wasWrong = output.largestDifference > output.tolerance;
    if (!output.isCompared || (largest > output.tolerance && !wasWrong)) {
        output.expected = expected;
        output.actual = actual;
    }
    output.isCompared = true;
    output.elements += output.tensor.elements();
    output.largestDifference = std::max(output.largestDifference, largest);
    return largest <= output.tolerance;
}

std::vector<TensorId> OutputComparator::add(int subgraph, const std::vector<Blob>& expected,
                                            const StandIns& sourceCalls, const std::vector<Blob>& actual,
                                            StandIns& compiledCalls)
{
    std::vector<TensorId> wrong;
    TensorSet madeUp(m_source);
    TensorSet unknown(m_source);
    const auto counterparts = compiledCalls.takeCounterpartsOf(sourceCalls.calls());
    for (std::size_t index = 0; index < counterparts.size(); ++index) {
        const StandIns::Invocation& call = sourceCalls.calls()[index];
        const Operator& op = m_source.operators[call.op];
        const std::optional<StandIns::Invocation>& counterpart = counterparts[index];
        (counterpart ? m_paired : m_unpaired).try_emplace(call.op, call.reason);
        if (!counterpart) {
            unknown.addResultsOf(op);
            unknown.addDescendants();
            continue;
        }
        for (std::size_t i = 0; i < op.inputs.size(); ++i) {
            const TensorId id = op.inputs[i];
            if (call.inputs[i].empty() || counterpart->inputs[i].empty() || unknown.has(id) || madeUp.has(id)) {
                continue;
            }
            if (!compare(positionOf(id), call.inputs[i], counterpart->inputs[i])) {
                wrong.push_back(id);
            }
        }
        madeUp.addResultsOf(op);
    }
    const std::vector<TensorId> outputs = m_source.subgraph(subgraph).outputs;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const TensorId id = outputs[i];
        const std::size_t position = subgraph == 0 ? i : positionOf(id);
        if (unknown.has(id) || (madeUp.has(id) && expected[i] == actual[i])) {
            m_outputs[position].actual = m_outputs[position].actual.empty() ? actual[i] : m_outputs[position].actual;
        } else if (!compare(position, expected[i], actual[i])) {
            wrong.push_back(id);
        }
    }
    return wrong;
}

std::vector<OutputComparison> OutputComparator::outputs() const
{
    TensorSet fromMadeUp(m_source);
    for (const auto* operators : {&m_paired, &m_unpaired}) {
        for (const auto& [op, reason] : *operators) {
            fromMadeUp.addResultsOf(m_source.operators[op]);
        }
    }
    fromMadeUp.addDescendants();
    // That two models agree on made-up values does not show what the source would give. That they differ is a fault.
    std::vector<OutputComparison> outputs = m_outputs;
    for (std::size_t position = 0; position < outputs.size(); ++position) {
        OutputComparison& output = outputs[position];
        if (fromMadeUp.has(m_ids[position]) && output.largestDifference <= output.tolerance) {
            output = {.tensor = output.tensor, .actual = output.actual};
        }
    }
    return outputs;
}

std::vector<std::string> OutputComparator::leftOut() const
{
    std::vector<std::string> sentences;
    sentences.reserve(m_paired.size() + m_unpaired.size());
    for (const auto& [op, reason] : m_paired) {
        sentences.push_back(fmt::format("Weir cannot run {}: {}. Its inputs were compared, and both models went on "
                                        "from the same made-up outputs, so what depends on it is not the source's.",
                                        describe(m_source, op), reason));
    }
    for (const auto& [op, reason] : m_unpaired) {
        sentences.push_back(fmt::format("Weir cannot run {}: {}. Nothing that depends on it was compared.",
                                        describe(m_source, op), reason));
    }
    return sentences;
}

} // namespace weir::verify
