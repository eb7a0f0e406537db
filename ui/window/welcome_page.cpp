#include "ui/window/welcome_page.h"

#include "ui/state/workspace.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/window/banner.h"
#include "ui/window/progress_overlay.h"
#include "ui/window/recent_files.h"

#include <QBoxLayout>
#include <QDir>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace weir::ui {
namespace {

class DropFrame : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colours().border, 1.5, Qt::DashLine));
        painter.setBrush(tint(colours().panel, 0.6));
        painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), 12, 12);
    }
};

QLabel* welcomeLabel(const QString& text, const QFont& font, QPalette::ColorRole role)
{
    QLabel* label = plainLabel(text);
    label->setFont(font);
    label->setForegroundRole(role);
    return label;
}

QBoxLayout* fileList(const QString& title)
{
    auto* list = new QVBoxLayout;
    list->setSpacing(2);
    list->setAlignment(Qt::AlignTop);
    list->addWidget(welcomeLabel(title, boldFont(), QPalette::PlaceholderText));
    list->addSpacing(4);
    return list;
}

QToolButton* addFileButton(QBoxLayout& list, const QString& text, const QString& icon)
{
    auto* button = new QToolButton;
    button->setText(' ' + button->fontMetrics().elidedText(text, Qt::ElideMiddle, 260).replace('&', "&&"));
    button->setIcon(themedIcon(icon, &Colours::featureMap));
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setAutoRaise(true);
    list.addWidget(button);
    return button;
}

} // namespace

WelcomePage::WelcomePage(Workspace& workspace, const RecentFiles& recentFiles)
{
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);

    auto* lists = new QHBoxLayout;
    lists->setContentsMargins(12, 0, 12, 0);
    lists->addLayout(makeExamples(), 1);
    lists->addLayout(makeRecent(recentFiles.paths()), 1);

    auto* card = new QWidget;
    card->setFixedWidth(640);
    auto* content = new QVBoxLayout(card);
    content->setSpacing(22);
    content->addWidget(makeDropTarget());
    content->addLayout(lists);

    auto* page = new QVBoxLayout(this);
    page->setContentsMargins(0, 0, 0, 0);
    page->addWidget(new Banner(workspace));
    page->addStretch(2);
    page->addWidget(card, 0, Qt::AlignHCenter);
    page->addStretch(3);
    new ProgressOverlay(workspace.document(), this);
}

QWidget* WelcomePage::makeDropTarget()
{
    auto* logo = new QLabel;
    logo->setPixmap(applicationIcon().pixmap(QSize(64, 64), devicePixelRatioF()));
    auto* open = new QPushButton(themedIcon("folder2-open"), " Open a model…");
    open->setMinimumSize(170, 34);
    connect(open, &QPushButton::clicked, this, &WelcomePage::openRequested);

    auto* frame = new DropFrame;
    auto* column = new QVBoxLayout(frame);
    column->setContentsMargins(24, 36, 24, 36);
    column->setSpacing(12);
    for (QWidget* part : std::initializer_list<QWidget*>{
             logo, welcomeLabel("Drop a .tflite or .tosa model here", boldFont(1.7), QPalette::Text),
             welcomeLabel("See whether it fits your board's SRAM, flash and deadline, and what would make it fit.",
                          font(), QPalette::Text),
             open,
             welcomeLabel("Files compiled by Vela, ExecuTorch's .pte and .weir projects open too.", font(),
                          QPalette::PlaceholderText)}) {
        column->addWidget(part, 0, Qt::AlignHCenter);
    }
    return frame;
}

QBoxLayout* WelcomePage::makeExamples()
{
    QBoxLayout* list = fileList("Examples");
    for (const QString& name : exampleNames()) {
        connect(addFileButton(*list, name, "graph-up"), &QToolButton::clicked, this,
                [this, name] { Q_EMIT exampleChosen(name); });
        QLabel* summary = welcomeLabel(exampleSummary(name), font(), QPalette::PlaceholderText);
        summary->setContentsMargins(24, 0, 0, 5);
        list->addWidget(summary);
    }
    return list;
}

QBoxLayout* WelcomePage::makeRecent(const QStringList& paths)
{
    QBoxLayout* list = fileList("Recent");
    for (const QString& path : paths) {
        const QFileInfo file(path);
        QToolButton* button = addFileButton(*list, file.dir().dirName() + '/' + file.fileName(), "file-earmark");
        button->setToolTip(plainToolTip(path));
        connect(button, &QToolButton::clicked, this, [this, path] { Q_EMIT fileChosen(path); });
    }
    if (paths.isEmpty()) {
        list->addWidget(
            welcomeLabel("The files that you open will be listed here.", font(), QPalette::PlaceholderText));
    }
    return list;
}

} // namespace weir::ui
