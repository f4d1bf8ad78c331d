#pragma once

#include "tests/app/window_driver.h"

#include <QDir>

namespace wideshot {

// While it exists, the only programs on the PATH are scripts that note their arguments, and no editor is named.
class MockEditor
{
public:
    MockEditor(const QString &folder, const QString &program) : m_folder(folder + "/bin"), m_path(qgetenv("PATH"))
    {
        QDir().mkpath(m_folder.path());
        qputenv("PATH", QFile::encodeName(m_folder.path()));
        for (const char *variable : {"VISUAL", "EDITOR", "TERMINAL"})
            qunsetenv(variable);
        install(program);
    }
    ~MockEditor() { qputenv("PATH", m_path); }
    Q_DISABLE_COPY_MOVE(MockEditor)

    void install(const QString &program) const
    {
        QFile script(m_folder.filePath(program));
        if (!script.open(QIODevice::WriteOnly) || !script.setPermissions(script.permissions() | QFile::ExeOwner))
            throw std::runtime_error("cannot write the mock editor");
        script.write("#!/bin/sh\nIFS='|'\nprintf '%s\\n' \"$*\" >> \"${0%/*}/calls\"\n");
    }

    // Of the next start, with | between them.
    QString nextArguments()
    {
        QStringList calls;
        WindowDriver::await("the editor", [&] {
            QFile file(m_folder.filePath("calls"));
            calls = QString::fromUtf8(file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray()).split(u'\n');
            return calls.size() > m_seen + 1;
        });
        return calls[m_seen++];
    }

private:
    QDir m_folder;
    QByteArray m_path;
    qsizetype m_seen = 0;
};

} // namespace wideshot
