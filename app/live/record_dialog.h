#pragma once

#include "app/window/run_window.h"

#include <QDialog>

#include <map>

class QCheckBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace wideshot {

class CounterPicker;

// Record > New: asks for a command and what to record of it, and starts it. It remembers its fields.
class RecordDialog : public QDialog
{
    Q_OBJECT

public:
    explicit RecordDialog(QWidget *parent);

    // What does the same in a terminal.
    [[nodiscard]] QString commandLine() const;
    void accept() override;

Q_SIGNALS:
    void started(const wideshot::WindowRequest &request);

private:
    enum class Field : std::uint8_t { Command, Folder, Output, Interval, Sampling, Probes, Counters };

    [[nodiscard]] QLineEdit *makeField(Field field, const char *key, const QString &name, const QString &placeholder);
    void addProgramRows(QFormLayout &form);
    void addRecordingRows(QFormLayout &form);
    [[nodiscard]] QString textOf(Field field) const;
    [[nodiscard]] QStringList counters() const;
    [[nodiscard]] std::filesystem::path folder() const;
    // Relative to the folder, unless it is absolute.
    [[nodiscard]] QString output() const;
    // What follows `wideshot record`.
    [[nodiscard]] QString arguments() const;
    // Empty if it can be started.
    [[nodiscard]] QString fault() const;
    // What the choices leave out, and how to have it.
    [[nodiscard]] QString advice() const;
    void refresh();

    std::map<Field, QLineEdit *> m_fields;
    QCheckBox *m_kernel;
    QLabel *m_advice;
    CounterPicker *m_picker;
    QPlainTextEdit *m_commandLine;
    QLabel *m_fault;
};

} // namespace wideshot
