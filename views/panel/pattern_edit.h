#pragma once

#include "model/pattern.h"

#include <QLineEdit>

#include <optional>

namespace wideshot {

// A field for a regular expression, which turns red while it holds a bad one. Esc clears it.
class PatternEdit : public QLineEdit
{
    Q_OBJECT

public:
    PatternEdit(const QString &placeholder, const char *iconName);

    // Nothing while the text is empty or bad.
    [[nodiscard]] const std::optional<Pattern> &pattern() const { return m_pattern; }
    [[nodiscard]] std::string expression() const { return m_pattern ? text().toStdString() : std::string(); }
    // What is wrong with the text; empty if nothing is.
    [[nodiscard]] const QString &fault() const { return m_fault; }

Q_SIGNALS:
    void patternChanged();
    void entered(bool isShifted);
    void escaped();

protected:
    bool event(QEvent *event) override;

private:
    void parse();

    std::optional<Pattern> m_pattern;
    QString m_fault;
};

} // namespace wideshot
