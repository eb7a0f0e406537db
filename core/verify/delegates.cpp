#include "verify/delegates.h"

#include "base/files.h"
#include "base/text.h"
#include "formats/formats.h"
#include "model/pte.h"
#include "verify/common/findings_log.h"
#include "verify/run.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace weir::verify {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// `out.tosa` comes last, since it is a copy of whichever partition was compiled last.
Result<Paths> graphFilesAt(const std::filesystem::path& path)
{
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) {
        return Paths{path};
    }
    Paths files;
    for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
        if (entry->path().extension() == ".tosa") {
            files.push_back(entry->path());
        }
    }
    if (error || files.empty()) {
        return fail("{}: {}", path.string(), error ? error.message() : "the folder has no .tosa file");
    }
    std::ranges::sort(files, {}, [](const auto& file) { return std::pair(file.filename() == "out.tosa", file); });
    return files;
}

/// The delegate with the graph's types, since TOSA has no unsigned ones. Nothing if their ends differ otherwise.
std::optional<Model> withEndsOf(const Model& graph, Model delegate)
{
    for (const auto side : {&Model::inputs, &Model::outputs}) {
        if ((graph.*side).size() != (delegate.*side).size()) {
            return std::nullopt;
        }
        for (std::size_t i = 0; i < (graph.*side).size(); ++i) {
            const Tensor& theirs = graph.tensors[(graph.*side)[i]];
            Tensor& ours = delegate.tensors[(delegate.*side)[i]];
            if (theirs.elements() != ours.elements() || bitsOf(theirs.type) != bitsOf(ours.type)) {
                return std::nullopt;
            }
            ours.type = theirs.type;
        }
    }
    return delegate;
}

/// The share of the output's bytes that differ on one input; more than all if either cannot be run.
double differenceBetween(const Model& delegate, const Model& graph, const Task& task)
{
    const Result<InputSet> inputs = randomInputs(graph, 1);
    const Result<RunResult> expected = inputs.and_then([&](const InputSet& set) { return run(graph, set, task); });
    const Result<RunResult> actual = expected ? run(delegate, *inputs, task) : expected;
    if (!actual) {
        return 2;
    }
    double differing = 0;
    double all = 1;
    for (std::size_t i = 0; i < actual->outputs.size(); ++i) {
        const Blob& bytes = actual->outputs[i];
        differing += std::inner_product(bytes.begin(), bytes.end(), expected->outputs[i].begin(), 0.0, std::plus(),
                                        std::not_equal_to());
        all += static_cast<double>(bytes.size());
    }
    return differing / all;
}

/// For each delegate that has one, the index of its partition.
std::map<int, int> pairWithPartitions(const std::vector<Model>& delegates, const std::vector<Partition>& partitions,
                                      const Task& task)
{
    struct Candidate {
        int delegate;
        int partition;
        double difference = 0;
    };
    std::vector<Candidate> candidates;
    std::vector<int> ofDelegate(delegates.size());
    std::vector<int> ofPartition(partitions.size());
    for (int delegate = 0; delegate < std::ssize(delegates); ++delegate) {
        for (int partition = 0; partition < std::ssize(partitions); ++partition) {
            if (withEndsOf(*partitions[partition].graph, delegates[delegate])) {
                candidates.push_back({delegate, partition});
                ++ofDelegate[delegate];
                ++ofPartition[partition];
            }
        }
    }
    for (Candidate& one : candidates) {
        if (ofDelegate[one.delegate] > 1 || ofPartition[one.partition] > 1) {
            task.report("Pairing delegates with their graphs");
            one.difference = differenceBetween(delegates[one.delegate], *partitions[one.partition].graph, task);
        }
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::difference);
    std::map<int, int> pairs;
    std::set<int> taken;
    for (const Candidate& one : candidates) {
        // A partition that has its delegate is no evidence against another.
        if (!pairs.contains(one.delegate) && (taken.insert(one.partition).second || one.difference == 0)) {
            pairs[one.delegate] = one.partition;
        }
    }
    return pairs;
}

