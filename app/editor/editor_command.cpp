#include "app/editor/editor_command.h"

#include "app/window/settings.h"

#include <QFileInfo>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace wideshot {
namespace {

constexpr auto commandSetting = "editor/command";
constexpr QLatin1String fileMark("{file}");
constexpr QLatin1String lineMark("{line}");

struct KnownEditor
{
    const char *title;
    const char *program;
    const char *arguments = "+{line} {file}";
    bool needsTerminal = false;
};

constexpr auto knownEditors = std::to_array<KnownEditor>({
    {"Visual Studio Code", "code", "--goto {file}:{line}"},
    {"VSCodium", "codium", "--goto {file}:{line}"},
    {"Cursor", "cursor", "--goto {file}:{line}"},
    {"Sublime Text", "subl", "{file}:{line}"},
    {"Kate", "kate", "--line {line} {file}"},
    {"Qt Creator", "qtcreator", "-client {file}:{line}"},
    {"CLion", "clion", "--line {line} {file}"},
    {"PyCharm", "pycharm", "--line {line} {file}"},
    {"Geany", "geany"},
    {"gedit", "gedit"},
    {"GNOME Text Editor", "gnome-text-editor"},
    {"Emacs", "emacs"},
    {"Emacs, a running one", "emacsclient"},
    {"gVim", "gvim"},
    {.title = "Neovim", .program = "nvim", .needsTerminal = true},
    {.title = "Vim", .program = "vim", .needsTerminal = true},
    {"Helix", "hx", "{file}:{line}", true},
    {.title = "micro", .program = "micro", .needsTerminal = true},
    {.title = "nano", .program = "nano", .needsTerminal = true},
    {.title = "vi", .program = "vi", .needsTerminal = true},
});

// Only those that run the words after these as they are. Some others, which x-terminal-emulator may stand for, join
// them into a command for a shell.
constexpr std::array knownTerminals{"gnome-terminal --", "konsole -e", "xfce4-terminal -x", "mate-terminal -x", "kitty",
                                    "alacritty -e",      "foot",       "urxvt -e",          "xterm -e"};

QString programOf(const QString &command)
{
    return QProcess::splitCommand(command).value(0);
}

QString programNameOf(const QString &command)
{
    return QFileInfo(programOf(command)).fileName();
}

bool isInstalled(const QString &command)
{
    return !programOf(command).isEmpty() && !QStandardPaths::findExecutable(programOf(command)).isEmpty();
}

// $TERMINAL goes first, if it is a known one.
std::optional<QString> inTerminal(const QString &command)
{
    QStringList terminals(knownTerminals.begin(), knownTerminals.end());
    const QString wanted = programNameOf(qEnvironmentVariable("TERMINAL"));
    std::stable_partition(terminals.begin(), terminals.end(),
                          [&](const QString &each) { return programOf(each) == wanted; });
    const auto found = std::ranges::find_if(terminals, isInstalled);
    return found == terminals.end() ? std::nullopt : std::optional<QString>(*found + u' ' + command);
}

std::optional<Editor> usableEditor(const QString &title, const QString &command, bool needsTerminal)
{
    if (!faultOfEditorCommand(command).isEmpty())
        return std::nullopt;
    if (!needsTerminal)
        return Editor{title, command};
    const std::optional<QString> whole = inTerminal(command);
    return whole ? std::optional(Editor{QObject::tr("%1 in %2").arg(title, programOf(*whole)), *whole}) : std::nullopt;
}

// By custom, an editor in these variables runs in a terminal and takes +LINE.
std::optional<Editor> editorOfVariable(const char *variable)
{
    static const QRegularExpression withoutWindow(QStringLiteral(R"( (-nw|-t|--tty|--no-window-system)( |$))"));
    const QString start = qEnvironmentVariable(variable).trimmed();
    const QString name = programNameOf(start);
    const auto known =
        std::ranges::find_if(knownEditors, [&](const KnownEditor &each) { return name == each.program; });
    const KnownEditor kind = known != knownEditors.end() ? *known : KnownEditor{.needsTerminal = true};
    if (name.isEmpty())
        return std::nullopt;
    return usableEditor(name, start + u' ' + kind.arguments, kind.needsTerminal || start.contains(withoutWindow));
}

} // namespace

std::vector<Editor> installedEditors()
{
    std::vector<Editor> editors;
    for (const KnownEditor &known : knownEditors) {
        const QString command = QString(known.program) + u' ' + known.arguments;
        if (std::optional<Editor> editor = usableEditor(known.title, command, known.needsTerminal))
            editors.push_back(std::move(*editor));
    }
    return editors;
}

std::optional<Editor> defaultEditor()
{
    for (const char *variable : {"VISUAL", "EDITOR"}) {
        if (std::optional<Editor> editor = editorOfVariable(variable))
            return editor;
    }
    const std::vector<Editor> installed = installedEditors();
    return installed.empty() ? std::nullopt : std::optional(installed.front());
}

QString chosenEditorCommand()
{
    return setting(commandSetting).toString();
}

void setChosenEditorCommand(const QString &command)
{
    setSetting(commandSetting, command);
}

QString faultOfEditorCommand(const QString &command)
{
    static const QRegularExpression opener(
        QStringLiteral(R"(\A((xdg|kde|gnome|gvfs|exo|mime)-?open\d*|open|gio|kioclient\d*|run-mailcap|see)\z)"));
    const QStringList words = QProcess::splitCommand(command);
    if (words.isEmpty() || words.front().contains(fileMark))
        return QObject::tr("Begin the command with the editor's program.");
    if (programNameOf(command).contains(opener))
        return QObject::tr("%1 might run the file that a trace names. Give an editor.").arg(programNameOf(command));
    if (!isInstalled(command))
        return QObject::tr("There is no program %1.").arg(words.front());
    if (words.filter(fileMark).isEmpty())
        return QObject::tr("Put {file} where the editor takes the file.");
    // As in sh -c "vim {file}", whose shell would obey the file's name.
    if (!words.filter(fileMark).filter(QRegularExpression(QStringLiteral(R"([\s('"])"))).isEmpty())
        return QObject::tr("Keep {file} out of a quoted command, which might obey the file's name.");
    return {};
}

void startEditor(const QString &command, const std::filesystem::path &file, std::uint32_t line)
{
    if (const QString fault = faultOfEditorCommand(command); !fault.isEmpty())
        throw std::runtime_error(QObject::tr("%1 See Edit > Choose Editor.").arg(fault).toStdString());
    QStringList words = QProcess::splitCommand(command);
    QProcess process;
    process.setProgram(QStandardPaths::findExecutable(words.takeFirst()));
    // The file last, as its name may hold either mark.
    words.replaceInStrings(lineMark, QString::number(std::max(line, 1U))).replaceInStrings(fileMark, pathText(file));
    process.setArguments(words);
    process.setStandardInputFile(QProcess::nullDevice());
    if (!process.startDetached()) {
        throw std::runtime_error(
            QObject::tr("%1 could not be started. See Edit > Choose Editor.").arg(process.program()).toStdString());
    }
}

} // namespace wideshot
