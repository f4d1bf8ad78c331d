#pragma once

#include <QStringList>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

// The user's editor, as a command in which {file} and {line} stand for the place. No shell reads it.
namespace wideshot {

struct Editor
{
    QString title;
    QString command;
};

// The known editors that are installed. Those without a window are started in a terminal, and need one.
[[nodiscard]] std::vector<Editor> installedEditors();
// That of $VISUAL or $EDITOR, or else the first that is installed.
[[nodiscard]] std::optional<Editor> defaultEditor();

// Empty while the user has left the choice to defaultEditor().
[[nodiscard]] QString chosenEditorCommand();
void setChosenEditorCommand(const QString &command);

// Why the command cannot be used; empty if it can.
[[nodiscard]] QString faultOfEditorCommand(const QString &command);
// `file` is absolute, so it cannot pass for an option. Throws std::runtime_error.
void startEditor(const QString &command, const std::filesystem::path &file, std::uint32_t line);

} // namespace wideshot