/// Gathers the verifications of single delegates into one.
class DelegateTally {
public:
    DelegateTally(const Model& shown, bool namesMethods) : m_shown(*shown.ptePart), m_namesMethods(namesMethods) {}

    [[nodiscard]] std::string labelOf(const pte::Part& part) const
    {
        return m_namesMethods ? part.phrase() : fmt::format("delegate {}", *part.delegateIndex());
    }

    void add(const Model& delegate, const Partition* partition, Verification own)
    {
        const pte::Part& part = *delegate.ptePart;
        const std::string label = labelOf(part);
        const int segment = m_shown.soleCall ? 0 : *part.soleCall;
        m_all.delegates.push_back(
            {part.method().name, *part.delegateIndex(), label, partition ? partition->name : "", own.verdict});
        m_all.runs = std::max(m_all.runs, own.runs);
        for (Violation& violation : own.findings.violations) {
            violation.segment = segment;
            violation.detail = fmt::format("In {}: {}", label, violation.detail);
            m_all.findings.violations.push_back(std::move(violation));
        }
        own.findings.violations.clear();
        addUses(own.findings, segment);
        for (std::size_t i = 0; i < own.outputs.size(); ++i) {
            Tensor& tensor = own.outputs[i].tensor;
            tensor.name = label + ' ' + (i < delegate.outputs.size() ? fmt::format("output {}", i) : tensor.name);
            m_all.outputs.push_back(std::move(own.outputs[i]));
        }
        if (own.firstDifference && !m_all.firstDifference) {
            m_all.firstDifference = own.firstDifference;
            m_all.firstDifference->segment = own.firstDifference->segment < 0 ? -1 : segment;
            m_all.firstDifference->detail = fmt::format("In {}: {}", label, own.firstDifference->detail);
        }
        for (const std::string& sentence : partition ? own.leftOut : std::vector<std::string>()) {
            m_all.leftOut.push_back(fmt::format("In {}: {}", label, sentence));
        }
        if (own.verdict > m_gravest.first) {
            const std::string against = partition ? ", against " + inQuotes(partition->name) : "";
            m_gravest = {own.verdict, fmt::format("{} That is {}{}.", own.summary, label, against)};
        }
    }

    [[nodiscard]] Verification conclude(const std::vector<std::string>& leftOut)
    {
        const auto count = std::ssize(m_all.delegates);
        const auto exact = std::ranges::count(m_all.delegates, Verdict::Exact, &DelegateVerdict::verdict);
        const auto alone = std::ranges::count(m_all.delegates, std::string(), &DelegateVerdict::source);
        const std::string scope = m_namesMethods     ? "the file's " + counted(count, "delegate")
                                  : m_shown.soleCall ? m_shown.phrase()
                                                     : counted(count, "delegate") + " of " + m_shown.phrase();
        m_all.verdict = m_gravest.first;
        if (!m_all.passed()) {
            m_all.summary = m_gravest.second;
        } else if (exact == count) {
            m_all.summary =
                fmt::format("Bit-exact and legal: {}, against the TOSA in {}.", scope, counted(m_all.runs, "run"));
        } else {
            m_all.summary = fmt::format("Legal, and without a fault in {}: {}. {}", counted(m_all.runs, "run"), scope,
                                        exact == 0 ? std::string("No output was shown to be right.")
                                                   : fmt::format("Only {} of them {} shown to be bit-exact.", exact,
                                                                 exact == 1 ? "was" : "were"));
        }
        if (alone > 0) {
            m_all.leftOut.push_back(
                fmt::format("There is no .tosa for {}, whose outputs were not compared.", counted(alone, "delegate")));
        }
        m_all.leftOut.insert(m_all.leftOut.end(), leftOut.begin(), leftOut.end());
        return std::move(m_all);
    }

private:
    void addUses(Findings& own, int segment)
    {
        for (UnconfirmedUse& use : own.unconfirmed) {
            use.segment = segment;
            for (UnconfirmedUse& earlier : m_all.findings.unconfirmed) {
                earlier.count += earlier.name == use.name ? use.count : 0;
            }
        }
        mergeFindings(m_all.findings, own);
    }

