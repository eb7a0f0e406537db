#include "ui/window/pictures.h"

#include "base/files.h"
#include "report/headline.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/view.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QBuffer>
#include <QFileDialog>
#include <QPainter>
#include <QPdfWriter>
#include <QPointer>
#include <QSvgGenerator>

namespace weir::ui {
namespace {

constexpr const char* leftOutProperty = "isLeftOutOfPictures";

/// While it lives, a view has no buttons, boxes or fields.
class WithoutControls {
public:
    explicit WithoutControls(QWidget& view) : m_focus(QApplication::focusWidget())
    {
        static constexpr std::array types = {"QAbstractButton", "QComboBox", "QLineEdit", "QSlider",
                                             "QAbstractSpinBox"};
        for (QWidget* part : view.findChildren<QWidget*>()) {
            const bool isControl = part->property(leftOutProperty).toBool() ||
                                   std::ranges::any_of(types, [&](const char* type) { return part->inherits(type); });
            if (isControl && part->isVisible()) {
                part->hide();
                m_hidden << part;
            }
        }
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }

    WithoutControls(const WithoutControls&) = delete;
    WithoutControls& operator=(const WithoutControls&) = delete;

    ~WithoutControls()
    {
        for (const QPointer<QWidget>& part : m_hidden) {
            if (part) {
                part->show();
            }
        }
        if (m_focus) {
            m_focus->setFocus();
        }
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }

private:
    QPointer<QWidget> m_focus;
    QList<QPointer<QWidget>> m_hidden;
};

/// Null for the window itself.
const Document* documentAround(const QWidget& view)
{
    for (QWidget* outer = view.parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (auto* window = qobject_cast<MainWindow*>(outer)) {
            return &window->workspace().document();
        }
    }
    return nullptr;
}

QString settingsCaption(const Compilation& compilation)
{
    const Target& target = compilation.settings.target;
    QStringList parts = {qString((target.board ? target.board->title + ": " : "") + report::targetPhrase(target)),
                         qString("SRAM " + report::kibPhrase(compilation.needs.sramBytes) + " in all"),
                         qString("time " + report::inferenceTimePhrase(compilation.needs)),
                         qString("flash " + report::kibPhrase(compilation.needs.flashBytes))};
    if (compilation.settings.edits != ModelEdits()) {
        parts << "with edits to the model's ends";
    }
    if (!compilation.fits) {
        parts << qString(report::headlineOf(compilation).detail);
    }
    return parts.join("  ·  ");
}

/// A widget under its caption, if it has one.
class Picture {
public:
    explicit Picture(QWidget& widget) : m_widget(widget), m_view(dynamic_cast<View*>(&widget))
    {
        m_size = m_view != nullptr ? m_view->pictureSize() : widget.size();
        if (const Document* document = documentAround(widget)) {
            m_title = widget.accessibleName() + ": " + pathText(document->path().filename());
            m_details = document->compilation() ? settingsCaption(*document->compilation()) : "";
            m_size.setWidth(std::max(m_size.width(), 320));
            m_detailsBox = widget.fontMetrics().boundingRect(
                {margin, margin + QFontMetrics(boldFont(1.2)).height() + 2, m_size.width() - 2 * margin, 0},
                Qt::TextWordWrap, m_details);
            m_detailsBox.setWidth(m_size.width() - 2 * margin);
            m_captionHeight = m_detailsBox.bottom() + margin;
            m_size.rheight() += m_captionHeight;
        }
    }

    [[nodiscard]] QSize size() const { return m_size; }
    [[nodiscard]] const QWidget& widget() const { return m_widget; }

    void paintOn(QPaintDevice& device) const
    {
        QPainter painter(&device);
        painter.fillRect(QRect(QPoint(), m_size), colours().background);
        if (m_captionHeight > 0) {
            painter.setFont(boldFont(1.2));
            painter.setPen(colours().text);
            painter.drawText(margin, margin + painter.fontMetrics().ascent(),
                             painter.fontMetrics().elidedText(m_title, Qt::ElideMiddle, m_detailsBox.width()));
            painter.setFont(m_widget.font());
            painter.setPen(colours().mutedText);
            painter.drawText(m_detailsBox, Qt::TextWordWrap | Qt::TextDontClip, m_details);
            painter.fillRect(0, m_captionHeight - 1, m_size.width(), 1, colours().grid);
            painter.translate(0, m_captionHeight);
        }
        m_view != nullptr ? m_view->paintPicture(painter) : m_widget.render(&painter);
    }

private:
    static constexpr int margin = 10;

    QWidget& m_widget;
    View* m_view;
    QSize m_size;
    QString m_title;
    QString m_details;
    QRect m_detailsBox;
    int m_captionHeight = 0;
};

void writePng(const Picture& picture, QBuffer& buffer)
{
    // A whole graph is large enough as it is.
    const bool isHuge = picture.size().height() > 2 * picture.widget().window()->height();
    const double ratio = isHuge ? 1 : picture.widget().devicePixelRatioF();
    QPixmap pixmap(picture.size() * ratio);
    pixmap.setDevicePixelRatio(ratio);
    picture.paintOn(pixmap);
    pixmap.save(&buffer, "PNG");
}

void writeSvg(const Picture& picture, QBuffer& buffer)
{
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(picture.size());
    generator.setViewBox(QRect(QPoint(), picture.size()));
    generator.setResolution(picture.widget().logicalDpiX());
    generator.setTitle(picture.widget().accessibleName());
    generator.setDescription("Drawn by Weir");
    picture.paintOn(generator);
}

void writePdf(const Picture& picture, QBuffer& buffer)
{
    const int dotsPerInch = picture.widget().logicalDpiX();
    QPdfWriter writer(&buffer);
    writer.setCreator("Weir");
    writer.setResolution(dotsPerInch);
    writer.setPageSize(QPageSize(QSizeF(picture.size()) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    picture.paintOn(writer);
}

} // namespace

void leaveOutOfPictures(QWidget& widget)
{
    widget.setProperty(leftOutProperty, true);
}

Result<> savePicture(QWidget& view, const QString& path)
{
    const QString suffix = QFileInfo(path).suffix().toLower();
    const auto write = suffix == "png" ? writePng : suffix == "svg" ? writeSvg : suffix == "pdf" ? writePdf : nullptr;
    if (write == nullptr) {
        return fail("{}: a picture's name must end in .png, .svg or .pdf", path.toStdString());
    }
    std::optional<WithoutControls> bare;
    if (!view.isWindow()) {
        bare.emplace(view);
    }
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    write(Picture(view), buffer);
    return writeFile(pathFrom(path), std::string_view(buffer.data().constData(), buffer.data().size()));
}

void choosePictureFile(const Document& document, QWidget& view, const QString& suggestedName)
{
    QFileDialog dialog(view.window(), "Save a picture");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters({"PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)"});
    dialog.setDefaultSuffix("png");
    dialog.selectFile(suggestedName);
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&dialog](const QString& filter) { dialog.setDefaultSuffix(filter.left(3).toLower()); });
    if (dialog.exec() != QDialog::Accepted) {
        return;
    }
    const QString path = dialog.selectedFiles().front();
    const Result<> saved = document.checkNotAnInput(pathFrom(path)).and_then([&] { return savePicture(view, path); });
    if (!saved) {
        std::ignore =
            askPlainly(view.window(), "The picture was not saved", qString(saved.error().message), QMessageBox::Ok);
    }
}

} // namespace weir::ui
