#include "editable_file.h"
#include "npu/payload.h"
#include "support/case_rows.h"
#include "support/npz.h"
#include "verify/u85/judge.h"

#include <QTest>

#include <cstring>

using namespace weir;
using namespace weir::verify;

namespace {

namespace fs = std::filesystem;

std::vector<std::int64_t> numbersIn(const Blob& bytes)
{
    std::vector<std::int64_t> numbers(bytes.size() / sizeof(std::int64_t));
    std::memcpy(numbers.data(), bytes.data(), bytes.size());
    return numbers;
}

std::string rawStreamFault(const fs::path& folder, const std::string& profile)
{
    const auto arrays = test::arraysIn(test::bytesAt(folder / "vela" / (profile + ".npz")));
    const npu::Payload payload = npu::readPayload(arrays.at("cmd_data")).value();
    CommandStream stream{.accelerator = payload.accelerator,
                         .constants = share(Blob(arrays.at("weight_data"))),
                         .arenaBytes = numbersIn(arrays.at("scratch_size")).at(0)};
    const NpuJudge& judge = verify::u85::judge();
    judge.decode(payload.words, verify::Decoding::Once, stream);

    FindingsLog log;
    RegionMemories memories;
    memories.arena = TrackedMemory(stream.arenaBytes);
    const auto inputs = numbersIn(arrays.at("input_offset"));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        memories.arena.write(inputs[i], test::bytesAt(folder / fmt::format("in0_{}.bin", i)));
    }
    const bool ran = judge.checkStreams({&stream, 1}, log, {}) &&
                     judge.makeSimulator()->run(stream, memories, log, {}, [](double) {}, {});
    const Findings findings = log.take();
    std::string fault = (test::rulesIn(findings) + test::behavioursIn(findings)).toStdString();
    const auto outputs = numbersIn(arrays.at("output_offset"));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Blob expected = test::bytesAt(folder / fmt::format("out0_{}.bin", i));
        if (!ran ||
            !std::ranges::equal(memories.arena.view({outputs[i], outputs[i] + std::ssize(expected)}), expected)) {
            fault += fmt::format(" Output {} differs.", i);
        }
    }
    return fault;
}

} // namespace

/// Vela uses division, comparisons, bitwise operations and indexed DMAs only for TOSA models.
class TestU85RawStreams : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void areLegalAndExact_data()
    {
        const fs::path root =
            test::corpusDirectory() ? *test::corpusDirectory() / "tosa" : test::dataDirectory() / "raw-streams-u85";
        std::vector<std::string> names;
        if (test::corpusDirectory()) {
            for (const auto& row : test::rowsAt(root / "agreement.csv")) {
                if (row.at("profile") == "u85-256-perf" && row.at("verdict") == "exact" &&
                    fs::exists(root / row.at("case") / "vela/u85-256-perf.npz")) {
                    names.push_back(row.at("case"));
                }
            }
        } else {
            for (const auto& entry : fs::directory_iterator(root)) {
                names.push_back(entry.path().filename().string());
            }
        }
        test::addJudgedRows(names,
                            [=](const std::string& name) { return rawStreamFault(root / name, "u85-256-perf"); });
    }

    void areLegalAndExact() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestU85RawStreams)
#include "test_u85_raw_streams.moc"
