#include "analyse/queries.h"
#include "formats/formats.h"
#include "support/compiled.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::analyse;

namespace {

SharedCompilation readBack(const Compilation& compilation)
{
    return test::orThrow(inspectCompiled(std::make_shared<const Model>(formats::readModel(compilation.file).value()),
                                         compilation.settings.target));
}

/// A wide middle between two thin ends, which only a cascade can make small.
SharedCompilation bottleneck()
{
    ModelBuilder net;
    const TensorId wide = net.conv(net.input({1, 24, 24, 4}), 64, {.kernel = 3});
    const Model model = net.finish({net.conv(net.depthwise(wide), 4)});
    return test::compiled(test::loadBuilt(model), test::profileNamed("u55-128-size"));
}

std::vector<std::pair<int, int>> ringsOf(const Analysis& analysis)
{
    std::vector<std::pair<int, int>> rings;
    for (const Buffer& buffer : analysis.buffers) {
        if (buffer.kind == program::BufferKind::Rolling) {
            rings.emplace_back(buffer.slots, buffer.shape.height);
        }
    }
    std::sort(rings.begin(), rings.end());
    return rings;
}

/// Each row that a kernel addresses must be shown in the slot at that address. Returns how many there were.
int checkOperand(const Analysis& analysis, int step, program::Access access, const program::FeatureMap& map, int rows,
                 SlotState state)
{
    if (!exists(access.buffer) || analysis.buffers[access.buffer].kind != program::BufferKind::Rolling) {
        return 0;
    }
    const Buffer& buffer = analysis.buffers[access.buffer];
    const std::vector<Slot> ring = slotsAt(analysis, access.buffer, step);
    const bool isInPlace = analysis.steps[step].note.output.buffer == access.buffer;
    for (int y = 0; y < rows; ++y) {
        const Slot& slot = ring.at((map.addressOf(y, 0, 0) - buffer.bytes.begin) / buffer.rowBytes);
        if (slot != Slot{isInPlace ? SlotState::Writing : state, access.rows.begin + y}) {
            throw std::runtime_error(fmt::format("step {} finds row {} of {} for row {}", step, slot.row, buffer.name,
                                                 access.rows.begin + y));
        }
    }
    return rows;
}

int checkSlots(const Compilation& compilation)
{
    const Analysis& analysis = compilation.analysis;
    int rows = 0;
    for (const int index : analysis.lanes.kernels) {
        const Step& step = analysis.steps[index];
        const auto& kernel = std::get<program::Kernel>(commandOf(compilation.program, step)->action);
        rows += checkOperand(analysis, index, step.note.input, kernel.ifm, kernel.ifmSize().height, SlotState::Reading);
        rows += checkOperand(analysis, index, step.note.output, kernel.ofm, kernel.size.height, SlotState::Writing);
    }
    return rows;
}

} // namespace

class TestRolling : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void slotsFollowTheAddresses()
    {
        int ours = 0;
        int velas = 0;
        for (const char* name : {"nets/cascade_conv_chain", "nets/cascade_separable", "nets/cascade_dilated",
                                 "nets/cascade_elementwise", "nets/resnet_blocks"}) {
            const SharedCompilation compilation = test::compiled(name, "u55-128-size");
            ours += checkSlots(*compilation) + checkSlots(*readBack(*compilation));
            velas += checkSlots(*test::inspectedVela(test::caseNamed(name), "u55-128-size"));
        }
        QVERIFY(ours > 100 && velas > 100);
    }

    void aSlotIsEmptyThenHoldsItsRowsInTurn()
    {
        const SharedCompilation compilation = bottleneck();
        const Analysis& analysis = compilation->analysis;
        const BufferId ring = analysis.operations.front().output;
        QCOMPARE(analysis.buffers[ring].kind, program::BufferKind::Rolling);
        std::set<SlotState> states;
        std::set<int> rows;
        for (int step = 0; step < std::ssize(analysis.steps); ++step) {
            for (const Slot& slot : slotsAt(analysis, ring, step)) {
                states.insert(slot.state);
                rows.insert(slot.row);
            }
        }
        QCOMPARE(states.size(), 5U);
        QCOMPARE(rows.size(), 24U + 1);
    }

    void rowsNeededWidenByEachWindow()
    {
        const SharedCompilation compilation = bottleneck();
        const Analysis& analysis = compilation->analysis;
        const Cascade& cascade = analysis.cascades.at(0);
        const std::vector<StripeUse> stripes = stripesOf(analysis, cascade.operations.back());
        QCOMPARE(std::ssize(stripes), analysis.operations[cascade.operations.back()].stripes);
        const program::Access middle = stripes[stripes.size() / 2].output;
        const std::vector<program::Access> needed = rowsNeeded(analysis, CascadeId{0}, middle);
        QCOMPARE(needed.size(), 4U);
        QVERIFY(needed[1].rows == middle.rows);
        QVERIFY(needed[2].rows.begin < middle.rows.begin && needed[2].rows.end > middle.rows.end);
        QVERIFY(needed[3].rows.begin < needed[2].rows.begin && needed[3].rows.end > needed[2].rows.end);
        QVERIFY(needed[3].rows.size() < 24);
    }

    void addressesAloneGiveWhatTheNotesSay()
    {
        for (const SharedCompilation& compilation :
             {bottleneck(), test::compiled("nets/cascade_separable", "u55-128-size"),
              test::compiled("nets/cascade_conv_chain", "u55-128-size")}) {
            const SharedCompilation inspected = readBack(*compilation);
            const Analysis& noted = compilation->analysis;
            const Analysis& inferred = inspected->analysis;
            QVERIFY(!ringsOf(noted).empty());
            QCOMPARE(ringsOf(inferred), ringsOf(noted));
            QCOMPARE(inferred.operations.size(), noted.operations.size());
            QCOMPARE(inferred.cascades.size(), noted.cascades.size());
            for (const CascadeId id : noted.cascades.ids()) {
                QCOMPARE(inferred.cascades[id].bottomUp, noted.cascades[id].bottomUp);
            }
            QCOMPARE(inferred.sram().peaks.at(0).liveBytes, noted.sram().peaks.at(0).liveBytes);
        }
    }

    void velasWholeTensorsFillItsArena()
    {
        // Without stripes, a chain's peak is one layer's input and output, and Vela's arena is just that.
        const SharedCompilation inspected = test::inspectedVela(test::caseNamed("nets/cascade_pools"), "u55-128-perf");
        QVERIFY(inspected->analysis.cascades.empty());
        QCOMPARE(inspected->analysis.sram().peaks.at(0).liveBytes, inspected->program.arenaBytes);
    }
};

WEIR_TEST(TestRolling)
#include "test_rolling.moc"
