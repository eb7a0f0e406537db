#include "ui/window/pictures.h"

#include "base/files.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/view.h"

#include <QBuffer>
#include <QFileDialog>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace weir::ui {
namespace {

QSize sizeOf(const QWidget& widget)
{
    const auto* view = dynamic_cast<const View*>(&widget);
    return view != nullptr ? view->pictureSize() : widget.size();
}

void paintOn(QPaintDevice& device, QWidget& widget)
{
    QPainter painter(&device);
    painter.fillRect(QRect(QPoint(), sizeOf(widget)), colours().background);
    if (auto* view = dynamic_cast<View*>(&widget)) {
        view->paintPicture(painter);
    } else {
        widget.render(&painter);
    }
}

void writePng(QWidget& view, QBuffer& buffer)
{
    if (sizeOf(view) == view.size()) {
        view.grab().save(&buffer, "PNG");
        return;
    }
    QPixmap picture(sizeOf(view));
    paintOn(picture, view);
    picture.save(&buffer, "PNG");
}

void writeSvg(QWidget& view, QBuffer& buffer)
{
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(sizeOf(view));
    generator.setViewBox(QRect(QPoint(), sizeOf(view)));
    generator.setResolution(view.logicalDpiX());
    generator.setTitle(view.accessibleName());
    generator.setDescription("Drawn by Weir");
    paintOn(generator, view);
}

void writePdf(QWidget& view, QBuffer& buffer)
{
    QPdfWriter writer(&buffer);
    writer.setCreator("Weir");
    writer.setResolution(view.logicalDpiX());
    writer.setPageSize(
        QPageSize(QSizeF(sizeOf(view)) / view.logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    paintOn(writer, view);
}

} // namespace

Result<> savePicture(QWidget& view, const QString& path)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "png") {
        writePng(view, buffer);
    } else if (suffix == "svg") {
        writeSvg(view, buffer);
    } else if (suffix == "pdf") {
        writePdf(view, buffer);
    } else {
        return fail("{}: a picture's name must end in .png, .svg or .pdf", path.toStdString());
    }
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
