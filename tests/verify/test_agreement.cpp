#include "editable_file.h"
#include "support/case_rows.h"
#include "support/runner.h"
#include "verify/run.h"

#include <QTest>

#include <cmath>

using namespace weir;

namespace {

struct Agreement {
    double largest = 0;
    std::int64_t differing = 0;
    std::int64_t elements = 0;
    verify::Findings findings;
    std::string difference; ///< Allowing for the last bits of floats, which come from CPU operators.
};

Agreement simulate(const Model& compiled, const std::vector<test::DataSet>& dataSets)
{
    std::vector<verify::InputSet> inputs;
    inputs.reserve(dataSets.size());
    for (const test::DataSet& dataSet : dataSets) {
        inputs.push_back(dataSet.inputs);
    }
    const auto runs = verify::runEach(compiled, inputs);
    if (!runs) {
        return {.difference = runs.error().message};
    }
    Agreement agreement{.findings = runs->at(0).findings};
    for (std::size_t run = 0; run < runs->size(); ++run) {
        const test::Values& outputs = (*runs)[run].outputs;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const Tensor& tensor = compiled.tensors[compiled.outputs[i]];
            agreement.elements += tensor.elements();
            if (outputs[i] == dataSets[run].outputs[i]) {
                continue;
            }
            const std::vector<double> actual = numbersOf(tensor, outputs[i]);
            const std::vector<double> expected = numbersOf(tensor, dataSets[run].outputs[i]);
            for (std::size_t k = 0; k < actual.size(); ++k) {
                agreement.largest = std::max(agreement.largest, std::abs(actual[k] - expected[k]));
                agreement.differing += actual[k] != expected[k] ? 1 : 0;
            }
        }
        if (outputs != dataSets[run].outputs) {
            agreement.difference += test::differenceOf(compiled, outputs, dataSets[run].outputs);
        }
    }
    return agreement;
}

using AgreementRow = std::map<std::string, std::string>;

std::shared_ptr<const Model> fileOf(const AgreementRow& row)
{
    return test::modelAt(test::caseNamed(row.at("case")).velaFile(row.at("profile")));
}

std::string unlessEqual(const QString& actual, const QString& expected)
{
    return actual == expected ? "" : QString("'%1', not '%2'. ").arg(actual, expected).toStdString();
}

/// docs/hardware/legality.md, section 11, and docs/hardware/u85/legality.md.
QString knownViolationOf(const AgreementRow& row)
{
    static const std::map<std::string, QString> known = {{"ops/sum_over_hw u55-128-size", "self-overlap"},
                                                         {"field/nxp_selfie_segmenter vendor", "blockdep"},
                                                         {"ops/matmul_broadcast u85-256-perf", "bounds"},
                                                         {"ops/matmul_broadcast u85-2048-ded", "bounds"},
                                                         {"field-u85/alif_u85_keyword_cnn vendor", "chain-registers"},
                                                         {"field-u85/arm_u85_yolo_fastest vendor", "chain-registers"}};
    const auto found = known.find(row.at("case") + " " + row.at("profile"));
    return found != known.end() ? found->second : "";
}

std::string simulatorFault(const AgreementRow& row)
{
    const auto compiled = fileOf(row);
    if (row.at("verdict") == "no-reference") {
        const verify::InputSet inputs = verify::randomInputs(*compiled, 1).value();
        return unlessEqual(test::rulesIn(verify::run(*compiled, inputs).value().findings), "");
    }
    const Agreement agreement = simulate(*compiled, test::caseNamed(row.at("case")).dataSets());
    if (row.at("verdict") == "vela-bug") {
        // Where the table has no figure, the outputs are undefined.
        const bool isUndefined = row.at("max_abs_diff").empty() && !agreement.findings.violations.empty();
        return agreement.differing > 0 || isUndefined ? "" : "No output differs. " + agreement.difference;
    }
    std::string fault = unlessEqual(test::rulesIn(agreement.findings) + test::behavioursIn(agreement.findings), "");
    const auto compare = [&](const char* column, double actual) {
        fault += actual == std::stod(row.at(column))
                     ? ""
                     : fmt::format("{} is {}, not {}. ", column, actual, row.at(column));
    };
    if (row.at("verdict") == "exact") {
        fault += agreement.difference;
    } else {
        compare("max_abs_diff", agreement.largest);
        compare("mismatching_elements", static_cast<double>(agreement.differing));
    }
    compare("elements", static_cast<double>(agreement.elements));
    return fault;
}

std::string checkerFault(const AgreementRow& row)
{
    const verify::Findings findings = verify::checkStreams(*fileOf(row)).value();
    // Only a file that gives the right outputs confirms what it uses.
    const bool confirms = row.at("verdict") == "exact" || row.at("verdict") == "reference-differs";
    return unlessEqual(test::rulesIn(findings), knownViolationOf(row)) +
           (confirms ? unlessEqual(test::behavioursIn(findings), "") : "");
}

} // namespace

/// The judges earn their trust on Vela's files: each row of vela-agreement.csv and vela-agreement-u85.csv.
class TestAgreement : public QObject {
    Q_OBJECT

    std::map<std::string, AgreementRow> m_rows;

    void addFiles(std::string (*faultOf)(const AgreementRow&)) const
    {
        std::vector<std::string> names;
        for (const auto& [name, row] : m_rows) {
            if (test::isSelected(row.at("case"))) {
                names.push_back(name);
            }
        }
        test::addJudgedRows(names, [&](const std::string& name) { return faultOf(m_rows.at(name)); });
    }

private Q_SLOTS:
    void initTestCase()
    {
        for (const char* table : {"vela-agreement.csv", "vela-agreement-u85.csv"}) {
            for (const auto& row : test::rowsAt(test::dataDirectory() / table)) {
                m_rows[row.at("case") + " " + row.at("profile")] = row;
            }
        }
    }

    void everyFileHasARow_data() { test::addNamedRows({"ops", "nets", "real", "field", "field-u85"}); }
    void everyFileHasARow()
    {
        WEIR_REQUIRE_CASE(QTest::currentDataTag());
        for (const test::Case& each : test::casesOf(QTest::currentDataTag())) {
            auto files = each.velaFiles();
            files.merge(each.velaU85Files());
            for (const auto& [profile, file] : files) {
                QVERIFY2(m_rows.contains(each.name + " " + profile), file.c_str());
            }
        }
    }

    void simulator_data() { addFiles(simulatorFault); }
    void simulator() { WEIR_VERIFY_JUDGED_ROW(); }

    void checker_data() { addFiles(checkerFault); }
    void checker() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestAgreement)
#include "test_agreement.moc"
