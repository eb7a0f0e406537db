#include "formats/formats.h"
#include "npu/read_program.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/cascade/diagram_widget.h"
#include "ui/widgets/painting.h"
#include "window_fixture.h"

#include <QAbstractItemView>
#include <QTest>

using namespace weir;
using namespace weir::ui;

namespace {

/// The commands in the bytes that would be exported, with none of the compiler's notes.
program::Program exportedProgram(const Compilation& compilation)
{
    return npu::readProgram(formats::readModel(compilation.file).value()).value();
}

std::vector<program::Kernel> kernelsIn(const program::Program& program)
{
    std::vector<program::Kernel> kernels;
    for (const program::Command& command : program.segments.front().commands) {
        kernels.push_back(std::get<program::Kernel>(command.action));
    }
    return kernels;
}

void forEachBrick(const program::FeatureMap& map, Extent size, const std::function<void(Bytes)>& visit)
{
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            for (int c = 0; c < size.depth; c += program::brickDepth) {
                visit(map.addressOf(y, x, c));
            }
        }
    }
}

/// By replaying the addresses backwards: a brick is live from its write to its last read, or to the end.
std::vector<Bytes> liveBytesOf(const program::Program& program, Bytes outputBytes)
{
    std::set<Bytes> live;
    const Bytes output = program.offsets.at(program.segments.front().outputs.front());
    for (Bytes address = output; address < output + outputBytes; address += program::brickDepth) {
        live.insert(address);
    }
    const std::vector<program::Kernel> kernels = kernelsIn(program);
    std::vector<Bytes> totals(kernels.size());
    for (auto step = kernels.size(); step-- > 0;) {
        const program::Kernel& kernel = kernels[step];
        std::set<Bytes> during = live;
        forEachBrick(kernel.ofm, kernel.size, [&](Bytes address) { live.erase(address); });
        forEachBrick(kernel.ifm, kernel.ifmSize(), [&](Bytes address) { live.insert(address); });
        if (kernel.readsIfm2()) {
            forEachBrick(kernel.ifm2, kernel.ifm2Size(), [&](Bytes address) { live.insert(address); });
        }
        during.insert(live.begin(), live.end());
        totals[step] = std::ssize(during) * program::brickDepth;
    }
    return totals;
}

/// So that the stream holds only kernels.
Settings withoutTransfers()
{
    Settings settings = test::WindowFixture::smallest();
    settings.disabled = {Technique::WeightBuffering, Technique::Prefetch};
    return settings;
}

int bandPixelsIn(const QImage& image, int x, const QRect& area)
{
    int count = 0;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        count +=
            static_cast<int>(std::count_if(analyse::allBands.begin(), analyse::allBands.end(), [&](analyse::Band band) {
                return image.pixelColor(x, y) == colourOf(band);
            }));
    }
    return count;
}

} // namespace

