#include "base/invariant.h"
#include "messages.h"
#include "settings/overrides.h"
#include "settings/setting_table.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

namespace {

/// For each setting, a value other than its default. A new setting needs one too.
const std::map<std::string, std::string> samples = {
    {"--board", "alif-e7-he"},
    {"--accelerator-config", "ethos-u55-64"},
    {"--config", "Arm/vela.ini"},
    {"--system-config", "Ethos_U55_Deep_Embedded"},
    {"--memory-mode", "Sram_Only"},
    {"--npu-clock", "333.3MHz"},
    {"--sram-bandwidth", "1.6GB/s"},
    {"--flash-bandwidth", "33MiB/s"},
    {"--dram-bandwidth", "2GB/s"},
    {"--optimise", "Balanced"},
    {"--arena-cache-size", "400K"},
    {"--conservative", "true"},
    {"--avoid", "wrapped-nhwc"},
    {"--confirmed", "weight-offset-one"},
    {"--disable", "forks"},
    {"--ignore-ops", "MEAN"},
    {"--pin", "stripe-height:0:4"},
    {"--cop-format", "COP2"},
    {"--separate-io-regions", "true"},
    {"--cpu-tensor-alignment", "64"},
    {"--sram-budget", "200K"},
    {"--flash-budget", "2M"},
    {"--time-budget", "15.3ms"},
    {"--cpu-core", "cortex-m33"},
    {"--cpu-clock", "160MHz"},
    {"--runtime-allowance", "4K"},
    {"--integer-io", "true"},
    {"--channels-last", "true"},
    {"--cut-at", "#12"},
    {"--resize-input", "96x128"},
};

Project projectWithFlags(const std::vector<std::pair<std::string, std::string>>& flags, Project project = {})
{
    Overrides overrides;
    for (const auto& [flag, text] : flags) {
        ensure(overrides.add(flag, text).has_value(), "the value suits its flag");
    }
    project.modelPath = "/m.tflite";
    return overrides.over(std::move(project));
}

Settings settingsForOneOperator(const Project& project)
{
    Model model;
    model.operators.add({.code = OpCode::Conv2D});
    return applyProject(project, model).value().settings;
}

} // namespace

class TestSettingTable : public QObject {
    Q_OBJECT

private slots:
    void everySettingSurvivesAProjectAndACommandLine()
    {
        for (const Setting& setting : settingTable()) {
            QVERIFY2(samples.contains(setting.flag), setting.flag.c_str());
            const Project project = projectWithFlags({{setting.flag, samples.at(setting.flag)}});
            QVERIFY2(project != projectWithFlags({}), setting.flag.c_str());
            const LoadedProject loaded = parseProject(formatProject(project, "/p.weir").value(), "/p.weir").value();
            QVERIFY2(loaded.project == project && loaded.warnings.empty(), setting.flag.c_str());

            Settings settings = settingsForOneOperator(project);
            const std::vector<std::string> words = flagsOf(project.target, settings);
            QVERIFY2(std::ranges::count(words, setting.flag) == 1, setting.flag.c_str());
            std::vector<std::pair<std::string, std::string>> flags;
            for (std::size_t i = 0; i < words.size(); ++i) {
                const Setting& given = *settingWithFlag(words[i]).value();
                flags.emplace_back(given.flag, given.field.kind == ValueKind::Switch ? "true" : words.at(++i));
            }
            settings.deployment.cop2 = settings.deployment.usesCop2();
            QVERIFY2(settingsForOneOperator(projectWithFlags(flags)) == settings, setting.flag.c_str());
        }
    }

    void version1HasOnlyTheKeysOfTheFirstRelease()
    {
        QStringList keys;
        for (const Setting& setting : settingTable()) {
            if (setting.projectVersion == 1) {
                keys << QString::fromStdString(setting.projectKey);
            }
        }
        QCOMPARE(keys.join(' '), "accelerator_config config system_config memory_mode optimise arena_cache_size "
                                 "conservative disable ignore_ops pins cop_format separate_io_regions "
                                 "cpu_tensor_alignment runtime_allowance");
    }

    void onlyAProjectThatUsesANewSettingHasANewVersion()
    {
        std::vector<Setting> table = settingTable();
        table.push_back({.field = settingWithFlag("--conservative").value()->field});
        QCOMPARE(projectVersionFor(projectWithFlags({{"--optimise", "Size"}}), table), 1);
        QVERIFY(projectVersionFor(projectWithFlags({{"--conservative", "true"}}), table) > 1);
    }

