#include "ui/state/undo_history.h"

#include "settings/setting_table.h"
#include "ui/theme/text.h"

#include <QScopedValueRollback>

namespace weir::ui {

class UndoHistory::Change : public QUndoCommand {
public:
    Change(UndoHistory& history, Tuning before, Tuning after)
        : QUndoCommand(qString(nameOfChange(before.settings, after.settings))), m_history(history),
          m_before(std::move(before)), m_after(std::move(after))
    {
    }

    void undo() override { m_history.restore(m_before); }
    void redo() override { m_history.restore(m_after); }

private:
    UndoHistory& m_history;
    Tuning m_before;
    Tuning m_after;
};

UndoHistory::UndoHistory(Document& document, QObject* parent) : QObject(parent), m_document(document)
{
    connect(&document, &Document::tuningChanged, this, &UndoHistory::record);
    // Pins name operators by index, which means something else in another model.
    connect(&document, &Document::modelChanged, this, [this] {
        m_stack.clear();
        m_beforeGesture.reset();
    });
}

void UndoHistory::beginGesture()
{
    m_beforeGesture = m_document.tuning();
}

void UndoHistory::endGesture()
{
    if (const std::optional<Tuning> before = std::exchange(m_beforeGesture, std::nullopt)) {
        record(*before);
    }
}

void UndoHistory::record(const Tuning& before)
{
    if (!m_isRestoring && !m_beforeGesture && before != m_document.tuning()) {
        m_stack.push(new Change(*this, before, m_document.tuning()));
    }
}

void UndoHistory::restore(const Tuning& tuning)
{
    const QScopedValueRollback restoring(m_isRestoring, true);
    m_document.setTuning(tuning);
}

} // namespace weir::ui
