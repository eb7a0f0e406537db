#include "verify/verification.h"

#include "base/parallel.h"
#include "base/text.h"
#include "model/calls.h"
#include "model/validate.h"
#include "verify/compare/edited_ends.h"
#include "verify/compare/first_difference.h"
#include "verify/compare/output_comparator.h"
#include "verify/data/random_values.h"
#include "verify/read_file.h"

#include <algorithm>
#include <utility>

// The checker goes first. Then the compiled model and its source are run on the same inputs, one on each thread, and
// their outputs compared. Watching every operand is slow, so only after a difference are the inferences played again,
// with an observer on the first wrong one.

namespace weir::verify {
namespace {

/// Says which tensors were compared and which were not, for a verdict that is neither right nor wrong.
std::string coverageOf(const Verification& verification)
{
    const auto listOf = [&](bool isCompared) {
        constexpr int mostNames = 3;
        std::string names;
        int count = 0;
        for (const OutputComparison& output : verification.outputs) {
            if (output.isCompared == isCompared && ++count <= mostNames) {
                names += (names.empty() ? "" : ", ") + inQuotes(output.tensor.name);
            }
        }
        return count > mostNames ? fmt::format("{} and {} more", names, count - mostNames) : names;
    };
    const std::string compared = listOf(true);
    if (compared.empty()) {
        return "none of its outputs was compared.";
    }
    const std::string others = listOf(false);
    return fmt::format("not all of it was compared. In agreement with the source model: {}.{}", compared,
                       others.empty() ? "" : fmt::format(" Not compared: {}.", others));
}

std::string summaryOf(const Verification& verification)
{
    std::int64_t elements = 0;
    std::int64_t differing = 0;
    double largest = 0;
    for (const OutputComparison& output : verification.outputs) {
        elements += output.elements;
        differing += output.differing;
        largest = std::max(largest, output.largestDifference);
    }
    const std::string runs = counted(verification.runs, "run");
    const std::string difference =
        fmt::format("{} of {} in {} differ{} from the source model's, by up to {:.10g}", formatCount(differing),
                    counted(elements, "output value"), runs, differing == 1 ? "s" : "", largest);
    const std::vector<Violation>& violations = verification.findings.violations;
    switch (verification.verdict) {
    case Verdict::Exact:
        return fmt::format("Bit-exact and legal: {} in {} equal the source model's.", counted(elements, "output value"),
                           runs);
    case Verdict::WithinTolerance: return fmt::format("Legal, and within the tolerance: {}.", difference);
    case Verdict::NotCompared: return "Legal, and it runs without a fault, but " + coverageOf(verification);
    case Verdict::Mismatch: return fmt::format("Wrong: {}.", difference);
    case Verdict::Illegal: break;
    }
    return fmt::format("Not legal: {}, the first of the rule {}.", counted(std::ssize(violations), "violation"),
                       violations.front().rule);
}

/// Runs the compiled model and, if there is one, its source side by side.
class SideBySideRun {
public:
    SideBySideRun(const Model& compiled, const VerificationRequest& request, const Task& task)
        : m_compiled(compiled), m_request(request), m_task(task), m_ends(request.source ? *request.source : compiled),
          m_source(m_ends.reference()), m_compiledCalls(compiled), m_sourceCalls(m_source),
          m_runs(request.inputSets.empty() ? std::max(1, request.randomRuns)
                                           : static_cast<int>(request.inputSets.size()))
    {
    }

    Result<Verification> run()
    {
        Result<> done = prepare();
        while (done && m_result.runs < m_runs && (m_result.runs == 0 || m_device->hasFinished())) {
            done = runOnce({0, m_result.runs++});
        }
        // Further signatures, and what the inputs so far have not led to, such as the other branch of an IF.
        for (int subgraph = 1; subgraph < m_compiled.subgraphCount() && done; ++subgraph) {
            const int runs = m_device->hasRun(subgraph) ? 0 : std::max(1, m_request.randomRuns);
            for (int run = 0; run < runs && done && m_device->hasFinished(); ++run) {
                done = runOnce({subgraph, run});
            }
        }
        if (done && !m_wrong.empty()) {
            done = locate();
        }
        if (!done) {
            return fail(done.error());
        }
        conclude();
        m_task.report("Simulating", 1);
        return std::move(m_result);
    }

private:
    struct InferenceId {
        int subgraph = 0;
        int run = 0;
    };

    /// They differ where an edit has left a step to the application.
    struct InferenceInputs {
        InputSet ofSource;
        InputSet ofDevice;
    };

