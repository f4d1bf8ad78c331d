#include "app/live/record_dialog.h"

#include "app/live/counter_picker.h"
#include "app/live/launched_program.h"
#include "app/window/path_dialog.h"
#include "app/window/settings.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>

#include <unistd.h>

namespace wideshot {

namespace {

constexpr auto kernelSetting = "record/kernel";

QString shellWord(QString text)
{
    static const QRegularExpression plain(R"(\A[\w@%+=:,./-]+\z)");
    return plain.match(text).hasMatch() ? text : u'\'' + text.replace(u'\'', QStringLiteral("'\\''")) + u'\'';
}

QString withHomeExpanded(const QString &path)
{
    return path == u"~" || path.startsWith(u"~/") ? QDir::homePath() + path.mid(1) : path;
}

bool isTaken(const std::filesystem::path &path)
{
    std::error_code unreachable;
    return std::filesystem::exists(std::filesystem::symlink_status(path, unreachable));
}

} // namespace

RecordDialog::RecordDialog(QWidget *parent)
    : QDialog(parent), m_kernel(new QCheckBox(tr("System calls, interrupts, sleep and page faults"))),
      m_advice(plainLabel({})), m_picker(new CounterPicker(CounterPicker::Defaults::Implied)),
      m_commandLine(new QPlainTextEdit), m_fault(plainLabel({}, "error"))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("New Recording"));
    auto *form = new QFormLayout;
    addProgramRows(*form);
    addRecordingRows(*form);

    m_commandLine->setAccessibleName(tr("The same in a terminal"));
    m_commandLine->setReadOnly(true);
    m_commandLine->setTabChangesFocus(true);
    m_commandLine->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_commandLine->setFixedHeight((2 * m_commandLine->fontMetrics().lineSpacing()) + 12);
    setRole(*m_commandLine, "code");
    m_advice->setWordWrap(true);
    m_advice->setAlignment(Qt::AlignTop);
    m_advice->setFixedHeight((2 * fontMetrics().lineSpacing()) + 2);
    form->addRow(tr("In a terminal"), m_commandLine);
    form->addRow(QString(), m_advice);

    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(tr("&Record"), QDialogButtonBox::AcceptRole)->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    m_fault->setWordWrap(true);
    auto *foot = new QHBoxLayout;
    foot->addWidget(m_fault, 1);
    foot->addWidget(buttons);

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 16, 16, 12);
    layout->addLayout(form, 1);
    layout->addLayout(foot);
    resize(QSize(860, 640).boundedTo(parent->size() * 0.95));
    m_fields.at(Field::Command)->setFocus();
    refresh();
}

QLineEdit *RecordDialog::makeField(Field field, const char *key, const QString &name, const QString &placeholder)
{
    auto *edit = new QLineEdit;
    edit->setObjectName(QStringLiteral("record/") + QLatin1String(key));
    edit->setAccessibleName(name);
    edit->setPlaceholderText(placeholder);
    edit->setText(setting(edit->objectName()).toString());
    connect(edit, &QLineEdit::textChanged, this, &RecordDialog::refresh);
    return m_fields[field] = edit;
}

void RecordDialog::addProgramRows(QFormLayout &form)
{
    form.addRow(tr("&Command"), makeField(Field::Command, "command", tr("Command"),
                                          tr("As in a shell, such as: mpirun -n 4 ./app 'my input'")));
    auto *browse = new QPushButton(tr("C&hoose…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this] {
        askForPaths(*this, tr("Folder to Run In"), QFileDialog::Directory, {folder() / "."},
                    [this](const RunPaths &paths) { m_fields.at(Field::Folder)->setText(pathText(paths.front())); });
    });
    auto *row = new QHBoxLayout;
    row->addWidget(makeField(Field::Folder, "folder", tr("Folder"), QDir::currentPath()), 1);
    row->addWidget(browse);
    form.addRow(tr("Run in"), row);
    form.addRow(tr("&Save as"), makeField(Field::Output, "output", tr("Output"), {}));
}

void RecordDialog::addRecordingRows(QFormLayout &form)
{
    const auto addRow = [&](const QString &title, QWidget *field, const QString &after) {
        auto *row = new QHBoxLayout;
        row->addWidget(field);
        row->addWidget(plainLabel(after), 1);
        auto *label = new QLabel(title);
        label->setBuddy(field);
        form.addRow(label, row);
    };
    const auto addShort = [&](const QString &title, QLineEdit *edit, const QString &after) {
        edit->setFixedWidth(10 * fontMetrics().averageCharWidth());
        addRow(title, edit, after);
    };
    addShort(tr("&Functions"), makeField(Field::Sampling, "sampling", tr("Sampling"), tr("off")),
             tr("samples of the call stack a second. 1000 suits most programs"));
    m_kernel->setChecked(setting(kernelSetting).toBool());
    connect(m_kernel, &QCheckBox::toggled, this, &RecordDialog::refresh);
    addRow(tr("&Kernel time"), m_kernel, {});
    form.addRow(tr("&Probes"),
                makeField(Field::Probes, "probes", tr("Probes"), tr("Routines to time, such as: write, ./app:solve")));
    addShort(tr("&Interval"), makeField(Field::Interval, "interval", tr("Interval"), QStringLiteral("50ms")),
             tr("between the samples of counters"));
    form.addRow(tr("Cou&nters"), makeField(Field::Counters, "counters", tr("Counters"),
                                           tr("Besides CPU time, memory, I/O and the network. Tick them below")));
    m_picker->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    form.addRow(QString(), m_picker);
    connect(m_fields.at(Field::Counters), &QLineEdit::editingFinished, this,
            [this] { m_picker->setTicked(counters()); });
    connect(m_picker, &CounterPicker::toggled, this, [this](const QString &name, bool isTicked) {
        QStringList names = counters();
        names.removeAll(name);
        if (isTicked)
            names.append(name);
        m_fields.at(Field::Counters)->setText(names.join(QStringLiteral(", ")));
        m_picker->setTicked(names);
    });
    m_picker->setTicked(counters());
}

