#include "app/weirc/verdict.h"

#include "base/text.h"
#include "report/json.h"
#include "report/table.h"
#include "settings/text.h"

#include <algorithm>
#include <cmath>

namespace weir::app {
namespace {

using report::Json;

constexpr int widestName = 48;

std::string tensorPhrase(const Tensor& tensor)
{
    return fmt::format("{} ({} {})", report::elided(printable(tensor.name), widestName), nameOf(tensor.type),
                       formatShape(tensor.shape));
}

std::string agreementPhrase(const verify::OutputComparison& output)
{
    if (!output.isCompared) {
        return "not compared";
    }
    if (output.differing == 0) {
        return fmt::format("all {} equal", counted(output.elements, "value"));
    }
    const std::string phrase = fmt::format("{} of {} differ, by up to {:g}", formatCount(output.differing),
                                           counted(output.elements, "value"), output.largestDifference);
    return output.tolerance > 0
               ? fmt::format("{}; {} is tolerated. {}", phrase, output.tolerance, output.toleranceReason)
               : phrase;
}

Json tensorJson(const Tensor& tensor)
{
    Json json = {{"name", tensor.name}, {"type", nameOf(tensor.type)}, {"shape", tensor.shape}};
    if (!tensor.quantisation.empty()) {
        json["scale"] = tensor.scale();
        json["zero_point"] = tensor.zeroPoint();
    }
    return json;
}

void addFindings(const verify::Findings& findings, Json& document)
{
    document["violations"] = report::arrayOf(findings.violations, [](const verify::Violation& violation) {
        return Json{{"rule", violation.rule},
                    {"operator", violation.segment},
                    {"word", violation.word},
                    {"detail", violation.detail}};
    });
    document["unconfirmed"] = report::arrayOf(findings.unconfirmed, [](const verify::UnconfirmedUse& use) {
        return Json{{"name", use.name}, {"description", use.description}, {"count", use.count}};
    });
}

} // namespace

std::string violationsText(const verify::Findings& findings)
{
    constexpr std::size_t mostListed = 20;
    std::vector<report::Row> rows;
    for (const auto& violation :
         std::span(findings.violations).first(std::min(findings.violations.size(), mostListed))) {
        rows.push_back({violation.rule, fmt::format("operator {}, word {}", violation.segment, violation.word),
                        printable(violation.detail)});
    }
    const std::size_t unlisted = findings.violations.size() - rows.size();
    return rows.empty() ? ""
                        : "Broken rules:\n" + report::formatTable(rows, "lll") +
                              (unlisted > 0 ? fmt::format("  and {} more\n", unlisted) : "");
}

std::string verificationText(const verify::Verification& verification)
{
    std::string text = printable(verification.summary) + '\n';
    std::vector<report::Row> rows;
    rows.reserve(verification.outputs.size());
    for (const verify::OutputComparison& output : verification.outputs) {
        rows.push_back({tensorPhrase(output.tensor), agreementPhrase(output)});
    }
    text += report::formatTable(rows, "ll");
    for (const verify::DelegateVerdict& one : verification.delegates) {
        if (!one.source.empty()) {
            text += fmt::format("Compared {} with {}: {}\n", one.label, printable(one.source), keyOf(one.verdict));
        }
    }
    if (const auto& first = verification.firstDifference) {
        text += printable(first->detail) + '\n';
    }
    text += violationsText(verification.findings);
    for (const verify::UnconfirmedUse& use : verification.findings.unconfirmed) {
        text +=
            fmt::format("Unconfirmed on hardware: {} ({}). {}\n", use.name, counted(use.count, "use"), use.description);
    }
    for (const std::string& part : verification.leftOut) {
        text += fmt::format("Left out: {}\n", printable(part));
    }
    return text;
}

std::string verificationJson(const verify::Verification& verification, std::string_view name)
{
    Json document = report::startDocument("weir-verification");
    document["model"] = name;
    document["verdict"] = verify::keyOf(verification.verdict);
    document["passed"] = verification.passed();
    document["summary"] = verification.summary;
    document["runs"] = verification.runs;
    document["outputs"] = report::arrayOf(verification.outputs, [](const verify::OutputComparison& output) {
        Json json = tensorJson(output.tensor);
        json.update({{"compared", output.isCompared},
                     {"elements", output.elements},
                     {"differing", output.differing},
                     {"largest_difference", output.largestDifference},
                     {"tolerance", output.tolerance}});
        return json;
    });
    const auto indexOrNull = [](int index) { return index < 0 ? Json() : Json(index); };
    const auto& first = verification.firstDifference;
    document["first_difference"] = first ? Json{{"layer", report::idJson(first->layer)},
                                                {"operator", indexOrNull(first->segment)},
                                                {"word", indexOrNull(first->word)},
                                                {"run", first->run},
                                                {"detail", first->detail}}
                                         : Json();
    addFindings(verification.findings, document);
    document["left_out"] = verification.leftOut;
    document["delegates"] = report::arrayOf(verification.delegates, [](const verify::DelegateVerdict& one) {
        return Json{{"method", one.method},
                    {"delegate", one.delegate},
                    {"source", one.source.empty() ? Json() : Json(one.source)},
                    {"verdict", verify::keyOf(one.verdict)}};
    });
    return report::finishDocument(document);
}

std::string outputsText(const Model& model, const verify::RunResult& result)
{
    constexpr std::size_t mostShown = 16;
    std::string text;
    for (std::size_t i = 0; i < result.outputs.size(); ++i) {
        const Tensor& tensor = model.tensors[model.outputs[i]];
        const std::vector<double> values = numbersOf(tensor, result.outputs[i]);
        text += fmt::format("Output {}: {}\n ", i, tensorPhrase(tensor));
        for (const double value : std::span(values).first(std::min(values.size(), mostShown))) {
            text += fmt::format(" {:.10g}", value);
        }
        text += values.size() > mostShown ? " ...\n" : "\n";
        if (values.size() > 1) {
            const auto largest = std::max_element(values.begin(), values.end());
            const double real = tensor.scale() * (*largest - tensor.zeroPoint());
            text += fmt::format("  Largest: {:.10g} at index {}{}\n", *largest, largest - values.begin(),
                                tensor.quantisation.empty() ? "" : fmt::format(", which stands for {:.4g}", real));
        }
    }
    return text;
}

std::string outputsJson(const Model& model, const verify::RunResult& result, std::string_view name)
{
    Json document = report::startDocument("weir-run");
    document["model"] = name;
    document["outputs"] = Json::array();
    for (std::size_t i = 0; i < result.outputs.size(); ++i) {
        const Tensor& tensor = model.tensors[model.outputs[i]];
        const bool isReal = tensor.type == DataType::Float32 || tensor.type == DataType::Float64;
        Json json = tensorJson(tensor);
        json["values"] = report::arrayOf(numbersOf(tensor, result.outputs[i]), [&](double value) {
            return isReal ? Json(value) : Json(std::llround(value));
        });
        document["outputs"].push_back(std::move(json));
    }
    addFindings(result.findings, document);
    return report::finishDocument(document);
}

} // namespace weir::app