    void theLastValueOfAFlagCountsAndListsGrow()
    {
        const Project stored = projectWithFlags({{"--separate-io-regions", "true"}, {"--disable", "forks"}});
        const Project project =
            projectWithFlags({{"--cop-format", "COP1"}, {"--cop-format", "COP2"}, {"--disable", "overlay"}}, stored);
        QVERIFY(project.deployment.separateIo);
        QCOMPARE(project.disabled, (std::set{Technique::Forks, Technique::Overlay}));
        WEIR_VERIFY_ERROR(Overrides().add("--memory-mode", ""), "the value is empty");
    }

    void aChoiceIsNoPartOfTheSearch()
    {
        const Settings usual = settingsForOneOperator({});
        const auto sharesSearch = [&](const std::string& flag) {
            const Settings changed = settingsForOneOperator(projectWithFlags({{flag, samples.at(flag)}}));
            return searchKeyOf(changed) == searchKeyOf(usual);
        };
        QVERIFY(sharesSearch("--optimise") && sharesSearch("--arena-cache-size") && sharesSearch("--cop-format"));
        QVERIFY(!sharesSearch("--pin") && !sharesSearch("--memory-mode") && !sharesSearch("--separate-io-regions"));
    }

    void nonsenseIsNoBudgetOrClock()
    {
        WEIR_VERIFY_ERROR(Overrides().add("--sram-budget", "0"), "nothing fits a budget of 0");
        WEIR_VERIFY_ERROR(Overrides().add("--flash-budget", "plenty"), "'plenty'");
        for (const char* time : {"15", "-1ms", "0s", "nanms", "ms"}) {
            WEIR_VERIFY_ERROR(Overrides().add("--time-budget", time), "is not a time");
        }
        WEIR_VERIFY_ERROR(Overrides().add("--cpu-clock", "400"), "write it like 400MHz");
        WEIR_VERIFY_ERROR(Overrides().add("--cpu-core", "cortex-m5"), "did you mean");
        QCOMPARE(projectWithFlags({{"--cpu-clock", "0.4 GHz"}}), projectWithFlags({{"--cpu-clock", "400e6"}}));
        QCOMPARE(projectWithFlags({{"--time-budget", "800 us"}}), projectWithFlags({{"--time-budget", "0.8ms"}}));
    }

    void editsAreReadAsPeopleWriteThem()
    {
        const ModelEdits edits =
            projectWithFlags({{"--cut-at", "a, #3"}, {"--cut-at", "a"}, {"--resize-input", "96 X 128"}}).edits;
        QVERIFY(edits == (ModelEdits{.cutAt = {"a", "#3"}, .inputSize = ImageSize{96, 128}}));
        for (const char* size : {"96", "0x96", "96x", "-1x4", "1.5x2", "8x8x3", "8x0x10", "9999999999x1"}) {
            WEIR_VERIFY_ERROR(Overrides().add("--resize-input", size), "write it like 96x128");
        }
        WEIR_VERIFY_ERROR(Overrides().add("--cut-at", "a,,b"), "name is empty");
        QCOMPARE(projectVersionFor(projectWithFlags({{"--integer-io", "true"}}), settingTable()), 2);
    }

    void aChangeHasAName()
    {
        const auto nameFor = [](const std::vector<std::pair<std::string, std::string>>& flags) {
            return nameOfChange(settingsForOneOperator({}), settingsForOneOperator(projectWithFlags(flags)));
        };
        QCOMPARE(nameFor({{"--optimise", "Size"}}), "strategy");
        QCOMPARE(nameFor({{"--optimise", "Size"}, {"--arena-cache-size", "1K"}}), "limit");
        QCOMPARE(nameFor({{"--ignore-ops", "MEAN"}, {"--arena-cache-size", "1K"}}), "constraints");
        QCOMPARE(nameFor({{"--memory-mode", "Sram_Only"}, {"--arena-cache-size", "1K"}}), "target");
        QCOMPARE(nameFor({{"--conservative", "true"}}), "settings");
    }
};

WEIR_TEST(TestSettingTable)
#include "test_setting_table.moc"
