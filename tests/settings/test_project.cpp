#include "base/files.h"
#include "messages.h"
#include "settings/project.h"
#include "support/runner.h"

#include <QStringEncoder>
#include <QTemporaryDir>
#include <QTest>

using namespace weir;
namespace fs = std::filesystem;

namespace {

/// One convolution for each name, which is that of its output.
Model chainOf(const std::vector<std::string>& names, int depth = 8)
{
    Model model;
    Blob file;
    for (const std::string& name : names) {
        const TensorId output = model.tensors.add({.name = name, .shape = {1, 4, 4, depth}});
        model.operators.add({.code = OpCode::Conv2D, .outputs = {output}});
        file.insert(file.end(), name.begin(), name.end());
    }
    model.file = share(file);
    return model;
}

Settings tunedSettings()
{
    Settings settings(builtInTarget(Accelerator::U55x64, "Ethos_U55_Deep_Embedded", "Sram_Only"), Strategy::Balanced,
                      12768);
    settings.conservative = true;
    settings.disabled = {Technique::Forks, Technique::Prefetch};
    settings.ignoredOps = {OpCode::Softmax};
    settings.pins = {{PinKind::StripeHeight, OperatorId{1}, 4}, {PinKind::KeepOnCpu, OperatorId{2}}};
    return settings;
}

Project tunedProject(const Model& model, const std::string& modelPath = "/m.tflite")
{
    return makeProject(modelPath, model,
                       {Accelerator::U55x64, {"Arm/vela.ini"}, "Ethos_U55_Deep_Embedded", "Sram_Only"},
                       tunedSettings());
}

Result<LoadedProject> projectWith(const std::string& entries)
{
    return parseProject(
        R"({"format": "weir-project", "version": 1, "model": "m.tflite", "accelerator_config": "ethos-u55-32")" +
            entries + "}",
        "/p.weir");
}

} // namespace