    Result<> prepare()
    {
        if (m_request.source) {
            auto reference = checkSameInterface(*m_request.source, m_compiled).and_then([&] {
                return SimulatedRuntime::loadSource(m_source);
            });
            if (!reference) {
                return fail(reference.error());
            }
            m_reference = std::move(*reference);
            m_comparator.emplace(m_source);
        }
        m_task.report("Checking the command streams");
        Result<Findings> findings = checkStreams(m_compiled, m_task);
        if (!findings) {
            return fail(findings.error());
        }
        m_result.findings = std::move(*findings);
        return readCompiledFile(m_compiled, m_task)
            .and_then([&](CompiledFile file) {
                m_saturatesInt32 = file.judge != nullptr && file.judge->saturatesInt32();
                return SimulatedRuntime::load(m_compiled, std::move(file));
            })
            .map([&](std::unique_ptr<SimulatedRuntime> device) { m_device = std::move(device); });
    }

    [[nodiscard]] Result<InferenceInputs> inputsOf(InferenceId inference) const
    {
        const std::uint64_t seed = m_request.seed + inference.run;
        if (inference.subgraph > 0) {
            const InputSet inputs = randomInputsOf(inference.subgraph, seed);
            return InferenceInputs{inputs, inputs};
        }
        const Result<InputSet> ofSource = m_request.inputSets.empty()
                                              ? randomInputs(m_source, seed)
                                              : m_ends.inputsForReference(m_request.inputSets[inference.run]);
        return ofSource.and_then([&](const InputSet& inputs) { return m_ends.inputsForEdited(inputs); })
            .map([&](InputSet ofDevice) { return InferenceInputs{*ofSource, std::move(ofDevice)}; });
    }

    [[nodiscard]] InputSet randomInputsOf(int subgraph, std::uint64_t seed) const
    {
        // A callee's plain integers are counters and indices, which only 0 is sure to suit.
        const bool isCallee = std::ranges::count(entryPointsOf(m_source), subgraph) == 0;
        InputSet inputs;
        for (const TensorId id : m_source.subgraph(subgraph).inputs) {
            const std::uint64_t own = seed * 1'000'003 + indexOf(id);
            inputs.push_back(isCallee ? randomValues(m_source.tensors[id], own) : randomValues(m_source, id, own));
        }
        return inputs;
    }

    /// Reports only whole percentages, since a listener may repaint for each.
    InferenceHooks withProgress(InferenceHooks hooks, std::string_view phase, double from, double span)
    {
        hooks.progress = [this, phase, from, span](double fraction) {
            const auto percent = static_cast<int>(100 * (from + span * fraction));
            if (std::exchange(m_percent, percent) != percent) {
                m_task.report(phase, percent / 100.0);
            }
        };
        return hooks;
    }

    Result<> runOnce(InferenceId inference)
    {
        const int run = inference.run;
        const Result<InferenceInputs> inputs = inputsOf(inference);
        if (!inputs) {
            return fail(inputs.error());
        }
        Result<RunResult> actual;
        Result<RunResult> expected;
        parallelFor(m_reference ? 2 : 1, [&](int side) {
            if (side == 0) {
                const InferenceHooks hooks = m_compiledCalls.hooksFor(run);
                actual = m_device->invoke(inputs->ofDevice,
                                          inference.subgraph == 0
                                              ? withProgress(hooks, "Simulating", 1.0 * run / m_runs, 1.0 / m_runs)
                                              : hooks,
                                          m_task, inference.subgraph);
            } else {
                expected =
                    m_reference->invoke(inputs->ofSource, m_sourceCalls.hooksFor(run), m_task, inference.subgraph);
            }
        });
        if (!actual) {
            return fail(actual.error());
        }
        mergeFindings(m_result.findings, actual->findings);
        if (!m_reference || !m_device->hasFinished()) {
            if (run == 0 && inference.subgraph == 0) {
                keepUncompared(actual->outputs);
            }
            return {};
        }
        if (!expected) {
            return fail(expected.error());
        }
        const Result<std::vector<Blob>> outputs =
            inference.subgraph == 0 ? m_ends.outputsAsReference(std::move(actual->outputs)) : actual->outputs;
        if (!outputs) {
            return fail(outputs.error());
        }
        std::vector<TensorId> wrong =
            m_comparator->add(inference.subgraph, expected->outputs, m_sourceCalls, *outputs, m_compiledCalls);
        m_result.outputs = m_comparator->outputs();
        m_result.leftOut = m_comparator->leftOut();
        noteUnpairedStandIns();
        if (m_wrong.empty()) {
            m_wrong = std::move(wrong);
            m_untilWrong.push_back(inference);
        }
        return {};
    }

