#include "ui/views/bottlenecks/bottlenecks_view.h"

#include "report/bottlenecks.h"
#include "ui/theme/text.h"
#include "ui/widgets/flat_button.h"
#include "ui/widgets/wording.h"

#include <QGridLayout>
#include <QLabel>

namespace weir::ui {
namespace {

/// A compiled file has no smaller schedule to speak of.
QString sramSentence(const Compilation& compilation)
{
    const analyse::MemoryUse& sram = compilation.analysis.sram();
    const QString least = qString(report::leastSramSentence(compilation));
    if (!least.isEmpty() || sram.peaks.empty()) {
        const Target& target = compilation.settings.target;
        const bool isPlanAlone = !least.isEmpty() && isInSram(target, target.arenaPort);
        const char* rest =
            compilation.isTosa() ? " ExecuTorch's own memory comes on top." : " The runtime's part comes on top.";
        return least + (isPlanAlone ? rest : "");
    }
    const analyse::Peak& peak = sram.peaks.front();
    const LayerId layer = compilation.analysis.steps[peak.step].layer;
    return QString("The peak of %1, %2, is %3.")
        .arg(qString(sram.name), bytesText(peak.liveBytes),
             exists(layer) ? "at " + layerText(compilation.analysis, layer) : "between layers");
}

QString cascadesSentence(const analyse::Analysis& analysis)
{
    if (analysis.cascades.empty()) {
        return analysis.totals.npuRegions > 0 ? "This schedule has no cascades: every layer runs whole." : "";
    }
    const auto layers =
        std::ranges::count_if(analysis.layers, [](const analyse::Layer& layer) { return exists(layer.cascade); });
    return QString("This schedule runs %1 a few rows at a time, in %2.")
        .arg(countOf(layers, "layer"), countOf(std::ssize(analysis.cascades), "cascade"));
}

} // namespace

BottlenecksView::BottlenecksView(Workspace& workspace)
    : View(workspace), m_grid(new QGridLayout(this)), m_time(addRow("timeBound", "stopwatch", "Layers", "layers")),
      m_sram(addRow("leastSram", "memory", "Timeline", "timeline")),
      m_cascades(addRow("cascadeCount", "layers", "Cascades", "cascade"))
{
    m_grid->setContentsMargins(10, 5, 6, 5);
    m_grid->setHorizontalSpacing(9);
    m_grid->setVerticalSpacing(4);
    m_grid->setColumnStretch(1, 1);
}

BottlenecksView::Row BottlenecksView::addRow(const char* name, const QString& icon, const QString& linkText,
                                             const QString& view)
{
    auto* link = new FlatButton(FlatButton::Look::Link, linkText + " ›");
    connect(link, &QToolButton::clicked, this, [this, view] { workspace().revealView(view); });
    Row row{icon, new QLabel, plainLabel(), link};
    row.sentence->setObjectName(name);
    row.sentence->setWordWrap(true);
    row.sentence->setContentsMargins(0, 2, 0, 2);
    row.sentence->setTextInteractionFlags(Qt::TextSelectableByMouse);
    row.sentence->setMinimumWidth(1);
    row.icon->setContentsMargins(0, 2, 0, 0);
    const int index = m_grid->count() / 3;
    m_grid->addWidget(row.icon, index, 0, Qt::AlignTop);
    m_grid->addWidget(row.sentence, index, 1);
    m_grid->addWidget(link, index, 2, Qt::AlignTop | Qt::AlignRight);
    return row;
}

void BottlenecksView::Row::show(const QString& text) const
{
    icon->setPixmap(themedIcon(iconName, &Colours::mutedText).pixmap(QSize(15, 15), icon->devicePixelRatioF()));
    sentence->setText(text);
    for (QWidget* part : std::initializer_list<QWidget*>{icon, sentence, link}) {
        part->setVisible(!text.isEmpty());
    }
}

void BottlenecksView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    m_time.show(compilation ? qString(report::timeBoundSentence(*compilation)) : "");
    m_sram.show(compilation ? sramSentence(*compilation) : "");
    m_cascades.show(compilation ? cascadesSentence(compilation->analysis) : "");
}

} // namespace weir::ui
