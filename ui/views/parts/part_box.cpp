#include "ui/views/parts/part_box.h"

#include "base/text.h"
#include "report/executorch.h"
#include "report/table.h"
#include "ui/theme/text.h"

#include <QAbstractItemView>

namespace weir::ui {

PartBox::PartBox(Document& document) : m_document(document)
{
    setObjectName("part");
    setAccessibleName("Method or delegate");
    setToolTip("Show a method of the program, or one of its delegates alone");
    setFocusPolicy(Qt::TabFocus);
    setFixedWidth(fontMetrics().horizontalAdvance("forward: 00 delegates, 00 CPU calls") + 40);
    setMaxVisibleItems(30);
    connect(this, &QComboBox::activated, this,
            [this](int index) { m_document.showPart(pte::Part(m_parts.at(index))); });
    connect(&document, &Document::modelChanged, this, &PartBox::refresh);
    refresh();
}

void PartBox::refresh()
{
    constexpr int widestName = 32;
    clear();
    m_parts.clear();
    setHidden(!m_document.isPte());
    if (!m_document.isPte()) {
        return;
    }
    const pte::Part& shown = *m_document.model()->ptePart;
    for (int index = 0; index < std::ssize(*shown.methods); ++index) {
        const pte::Method& method = (*shown.methods)[index];
        const std::string name = report::elided(printable(method.name), widestName);
        m_parts.push_back({shown.methods, index});
        addItem(qString(name + ": " + report::callsPhrase(method)));
        for (const auto& [delegate, call] : method.ethosCalls()) {
            m_parts.push_back({shown.methods, index, call});
            addItem(qString(fmt::format("{}, delegate {}", name, delegate)));
        }
    }
    setCurrentIndex(static_cast<int>(std::ranges::find(m_parts, shown) - m_parts.begin()));
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 40);
}

} // namespace weir::ui