    void keepUncompared(const std::vector<Blob>& outputs)
    {
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            m_result.outputs.push_back({.tensor = m_compiled.tensors[m_compiled.outputs[i]], .actual = outputs[i]});
        }
        m_result.leftOut.emplace_back(m_device->hasFinished()
                                          ? "There is no source model, so the outputs were not compared."
                                          : "The simulation stopped at a violation, so the outputs were not compared.");
        noteUnpairedStandIns();
    }

    /// Those of the compiled model that have no counterpart in a source.
    void noteUnpairedStandIns()
    {
        for (const StandIns::Invocation& call : m_compiledCalls.calls()) {
            m_result.leftOut.push_back(
                fmt::format("Weir cannot run {} of the compiled file: {}. It went on from made-up outputs.",
                            describe(m_compiled, call.op), call.reason));
        }
    }

    /// Plays the inferences again up to the first that is wrong, and watches that one.
    Result<> locate()
    {
        m_device->reset();
        m_reference->reset();
        std::optional<ObservedTensors> observed;
        for (const InferenceId& inference : m_untilWrong) {
            const InferenceInputs inputs = inputsOf(inference).value();
            Result<RunResult> done =
                m_reference->invoke(inputs.ofSource, m_sourceCalls.hooksFor(inference.run), m_task, inference.subgraph);
            InferenceHooks hooks = m_compiledCalls.hooksFor(inference.run);
            if (&inference == &m_untilWrong.back()) {
                observed.emplace(m_source, *m_reference);
                hooks = withProgress(hooks, "Finding the first layer that differs", 0, 1);
                hooks.observer = [&](const KernelOperand& operand) { observed->observe(operand); };
                hooks.cpuOutput = [&](OperatorId /*op*/, BlobView output) { observed->observeWhole(output); };
            }
            done = done ? m_device->invoke(inputs.ofDevice, hooks, m_task, inference.subgraph) : done;
            if (!done) {
                return fail(done.error());
            }
        }
        m_result.firstDifference =
            findFirstDifference(m_source, m_compiled, m_wrong, *observed, m_request.program, m_saturatesInt32);
        m_result.firstDifference->run = m_untilWrong.back().run;
        return {};
    }

    void conclude()
    {
        const std::vector<OutputComparison>& outputs = m_result.outputs;
        const auto any = [&](auto holds) { return std::any_of(outputs.begin(), outputs.end(), holds); };
        if (!m_wrong.empty()) {
            m_result.verdict = Verdict::Mismatch;
        } else if (!m_result.findings.violations.empty()) {
            m_result.verdict = Verdict::Illegal;
        } else if (outputs.empty() || any([](const OutputComparison& output) { return !output.isCompared; }) ||
                   !m_result.leftOut.empty()) {
            m_result.verdict = Verdict::NotCompared;
        } else if (any([](const OutputComparison& output) { return output.differing > 0; })) {
            m_result.verdict = Verdict::WithinTolerance;
        } else {
            m_result.verdict = Verdict::Exact;
        }
        m_result.summary = summaryOf(m_result);
        if (const std::string remark = m_ends.remark(); !remark.empty()) {
            m_result.summary += ' ' + remark;
        }
    }

    const Model& m_compiled;
    const VerificationRequest& m_request;
    const Task& m_task;
    EditedEnds m_ends;
    const Model& m_source; ///< Unedited. Without a source, the compiled model.
    StandIns m_compiledCalls;
    StandIns m_sourceCalls;
    int m_runs;
    std::unique_ptr<SimulatedRuntime> m_device;
    std::unique_ptr<SimulatedRuntime> m_reference;
    std::optional<OutputComparator> m_comparator;
    std::vector<TensorId> m_wrong; ///< In the first run in which any is.
    std::vector<InferenceId> m_untilWrong;
    bool m_saturatesInt32 = false;
    int m_percent = -1;
    Verification m_result;
};

} // namespace

std::string_view keyOf(Verdict verdict)
{
    static constexpr std::array<std::string_view, 5> keys = {"exact", "within-tolerance", "not-compared", "mismatch",
                                                             "illegal"};
    return keys[static_cast<std::size_t>(verdict)];
}

Result<Verification> verifyModel(const Model& compiled, const VerificationRequest& request, const Task& task)
{
    Result<Verification> verification = SideBySideRun(compiled, request, task).run();
    if (verification) {
        setAsideConfirmed(verification->findings, request.confirmed);
    }
    return verification;
}

} // namespace weir::verify
