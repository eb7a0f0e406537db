#include "match/matched.h"
#include "support/case_rows.h"

#include <QFile>

using namespace weir;

struct VelaTrial {
    SourceMatch match;
    std::string fault;
    int listedLayers = 0;
};

namespace {

/// Vela's own table lists, in the order in which they start, its operations with the names of their outputs. Those
/// that keep the name of a layer with weights must be the layers that are tied, in the same order.
std::string checkAgainstTable(const Compilation& matched, const QString& table, int& listedLayers)
{
    const auto hasWeights = [](const analyse::Layer& layer) {
        return layer.type == "CONV_2D" || layer.type == "DEPTHWISE_CONV_2D" || layer.type == "FULLY_CONNECTED";
    };
    std::map<std::string, analyse::LayerId> named;
    for (const analyse::LayerId id : matched.analysis.layers.ids()) {
        named.emplace(matched.analysis.layers[id].fullName, id);
    }
    int lastStep = -1;
    std::set<analyse::LayerId> seen;
    for (const QString& line : table.split('\n')) {
        const QStringList cells = line.trimmed().split(',');
        const auto layer = named.find(QStringList(cells.mid(15)).join(',').remove('"').toStdString());
        if (cells.size() < 16 || cells[2] != "NPU" || cells[5] == "0" || layer == named.end() ||
            !seen.insert(layer->second).second) {
            continue;
        }
        const analyse::Layer& tied = matched.analysis.layers[layer->second];
        const auto first = std::ranges::find_if(
            tied.steps, [&](int step) { return matched.analysis.steps[step].kind == analyse::StepKind::Kernel; });
        if (first == tied.steps.end()) {
            if (hasWeights(tied) && std::ranges::count(matched.match->unmatchedLayers, layer->second) == 0) {
                return fmt::format("Vela lists #{}, which is said to have no kernel", indexOf(layer->second));
            }
            continue;
        }
        // The stripes of a cascade interleave, and Vela gives a concatenation's name to all that writes into it.
        if (!exists(tied.cascade) && tied.type != "CONCATENATION" && tied.type != "RESHAPE") {
            if (tied.steps.back() < lastStep) {
                return fmt::format("Vela lists #{} later than it is tied", indexOf(layer->second));
            }
            lastStep = *first;
        }
        ++listedLayers;
    }
    return "";
}

VelaTrial tieVelaFile(const test::Case& found, const std::filesystem::path& file)
{
    const SharedCompilation plain = test::orThrow(inspectCompiled(test::modelAt(file), {}));
    const Result<SharedCompilation> matched = matchToSource(*plain, found.model());
    VelaTrial trial;
    if (matched) {
        trial = {*(*matched)->match, test::changedTotals(*plain, **matched)};
        QFile table(std::filesystem::path(file).replace_extension("layers.csv"));
        if (trial.fault.empty() && table.open(QIODevice::ReadOnly)) {
            trial.fault = checkAgainstTable(**matched, table.readAll(), trial.listedLayers);
        }
    } else {
        trial.fault = matched.error().message;
    }
    trial.fault = trial.fault.empty() ? "" : found.name + ", " + file.stem().string() + ": " + trial.fault + '\n';
    return trial;
}

} // namespace

class TestVelaFiles : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void areTiedToTheirSources_data()
    {
        test::addNamedRows({"ops", "nets", "real", "field", "ops U85", "nets U85", "real U85", "field-u85"});
    }

    void areTiedToTheirSources()
    {
        const QStringList words = QString(QTest::currentDataTag()).split(' ');
        const std::string group = words.front().toStdString();
        WEIR_REQUIRE_CASE(group);
        std::vector<std::pair<test::Case, std::filesystem::path>> rows;
        for (const std::string& name : test::caseNamesOf({group})) {
            const test::Case found = test::caseNamed(name);
            for (const auto& [profile, file] : words.size() > 1 ? found.velaU85Files() : found.velaFiles()) {
                rows.emplace_back(found, file);
            }
        }
        test::TiedShare share;
        int listedLayers = 0;
        std::string faults;
        for (const VelaTrial& trial :
             test::inParallel(rows, [](const auto& row) { return tieVelaFile(row.first, row.second); })) {
            share.add(trial.match);
            listedLayers += trial.listedLayers;
            faults += trial.fault;
        }
        qInfo("%s; %d layers agree with Vela's tables", share.text().c_str(), listedLayers);
        WEIR_VERIFY_EMPTY(faults);
        QVERIFY(rows.empty() || share.mean() >= 0.98);
    }
};

WEIR_TEST(TestVelaFiles)
#include "test_vela_files.moc"
