#include "editable_file.h"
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

} // namespace

/// The judges earn their trust on Vela's files: each row of vela-agreement.csv whose file is at hand.
class TestAgreement : public QObject {
    Q_OBJECT

    std::map<std::string, std::map<std::string, std::string>> m_rows;

    static void addFiles()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        for (const char* group : {"ops", "nets", "real", "field"}) {
            for (const test::Case& each : test::casesOf(group)) {
                for (const auto& [profile, file] : each.velaFiles()) {
                    QTest::addRow("%s %s", each.name.c_str(), profile.c_str())
                        << QString::fromStdString(each.name) << QString::fromStdString(profile);
                }
            }
        }
    }

    static std::shared_ptr<const Model> currentFile()
    {
        QFETCH(QString, name);
        QFETCH(QString, profile);
        return test::modelAt(test::caseNamed(name.toStdString()).velaFiles().at(profile.toStdString()));
    }

private Q_SLOTS:
    void initTestCase()
    {
        for (const auto& row : test::rowsAt(test::dataDirectory() / "vela-agreement.csv")) {
            m_rows[row.at("case") + " " + row.at("profile")] = row;
        }
    }

    void simulator_data() { addFiles(); }
    void simulator()
    {
        QFETCH(QString, name);
        const auto& row = m_rows.at(QTest::currentDataTag());
        const auto compiled = currentFile();
        if (row.at("verdict") == "no-reference") {
            const verify::InputSet inputs = verify::randomInputs(*compiled, 1).value();
            QCOMPARE(test::rulesIn(verify::run(*compiled, inputs).value().findings), "");
            return;
        }
        const Agreement agreement = simulate(*compiled, test::caseNamed(name.toStdString()).dataSets());
        if (row.at("verdict") == "vela-bug") {
            QVERIFY(agreement.differing > 0);
            return;
        }
        QCOMPARE(test::rulesIn(agreement.findings) + test::behavioursIn(agreement.findings), "");
        if (row.at("verdict") == "exact") {
            QVERIFY2(agreement.difference.empty(), agreement.difference.c_str());
        } else {
            QCOMPARE(agreement.largest, std::stod(row.at("max_abs_diff")));
            QCOMPARE(agreement.differing, std::stoll(row.at("mismatching_elements")));
        }
        QCOMPARE(agreement.elements, std::stoll(row.at("elements")));
    }

    void checker_data() { addFiles(); }
    void checker()
    {
        // docs/hardware/legality.md, section 11.
        const std::map<std::string, QString> knownViolations = {{"ops/sum_over_hw u55-128-size", "self-overlap"},
                                                                {"field/nxp_selfie_segmenter vendor", "blockdep"}};
        const std::string tag = QTest::currentDataTag();
        const verify::Findings findings = verify::checkStreams(*currentFile()).value();
        QCOMPARE(test::rulesIn(findings), knownViolations.contains(tag) ? knownViolations.at(tag) : "");
        // Only a file that gives the right outputs confirms what it uses.
        if (m_rows.at(tag).at("verdict") == "exact" || m_rows.at(tag).at("verdict") == "reference-differs") {
            QCOMPARE(test::behavioursIn(findings), "");
        }
    }
};

WEIR_TEST(TestAgreement)
#include "test_agreement.moc"
