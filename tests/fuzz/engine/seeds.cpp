#include "fuzz/engine/seeds.h"

#include "base/files.h"
#include "board/board_test.h"
#include "board/log.h"
#include "compiler/compiler.h"
#include "formats/npz/npy.h"
#include "fuzz/targets/targets.h"
#include "settings/project.h"
#include "support/pte_samples.h"
#include "support/weight_streams.h"
#include "verify/data/inputs.h"

#include <algorithm>

namespace weir::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largestSeed = 16'000;

fs::path inCheckout(const char* path)
{
    return fs::path(WEIR_SOURCE_DIR) / path;
}

std::vector<fs::path> smallFilesEndingIn(std::string_view ending)
{
    std::vector<fs::path> paths;
    for (const auto& entry : fs::recursive_directory_iterator(inCheckout("tests/data"))) {
        if (entry.path().string().ends_with(ending) && entry.file_size() <= largestSeed) {
            paths.push_back(entry.path());
        }
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

Blob joined(Blob first, BlobView second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Blob bytesOfText(std::string_view text)
{
    return {text.begin(), text.end()};
}

std::vector<Blob> modelSeeds()
{
    std::vector<Blob> seeds;
    for (const char* ending : {"/model.tflite", "/model.tosa"}) {
        for (const fs::path& path : smallFilesEndingIn(ending)) {
            seeds.push_back(joined(readFile(path).value(), Blob(settingsBytes, seeds.size())));
        }
    }
    return seeds;
}

/// Vela's files and, for the cases that it has none for, ours. Each is followed by its source.
std::vector<Blob> compiledSeeds()
{
    std::vector<Blob> seeds;
    for (const fs::path& path : smallFilesEndingIn("/model.tflite")) {
        const auto model = loadModel(path).value();
        if (const fs::path folder = path.parent_path() / "vela"; fs::exists(folder)) {
            const fs::path last = *std::set<fs::path>(fs::directory_iterator(folder), {}).rbegin();
            seeds.push_back(joined(readFile(last).value(), *model->file));
        } else {
            const Settings settings = settingsFor(*model, Blob(settingsBytes, seeds.size()));
            seeds.push_back(joined(*Compiler(model).compileOnce(settings).value()->file, *model->file));
        }
        if (const fs::path file = path.parent_path() / "vela-u85/u85-256-perf.tflite"; fs::exists(file)) {
            seeds.push_back(joined(readFile(file).value(), *model->file));
        }
    }
    for (const auto layout : {test::PteLayout::Inline, test::PteLayout::NamedData, test::PteLayout::Old}) {
        seeds.push_back(test::writePte(test::SampleProgram().methods, layout));
    }
    for (const char* folder : {"tests/data/pte", "tests/data/illegal-streams", "tests/data/illegal-streams-u85"}) {
        for (const auto& entry : fs::directory_iterator(inCheckout(folder))) {
            seeds.push_back(readFile(entry.path()).value());
        }
    }
    return seeds;
}

std::vector<Blob> weightSeeds()
{
    std::vector<Blob> seeds;
    for (const fs::path& path : smallFilesEndingIn("/model.tflite")) {
        const verify::InputSet inputs = verify::randomInputs(*loadModel(path).value(), seeds.size()).value();
        if (inputs.empty()) {
            continue;
        }
        Blob bytes = inputs.front();
        bytes.resize(std::min<std::size_t>(bytes.size(), 600));
        // Narrow and sparse weights bring out palettes and runs of zeros.
        const int spread = 1 << seeds.size() % 9;
        const std::size_t zeros = seeds.size() % 4 * 80;
        std::vector<std::int16_t> values;
        for (const std::uint8_t byte : bytes) {
            values.push_back(static_cast<std::int16_t>(byte < zeros ? 0 : byte % spread - spread / 2));
        }
        const weights::BitString piece = test::compress(values, seeds.size() % 2 == 0);
        test::appendStreamOf({&piece, 1}, seeds.emplace_back());
    }
    return seeds;
}

std::vector<Blob> configurationSeeds()
{
    std::vector<Blob> seeds = {readFile(inCheckout("resources/systems/built-in.ini")).value()};
    for (const Accelerator accelerator : {Accelerator::U55x32, Accelerator::U65x512, Accelerator::U85x1024}) {
        seeds.push_back(bytesOfText(formatConfiguration(defaultTarget(accelerator)).value()));
    }
    seeds.push_back(bytesOfText("\xEF\xBB\xBF[DEFAULT]\r\nMHz: 400 ; a\r\n[System_Config.B]\r\ncore_clock=%(mhz)se6\r\n"
                                "inherit=System_Config.Ethos_U55_Deep_Embedded\r\n[Memory_Mode.M]\r\n"
                                "inherit = \"Memory_Mode.Shared_Sram\"\r\narena_cache_size=\r\n  1.5 KiB # b\r\n"));
    return seeds;
}

std::vector<Blob> projectSeeds()
{
    Project project{.modelPath = "/m.tflite"};
    std::vector<Blob> seeds = {bytesOfText(formatProject(project, "/p.weir").value())};
    project = {.modelPath = "/m.tflite",
               .modelHash = "ab",
               .target = {Accelerator::U65x256, {"Arm/vela.ini"}, "Ethos_U65_High_End", "Dedicated_Sram"},
               .pins = {{{PinKind::StripeHeight, OperatorId{0}, 2}},
                        {{PinKind::EndCascade, OperatorId{0}}, "CONV_2D", "x", {1, 4, 4, 4}}},
               .unknownKeys = R"({"note":[1.5,null]})"};
    project.limit = 4096;
    project.runtimeAllowance = 1024;
    project.conservative = true;
    project.disabled = {Technique::Forks};
    project.ignoredOps = {OpCode::MaxPool2D};
    seeds.push_back(bytesOfText(formatProject(project, "/p.weir").value()));
    return seeds;
}

std::vector<Blob> arraySeeds()
{
    std::vector<Blob> seeds;
    for (const DataType type : {DataType::Int8, DataType::Int16, DataType::Float32, DataType::Bool}) {
        for (const Shape& shape : {Shape{}, Shape{1, 2, 3}}) {
            const Tensor tensor{.shape = shape, .type = type};
            seeds.push_back(npz::npyOf(tensor, Blob(tensor.bytes(), 1)));
        }
    }
    return seeds;
}

std::vector<Blob> logSeeds()
{
    const board::BoardTest test = board::planBoardTest(*compilationOfLogs()).value();
    std::string log = board::logLineOf(fmt::format("begin 1 {} 400000000", test.exportHash)) + '\n' +
                      board::logLineOf("setup fast-size ok 0") + '\n';
    for (const board::Job& job : test.jobs) {
        log += board::logLineOf(fmt::format("{} ok {:.0f}", job.label, job.estimatedSeconds * 5e8)) + '\n';
    }
    log += board::logLineOf(fmt::format("end 1 {} 400000000 {}", test.exportHash, test.jobs.size() + 1));
    return {bytesOfText(log), bytesOfText(R"({"traceEvents":[{"tid":"qread","ts":1,"args":{"qread":0}},)"
                                          R"({"tid":"qread","ts":900,"args":{"qread":90}}]})")};
}

/// Each text as it is, and in UTF-16.
std::vector<Blob> inBothEncodings(const std::vector<Blob>& texts)
{
    std::vector<Blob> seeds = texts;
    for (const Blob& text : texts) {
        Blob& wide = seeds.emplace_back(Blob{0xFF, 0xFE});
        for (const std::uint8_t byte : text) {
            wide.insert(wide.end(), {byte, 0});
        }
    }
    return seeds;
}

} // namespace

std::vector<Blob> seedsOf(std::string_view target)
{
    if (target == "ini" || target == "project") {
        return inBothEncodings(target == "ini" ? configurationSeeds() : projectSeeds());
    }
    if (target == "log") {
        return inBothEncodings(logSeeds());
    }
    if (target == "model" || target == "compiled") {
        return target == "model" ? modelSeeds() : compiledSeeds();
    }
    return target == "weights" ? weightSeeds() : arraySeeds();
}

} // namespace weir::fuzz