    const pte::Part& m_shown;
    bool m_namesMethods;
    Verification m_all;
    std::pair<Verdict, std::string> m_gravest = {Verdict::Exact, ""};
};

std::vector<std::string> whatWasNotUsed(const std::vector<Partition>& partitions, const std::map<int, int>& pairs,
                                        const pte::Part& shown)
{
    std::vector<std::string> sentences;
    for (int index = 0; index < std::ssize(partitions) && !shown.soleCall; ++index) {
        if (std::ranges::none_of(pairs, [index](const auto& pair) { return pair.second == index; })) {
            sentences.push_back(inQuotes(partitions[index].name) + " is the graph of none of these delegates.");
        }
    }
    if (!shown.soleCall && shown.method().cpuCalls() > 0) {
        sentences.emplace_back("The calls outside the Ethos-U's delegates are ExecuTorch's, and were not run.");
    }
    return sentences;
}

} // namespace

Result<std::vector<Partition>> readPartitions(const Paths& paths)
{
    std::vector<Partition> partitions;
    for (const std::filesystem::path& path : paths) {
        const Result<Paths> files = graphFilesAt(path);
        if (!files) {
            return fail(files.error());
        }
        for (const std::filesystem::path& file : *files) {
            Result<Blob> bytes = readFile(file);
            if (!bytes) {
                return fail(bytes.error());
            }
            if (std::ranges::any_of(partitions, [&](const Partition& one) { return *one.graph->file == *bytes; })) {
                continue;
            }
            Result<Model> graph = formats::readModel(share(std::move(*bytes)));
            if (!graph || graph->dialect != Dialect::Tosa) {
                return fail("{}: {}", file.string(),
                            graph ? "a delegate is compared with the .tosa of its partition, and this is no TOSA graph"
                                  : graph.error().message);
            }
            partitions.push_back({file.filename().string(), std::make_shared<const Model>(std::move(*graph))});
        }
    }
    return partitions;
}

Result<Verification> verifyDelegates(const Model& shown, const std::vector<Model>& delegates,
                                     const std::vector<Partition>& partitions, const VerificationRequest& request,
                                     const Task& task)
{
    if (delegates.empty()) {
        return fail("There is no Ethos-U delegate in {}, so there is nothing to verify.", shown.ptePart->phrase());
    }
    const std::map<int, int> pairs = pairWithPartitions(delegates, partitions, task);
    if (pairs.empty() && !partitions.empty()) {
        return fail("No delegate has the inputs and outputs of {}. Give the .tosa files of the same export.",
                    partitions.size() == 1 ? inQuotes(partitions.front().name) : "any of these graphs");
    }
    DelegateTally tally(shown, std::ranges::any_of(delegates, [&](const Model& delegate) {
                            return delegate.ptePart->methodIndex != shown.ptePart->methodIndex;
                        }));
    for (int index = 0; index < std::ssize(delegates); ++index) {
        const Partition* partition = pairs.contains(index) ? &partitions[pairs.at(index)] : nullptr;
        VerificationRequest own = request;
        own.source = partition ? partition->graph : nullptr;
        const Model delegate = partition ? *withEndsOf(*partition->graph, delegates[index]) : delegates[index];
        Result<Verification> verification = verifyModel(delegate, own, task);
        if (!verification) {
            return fail("In {}: {}", tally.labelOf(*delegate.ptePart), verification.error().message);
        }
        tally.add(delegate, partition, std::move(*verification));
    }
    return tally.conclude(whatWasNotUsed(partitions, pairs, *shown.ptePart));
}

std::optional<Model> delegateCompiledFrom(const Model& method, const std::shared_ptr<const Model>& graph,
                                          const Task& task)
{
    std::vector<Model> delegates = pte::delegatesOf(method);
    const std::map<int, int> pairs = pairWithPartitions(delegates, {{"", graph}}, task);
    return pairs.empty() ? std::nullopt : std::optional(std::move(delegates[pairs.begin()->first]));
}

} // namespace weir::verify
