#include "ui/tuner/history.h"

#include "settings/setting_table.h"
#include "ui/theme/text.h"

#include <QScopedValueRollback>

namespace weir::ui {

class History::Step : public QUndoCommand {
public:
    Step(History& history, Choices before, Choices after)
        : QUndoCommand(qString(nameOfChange(before.settings, after.settings))), m_history(history),
          m_before(std::move(before)), m_after(std::move(after))
    {
    }

    void undo() override { m_history.restore(m_before); }
    void redo() override { m_history.restore(m_after); }

private:
    History& m_history;
    Choices m_before;
    Choices m_after;
};

History::History(Document& document, QObject* parent) : QObject(parent), m_document(document)
{
    connect(&document, &Document::choicesChanged, this, &History::record);
    // Pins name operators by index, which means something else in another model.
    connect(&document, &Document::modelChanged, this, [this] {
        m_stack.clear();
        m_beforeGesture.reset();
    });
}

void History::beginGesture()
{
    m_beforeGesture = m_document.choices();
}

void History::endGesture()
{
    if (const std::optional<Choices> before = std::exchange(m_beforeGesture, std::nullopt)) {
        record(*before);
    }
}

void History::record(const Choices& before)
{
    if (!m_isRestoring && !m_beforeGesture && before != m_document.choices()) {
        m_stack.push(new Step(*this, before, m_document.choices()));
    }
}

void History::restore(const Choices& choices)
{
    const QScopedValueRollback restoring(m_isRestoring, true);
    m_document.setChoices(choices);
}

} // namespace weir::ui