QString RecordDialog::textOf(Field field) const
{
    return m_fields.at(field)->text().trimmed();
}

QStringList RecordDialog::counters() const
{
    static const QRegularExpression separator(R"([,\s]+)");
    return textOf(Field::Counters).split(separator, Qt::SkipEmptyParts);
}

std::filesystem::path RecordDialog::folder() const
{
    return pathOf(QDir::cleanPath(QDir::current().absoluteFilePath(withHomeExpanded(textOf(Field::Folder)))));
}

// A name that is taken gets a number, as an earlier recording is never replaced.
QString RecordDialog::output() const
{
    const QString suffix = QStringLiteral(".wsrec");
    QString stem = textOf(Field::Output).isEmpty() ? QStringLiteral("run")
                                                   : QDir::cleanPath(withHomeExpanded(textOf(Field::Output)));
    if (stem.endsWith(suffix))
        stem.chop(suffix.size());
    QString name = stem + suffix;
    for (int number = 2; isTaken(folder() / pathOf(name)); ++number)
        name = stem + u'-' + QString::number(number) + suffix;
    return name;
}

QString RecordDialog::arguments() const
{
    static const QRegularExpression comma(R"(\s*,\s*)");
    QStringList words;
    const auto add = [&](const char *option, const QString &value) {
        if (!value.isEmpty())
            words << QLatin1String(option) << shellWord(value);
    };
    add("-o", output().startsWith(u'-') ? "./" + output() : output());
    add("-I", textOf(Field::Interval));
    add("-e", counters().join(u','));
    if (m_kernel->isChecked())
        words << QStringLiteral("--kernel");
    add("--sample", textOf(Field::Sampling));
    add("--probe", textOf(Field::Probes).split(comma, Qt::SkipEmptyParts).join(u','));
    words << QStringLiteral("--") << textOf(Field::Command);
    return words.join(u' ');
}

QString RecordDialog::commandLine() const
{
    return QStringLiteral("cd %1 && wideshot record %2").arg(shellWord(pathText(folder())), arguments());
}

QString RecordDialog::fault() const
{
    std::error_code unreachable;
    if (textOf(Field::Command).isEmpty())
        return tr("Give the command to record.");
    if (!std::filesystem::is_directory(folder(), unreachable))
        return tr("There is no folder %1.").arg(plainText(folder().native()));
    if (!textOf(Field::Interval).isEmpty() && parseDuration(textOf(Field::Interval).toStdString()).value_or(0) <= 0)
        return tr("The time between counter samples must be one such as 10ms or 1s.");
    if (!textOf(Field::Sampling).isEmpty() && textOf(Field::Sampling).toInt() <= 0)
        return tr("Samples a second must be a number such as 1000, or empty.");
    return {};
}

QString RecordDialog::advice() const
{
    const bool hasProbes = !textOf(Field::Probes).isEmpty();
    if (::geteuid() != 0 && (m_kernel->isChecked() || hasProbes)) {
        return (hasProbes ? tr("Probes need root.")
                          : tr("Without root you get only sleep, preemption and page faults.")) +
               u' ' +
               tr("To have it all, run this line with sudo before \"wideshot\", and watch with Record > Attach.");
    }
    if (!textOf(Field::Sampling).isEmpty() || hasProbes)
        return {};
    return m_kernel->isChecked() ? tr("To see which function the kernel works for, sample the functions too, or build "
                                      "with -finstrument-functions.")
                                 : tr("MPI, OpenMP and instrumented functions are always recorded. Of any other "
                                      "program, this records only counters.");
}

void RecordDialog::refresh()
{
    m_fields.at(Field::Output)->setPlaceholderText(output());
    m_commandLine->setPlainText(commandLine());
    m_advice->setText(advice());
    m_fault->clear();
}

void RecordDialog::accept()
{
    m_fault->setText(fault());
    if (!m_fault->text().isEmpty())
        return;
    for (const auto &[field, edit] : m_fields)
        setSetting(edit->objectName(), edit->text());
    setSetting(kernelSetting, m_kernel->isChecked());
    try {
        const std::filesystem::path recording = folder() / pathOf(output());
        Q_EMIT started({.paths = {recording},
                        .program = std::make_shared<LaunchedProgram>(shellWord(collectorProgram()) + u' ' + arguments(),
                                                                     folder(), recording)});
        QDialog::accept();
    } catch (const std::system_error &error) {
        m_fault->setText(plainText(validUtf8(error.what())));
    }
}

} // namespace wideshot
