#include "ui/views/verify/verification_rows.h"

#include "analyse/names.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/wording.h"

namespace weir::ui {
namespace {

using Style = SheetRow::Style;

constexpr std::size_t valuesShown = 12;
constexpr std::size_t violationsShown = 100;

Subject commandAt(const Compilation& compilation, int segment, int word)
{
    const int step = analyse::stepOfWord(compilation.analysis, compilation.program, segment, word);
    return step == analyse::noStep ? Subject() : StepRef{step};
}

SheetRow verdictRow(const verify::Verification& verification)
{
    static constexpr std::array titles = {"Verified: bit-exact", "Verified: within tolerance",
                                          "Legal, but not compared", "Wrong results", "Illegal commands"};
    SheetRow row{.style = Style::Title,
                 .text = titles.at(static_cast<std::size_t>(verification.verdict)),
                 .value = countOf(verification.runs, "run"),
                 .detail = qString(verification.summary)};
    row.icon = !verification.passed() ? themedIcon("x-circle-fill", &Colours::error)
               : verification.verdict == verify::Verdict::NotCompared
                   ? themedIcon("info-circle-fill", &Colours::featureMap)
                   : themedIcon("check-circle-fill", &Colours::rolling);
    return row;
}

QString valuesText(const std::vector<double>& values, std::size_t first)
{
    QStringList words;
    for (std::size_t i = first; i < std::min(values.size(), first + valuesShown); ++i) {
        words << QString::number(values[i]);
    }
    return (first > 0 ? "… " : "") + words.join(' ') + (first + valuesShown < values.size() ? " …" : "");
}

SheetRow outputRow(const verify::OutputComparison& output)
{
    const std::vector<double> actual = numbersOf(output.tensor, output.actual);
    const std::vector<double> expected =
        output.expected.empty() ? std::vector<double>{} : numbersOf(output.tensor, output.expected);
    const std::string name = analyse::shortTensorName(output.tensor);
    SheetRow row{.style = Style::Item,
                 .text = QString("%1: %2 %3")
                             .arg(name.empty() ? "output" : qString(name), qString(nameOf(output.tensor.type)),
                                  shapeText(output.tensor.shape)),
                 .value = output.isCompared ? "all " + countText(static_cast<double>(output.elements)) + " equal"
                                            : "not compared",
                 .detail = valuesText(actual, 0)};
    if (output.differing > 0) {
        const auto differing = std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end()).first;
        const std::size_t first = differing == actual.end() ? 0 : differing - actual.begin();
        row.value =
            QString("%1 of %2 differ, by up to %3")
                .arg(countText(static_cast<double>(output.differing)), countText(static_cast<double>(output.elements)))
                .arg(output.largestDifference);
        row.detail = QString("From element %1, simulated: %2\nReference: %3")
                         .arg(first)
                         .arg(valuesText(actual, first), valuesText(expected, first));
        row.detail += output.toleranceReason.empty() ? "" : '\n' + qString(output.toleranceReason);
    }
    return row;
}

void addViolations(SheetRows& rows, const std::vector<verify::Violation>& violations, const Compilation& compilation)
{
    if (!violations.empty()) {
        rows.push_back({.style = Style::Heading,
                        .text = "Broken rules",
                        .value = countText(static_cast<double>(violations.size()))});
    }
    for (std::size_t i = 0; i < std::min(violations.size(), violationsShown); ++i) {
        const verify::Violation& violation = violations[i];
        rows.push_back({.style = Style::Case,
                        .text = qString(violation.rule),
                        .detail = qString(violation.detail),
                        .link = commandAt(compilation, violation.segment, violation.word)});
    }
}

void addPairs(SheetRows& rows, const std::vector<verify::DelegateVerdict>& delegates)
{
    bool isFirst = true;
    for (const verify::DelegateVerdict& one : delegates) {
        if (!one.source.empty() && std::exchange(isFirst, false)) {
            rows.push_back({.style = Style::Heading, .text = "Compared with"});
        }
        if (!one.source.empty()) {
            rows.push_back({.style = Style::Item,
                            .text = qString(one.label),
                            .value = qString(keyOf(one.verdict)).replace('-', ' '),
                            .detail = qString(printable(one.source))});
        }
    }
}

} // namespace

Subject firstDifferenceOf(const verify::Verification& verification, const Compilation& compilation)
{
    if (!verification.firstDifference) {
        return {};
    }
    const verify::FirstDifference& difference = *verification.firstDifference;
    const Subject command = commandAt(compilation, difference.segment, difference.word);
    // A compiled file's layers are not the source's operators.
    const LayerId layer =
        compilation.isInspection ? none<LayerId> : analyse::layerOf(compilation.analysis, difference.layer);
    return command.index() == 0 && exists(layer) ? layer : command;
}

SheetRows verificationRows(const verify::Verification& verification, const Compilation& compilation)
{
    SheetRows rows = {verdictRow(verification)};
    if (verification.firstDifference) {
        rows.push_back({.style = Style::Item,
                        .text = "First layer that differs",
                        .detail = qString(verification.firstDifference->detail),
                        .link = firstDifferenceOf(verification, compilation)});
    }
    addViolations(rows, verification.findings.violations, compilation);
    addPairs(rows, verification.delegates);
    rows.push_back({.style = Style::Heading, .text = "Outputs"});
    for (const verify::OutputComparison& output : verification.outputs) {
        rows.push_back(outputRow(output));
    }
    if (!verification.findings.unconfirmed.empty()) {
        rows.push_back({.style = Style::Heading,
                        .text = "Unconfirmed hardware behaviour",
                        .detail = QString("The simulator assumes it, and no known stream confirms it.") +
                                  (compilation.isInspection ? "" : " Conservative compiles without it.")});
    }
    for (const verify::UnconfirmedUse& use : verification.findings.unconfirmed) {
        rows.push_back({.style = Style::Item,
                        .text = qString(use.name),
                        .value = countOf(use.count, "use"),
                        .detail = qString(use.description)});
    }
    if (!verification.leftOut.empty()) {
        rows.push_back({.style = Style::Heading, .text = "Left out"});
    }
    for (const std::string& sentence : verification.leftOut) {
        rows.push_back({.style = Style::Paragraph, .text = qString(sentence)});
    }
    return rows;
}

} // namespace weir::ui