class TestProject : public QObject {
    Q_OBJECT

private slots:
    void theHashIsSha256()
    {
        QCOMPARE(hashOf(chainOf({"abc"})), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    void everySettingSurvivesSavingAndMoving()
    {
        const QTemporaryDir scratch;
        const fs::path folder = fs::canonical(scratch.path().toStdString());
        const Model model = chainOf({"a", "b \"\xFF\n", "c"});
        Project project = tunedProject(model, folder / "old" / "мой model.tflite");
        project.runtimeAllowance = 4096;
        QVERIFY(saveProject(folder / "old" / "tuned" / "p.weir", project));
        fs::rename(folder / "old", folder / "new");

        const LoadedProject loaded = loadProject(folder / "new" / "tuned" / "p.weir").value();
        project.modelPath = folder / "new" / "мой model.tflite";
        QCOMPARE(loaded.project, project);
        const AppliedProject applied = applyProject(loaded.project, model).value();
        Settings expected = tunedSettings();
        expected.runtimeAllowance = 4096;
        QCOMPARE(applied.settings, expected);
        QVERIFY(loaded.warnings.empty() && applied.warnings.empty());
    }

    void projectsSurviveEditors()
    {
        const QTemporaryDir scratch;
        const fs::path folder = fs::canonical(scratch.path().toStdString()) / "папка 板";
        const Project project = tunedProject(chainOf({"a", "b", "c"}), folder / "мой model.tflite");
        const QString text = QString::fromStdString(formatProject(project, folder / "p.weir").value());
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
            for (const char* lineEnd : {"\r\n", "\r", " // a note\n\n\t"}) {
                const QByteArray saved =
                    QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(QString(text).replace("\n", lineEnd));
                QVERIFY(writeFile(folder / "p.weir", saved.toStdString()));
                QCOMPARE(loadProject(folder / "p.weir").value().project, project);
            }
        }
    }

    void aProjectIsNeverSavedOverItsModel()
    {
        const QTemporaryDir scratch;
        const std::string path = scratch.filePath("m.weir").toStdString();
        QVERIFY(writeFile(path, "model"));
        WEIR_VERIFY_ERROR(saveProject(path, {.modelPath = path}), "cannot be saved over it");
        QCOMPARE(readFile(path).value().size(), 5U);
    }

    void pinsFollowTheirOperators()
    {
        const AppliedProject applied =
            applyProject(tunedProject(chainOf({"a", "b", "c"})), chainOf({"new", "a", "b", "c"})).value();
        QVERIFY(applied.modelChanged);
        QCOMPARE(applied.settings.pins,
                 (std::vector<Pin>{{PinKind::StripeHeight, OperatorId{2}, 4}, {PinKind::KeepOnCpu, OperatorId{3}}}));
        QCOMPARE(applied.warnings.size(), 3U);
    }

    void pinsSurviveRenaming()
    {
        const MatchedPins matched = matchPins(tunedProject(chainOf({"a", "b", "c"})).pins, chainOf({"x", "y", "z"}));
        QCOMPARE(matched.pins, tunedSettings().pins);
        QCOMPARE(matched.notes.size(), 2U);
    }

    void aPinWithoutItsOperatorIsKeptAndExplained()
    {
        const Project project = tunedProject(chainOf({"a", "b", "c"}));
        const MatchedPins matched = matchPins(project.pins, chainOf({"a", "c"}));
        QCOMPARE(matched.pins, (std::vector<Pin>{{PinKind::KeepOnCpu, OperatorId{1}}}));
        QCOMPARE(matched.unmatched.at(0).saved, project.pins[0]);
        QVERIFY(matched.unmatched[0].reason.starts_with("The pin stripe-height:1:4, on CONV_2D 'b', is not applied"));
        QCOMPARE(matchPins(project.pins, chainOf({"x", "y", "z"}, 16)).unmatched.size(), 2U);
    }

    void handWrittenValuesAreRead()
    {
        const Project project =
            projectWith(
                R"(, /* tight */ "arena_cache_size": "400K", "optimise": "size", "ignore_ops": "MEAN", "memory_mode": null)")
                .value()
                .project;
        QCOMPARE(project.limit, 409600);
        QCOMPARE(project.strategy, Strategy::Size);
        QCOMPARE(project.ignoredOps, std::set{OpCode::Mean});
    }

    void unknownKeysWarnAndAreKept()
    {
        const LoadedProject loaded = projectWith(R"(, "optimize": {"note": [1]})").value();
        QCOMPARE(loaded.warnings,
                 std::vector<std::string>{"/p.weir: unknown key 'optimize' is ignored; did you mean optimise?"});
        QVERIFY(formatProject(loaded.project, "/p.weir").value().find(R"("optimize": {"note":[1]})") !=
                std::string::npos);
    }

    void badProjectsAreExplained()
    {
        WEIR_VERIFY_ERROR(parseProject(" \n", "p.weir"), "p.weir: the file is empty");
        WEIR_VERIFY_ERROR(parseProject("{\n\"format\"", "p.weir"), "not valid JSON: parse error at line 2");
        WEIR_VERIFY_ERROR(parseProject("[]", "p.weir"), "expected an object");
        WEIR_VERIFY_ERROR(parseProject("{}", "p.weir"), "not a Weir project");
        WEIR_VERIFY_ERROR(parseProject(std::string(100'000, '['), "p.weir"), "nested too deeply");
        std::string keys;
        for (int i = 0; i < 1000; ++i) {
            keys += fmt::format(R"(, "k{}": 1)", i);
        }
        WEIR_VERIFY_ERROR(projectWith(keys), "more than 1,000 keys");
        WEIR_VERIFY_ERROR(parseProject(R"({"format": "weir-project", "version": 3})", "p.weir"), "use a newer Weir");
        WEIR_VERIFY_ERROR(parseProject(R"({"format": "weir-project", "version": 1})", "p.weir"),
                          "\"model\" is missing");
        WEIR_VERIFY_ERROR(projectWith(R"(, "model": "other")"), "'model' is given twice");
        WEIR_VERIFY_ERROR(projectWith(R"(, "arena_cache_size": -1)"), "\"arena_cache_size\": '-1' is not a size");
        WEIR_VERIFY_ERROR(projectWith(R"(, "conservative": "no")"), "expected true or false");
        WEIR_VERIFY_ERROR(projectWith(R"(, "pins": [{"kind": "stripe-height", "operator": 1}])"),
                          "pin 1: \"rows\" is missing");
        WEIR_VERIFY_ERROR(projectWith(R"(, "pins": [{"kind": "end-cascade", "operator": 1e99}])"),
                          "expected a whole number");
    }
};

WEIR_TEST(TestProject)
#include "test_project.moc"