/// What is drawn, against what the exported file does.
class TestAgreement : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theChartRisesToTheFilesPeak_data()
    {
        QTest::addColumn<bool>("smallest");
        QTest::newRow("cascades and overlays") << true;
        QTest::newRow("whole layers") << false;
    }

    void theChartRisesToTheFilesPeak()
    {
        QFETCH(bool, smallest);
        Settings settings = withoutTransfers();
        if (!smallest) {
            settings.disabled.insert({Technique::Cascades, Technique::Overlay});
        }
        test::WindowFixture fixture;
        fixture.open(test::residualNet(), settings);
        const program::Program file = exportedProgram(*fixture.document().compilation());
        const std::vector<Bytes> live = liveBytesOf(file, 32 * 32 * 16);
        const Bytes peak = *std::max_element(live.begin(), live.end());

        fixture.selection().setCursor(0);
        const Viewport& viewport = fixture.plot().tracks()->charts.front().viewport();
        const QImage image = fixture.plot().widget()->grab().toImage();
        int tallest = 0;
        for (int x = viewport.area.left(); x <= viewport.area.right(); ++x) {
            tallest = std::max(tallest, bandPixelsIn(image, x, viewport.area));
        }
        const double wanted = static_cast<double>(peak) / viewport.topBytes * viewport.area.height();
        QVERIFY2(std::abs(tallest - wanted) <= 1.5, qPrintable(QString("%1 pixels, not %2").arg(tallest).arg(wanted)));

        const QString sum = test::textIn(fixture.partOf<QAbstractItemView>("inspector"));
        QVERIFY2(sum.startsWith("SRAM peak\t" + bytesText(peak)), qPrintable(sum));
        QVERIFY2(sum.contains("SRAM planned\t= " + bytesText(file.arenaBytes)), qPrintable(sum));
    }

    void aPeakNarrowerThanAPixelIsKept()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        const Tracks& tracks = *fixture.plot().tracks();
        const analyse::MemoryUse& memory = fixture.analysis().sram();
        for (const int width : {1, 3, 10, 47}) {
            Bytes highest = 0;
            int covered = 0;
            for (const auto& column :
                 tracks.profiles.front().columns(tracks.axis, {{0, 0, width, 9}, {0, tracks.length()}})) {
                highest = std::max(highest, memory.live[column.step].total());
                covered += column.width;
            }
            QCOMPARE(highest, memory.peaks.front().liveBytes);
            QCOMPARE(covered, width);
        }
    }

    void eachSlotShowsTheRowThatTheFilePutThere()
    {
        Settings settings = withoutTransfers();
        settings.disabled.insert({Technique::BottomUp, Technique::Overlay});
        ModelBuilder net;
        const TensorId wide = net.conv(net.conv(net.input({1, 24, 16, 16}), 64, {.kernel = 3}), 64, {.kernel = 3});
        test::WindowFixture fixture;
        fixture.open(net.finish({net.conv(wide, 16, {.kernel = 3})}), settings);
        auto& widget = fixture.partOf<DiagramWidget>("cascade");

        // A layer is known by its weights, and writes its rows in order.
        std::map<Bytes, int> rowsWritten;
        std::vector<std::map<Bytes, int>> rowAt(1);
        for (const program::Kernel& kernel : kernelsIn(exportedProgram(*fixture.document().compilation()))) {
            rowAt.push_back(rowAt.back());
            for (int y = 0; y < kernel.size.height; ++y) {
                rowAt.back()[kernel.ofm.addressOf(y, 0, 0)] = rowsWritten[kernel.weights.cores[0].begin]++;
            }
        }

        int compared = 0;
        const analyse::Cascade& cascade = fixture.analysis().cascades.front();
        for (int step = cascade.steps.end - 1; step >= cascade.steps.begin; --step) {
            fixture.selection().setCursor(step + 0.5);
            const auto texts = test::textsDrawnBy(widget);
            for (const BufferId id : cascade.buffers) {
                const analyse::Buffer& buffer = fixture.analysis().buffers[id];
                for (int slot = 0; buffer.kind == program::BufferKind::Rolling && slot < buffer.slots; ++slot) {
                    const QRect box = widget.diagram()->slotBox(id, slot);
                    const auto drawn =
                        std::find_if(texts.begin(), texts.end(), [&](auto& text) { return box.contains(text.first); });
                    const auto row = rowAt[step + 1].find(buffer.bytes.begin + slot * buffer.rowBytes);
                    QCOMPARE(drawn == texts.end() ? QString() : drawn->second,
                             row == rowAt[step + 1].end() ? QString() : QString::number(row->second));
                    ++compared;
                }
            }
        }
        QVERIFY(compared > 100);
    }

    void theAddressMapIsSolidWhereTheFileWrites()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet(), withoutTransfers());
        const AddressMapTrack& map = fixture.plot().tracks()->maps.front();
        const std::vector<program::Kernel> kernels = kernelsIn(exportedProgram(*fixture.document().compilation()));
        for (int step = 0; step < std::ssize(kernels); step += 7) {
            const Interval<double> extent = fixture.plot().tracks()->axis.extentOf({step, step + 1});
            fixture.selection().setVisibleRange(extent);
            const Bytes middle =
                kernels[step].ofm.addressOf(0, kernels[step].size.width / 2, kernels[step].size.depth / 2);
            const Subject under = map.subjectAt({map.viewport().area.center().x(), map.viewport().yOf(middle) - 1});
            QVERIFY(std::holds_alternative<BufferId>(under));
            std::vector<ByteRange> pieces;
            findLiveBytes(fixture.analysis().buffers[fixture.analysis().steps[step].note.output.buffer], step, pieces);
            QVERIFY(std::any_of(pieces.begin(), pieces.end(), [&](ByteRange piece) { return piece.contains(middle); }));
        }
    }
};

WEIR_TEST(TestAgreement)
#include "test_agreement.moc"
