#include "window_fixture.h"

#include "base/files.h"
#include "base/invariant.h"
#include "support/cases.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "ui/theme/text.h"

#include <QAbstractItemView>

#include <QLabel>
#include <QPaintEngine>
#include <QPainter>
#include <QTest>

namespace weir::test {
namespace {

const bool usesWidgets = registerApplication([](int& argc, char** argv) {
    static const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.filePath("config").toLocal8Bit());
    qputenv("XDG_DATA_HOME", home.filePath("data").toLocal8Bit());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QApplication::setOrganizationName("weir");
    return std::make_unique<QApplication>(argc, argv);
});

class TextRecorder : public QPaintDevice, private QPaintEngine {
public:
    explicit TextRecorder(const QWidget& widget) : QPaintEngine(AllFeatures), m_like(widget) {}

    [[nodiscard]] QPaintEngine* paintEngine() const override { return const_cast<TextRecorder*>(this); }

    std::vector<std::pair<QPoint, QString>> texts;

private:
    [[nodiscard]] int metric(PaintDeviceMetric which) const override
    {
        switch (which) {
        case PdmWidth: return m_like.width();
        case PdmHeight: return m_like.height();
        case PdmDevicePixelRatio: return 1;
        case PdmDevicePixelRatioScaled: return static_cast<int>(devicePixelRatioFScale());
        default: return m_like.logicalDpiX();
        }
    }

    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override { return true; }
    [[nodiscard]] Type type() const override { return User; }
    void updateState(const QPaintEngineState& /*state*/) override {}
    void drawPixmap(const QRectF& /*to*/, const QPixmap& /*pixmap*/, const QRectF& /*from*/) override {}
    void drawPath(const QPainterPath& /*path*/) override {}
    void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override {}

    void drawTextItem(const QPointF& place, const QTextItem& item) override
    {
        texts.emplace_back(painter()->transform().map(place).toPoint(), item.text());
    }

    const QWidget& m_like;
};

} // namespace

WindowFixture::WindowFixture()
{
    window.show();
    window.activateWindow();
    if (!QTest::qWaitForWindowActive(&window)) {
        throw std::runtime_error("the window did not open");
    }
}

Settings WindowFixture::smallest()
{
    return {defaultTarget(Accelerator::U55x128), Strategy::Size};
}

void WindowFixture::open(const std::filesystem::path& file, const Settings& settings)
{
    document().open(
        file, [settings](const Model&) { return ui::Tuning{{.accelerator = settings.target.accelerator}, settings}; });
    settle();
    if (!document().compilation()) {
        throw std::runtime_error("not compiled: " + document().error().toStdString());
    }
    window.revealView("schedule");
    QCoreApplication::processEvents();
}

void WindowFixture::open(const Model& built, const Settings& settings)
{
    ensure(writeFile(path("built.tflite"), *loadBuilt(built)->file).has_value(), "cannot write the model");
    open(path("built.tflite"), settings);
}

void WindowFixture::change(const std::function<void(Settings&)>& edit)
{
    ui::Tuning tuning = document().tuning();
    edit(tuning.settings);
    document().setTuning(tuning);
    settle();
}

void WindowFixture::settle()
{
    if (!QTest::qWaitFor([this] { return !document().job().isRunning(); }, 120'000)) {
        throw std::runtime_error("the document never settled");
    }
    QCoreApplication::processEvents();
}

std::filesystem::path WindowFixture::path(const std::string& name) const
{
    return ui::pathFrom(m_folder.path()) / name;
}

QString WindowFixture::banner() const
{
    for (const QWidget* banner : window.findChildren<QWidget*>("banner")) {
        if (banner->isVisible()) {
            return banner->findChild<QLabel*>()->text();
        }
    }
    return {};
}

void WindowFixture::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    QTest::keyClick(window.windowHandle(), key, modifiers);
}

void WindowFixture::click(QWidget& widget, QPoint point, Qt::MouseButton button)
{
    hover(widget, point);
    QTest::mouseClick(window.windowHandle(), button, {}, widget.mapTo(&window, point));
}

void WindowFixture::hover(QWidget& widget, QPoint point)
{
    QTest::mouseMove(window.windowHandle(), widget.mapTo(&window, point));
}

void WindowFixture::drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers)
{
    hover(widget, from);
    QTest::mousePress(window.windowHandle(), Qt::LeftButton, modifiers, widget.mapTo(&window, from));
    hover(widget, (from + to) / 2);
    hover(widget, to);
    QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, modifiers, widget.mapTo(&window, to));
}

void WindowFixture::clickRow(QAbstractItemView& view, int row, int column)
{
    const QModelIndex index = view.model()->index(row, column);
    view.scrollTo(index);
    click(*view.viewport(), view.visualRect(index).center());
}

Model residualNet()
{
    ModelBuilder net;
    const TensorId stem = net.conv(net.input({1, 32, 32, 16}), 16, {.kernel = 3});
    const TensorId branch = net.conv(net.conv(stem, 64, {.kernel = 3}), 16, {.kernel = 3});
    return net.finish({net.conv(net.add(stem, branch), 16, {.kernel = 3})});
}

QString textIn(const QAbstractItemView& view)
{
    QStringList lines;
    for (int row = 0; row < view.model()->rowCount(); ++row) {
        QStringList cells;
        for (int column = 0; column < view.model()->columnCount(); ++column) {
            cells << view.model()->index(row, column).data().toString();
        }
        lines << cells.join('\t');
    }
    return lines.join('\n');
}

std::vector<std::pair<QPoint, QString>> textsDrawnBy(QWidget& widget)
{
    TextRecorder recorder(widget);
    QPainter painter(&recorder);
    widget.render(&painter);
    return recorder.texts;
}

} // namespace weir::test
