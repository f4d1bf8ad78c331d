#pragma once

#include <QMap>
#include <QRegularExpression>
#include <QStringList>
#include <QXmlStreamReader>

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <stdexcept>

namespace wideshot {

// A workbook as a spreadsheet would read it. Throws if its XML is not well formed.
class ReadWorkbook
{
public:
    explicit ReadWorkbook(std::string_view bytes)
    {
        archive *zip = archive_read_new();
        archive_read_support_format_zip(zip);
        archive_read_open_memory(zip, bytes.data(), bytes.size());
        std::array<char, 65536> piece{};
        for (archive_entry *entry = nullptr; archive_read_next_header(zip, &entry) == ARCHIVE_OK;) {
            for (la_ssize_t size = 0; (size = archive_read_data(zip, piece.data(), piece.size())) > 0;)
                parts[archive_entry_pathname(entry)].append(piece.data(), size);
        }
        archive_read_free(zip);
        for (QXmlStreamReader xml(parts["xl/workbook.xml"]); !xml.atEnd();) {
            if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"sheet")
                sheets << xml.attributes().value("name").toString();
        }
    }

    [[nodiscard]] QByteArray xmlOf(const QString &sheet) const
    {
        return parts[QStringLiteral("xl/worksheets/sheet%1.xml").arg(sheets.indexOf(sheet) + 1)];
    }

    // By their places, such as "B2". Text starts with an apostrophe, and a formula with an equals sign.
    [[nodiscard]] QMap<QString, QString> cellsOf(const QString &sheet) const
    {
        QMap<QString, QString> cells;
        QString place;
        QXmlStreamReader xml(xmlOf(sheet));
        while (!xml.atEnd()) {
            if (xml.readNext() != QXmlStreamReader::StartElement)
                continue;
            if (xml.name() == u"c")
                place = xml.attributes().value("r").toString();
            else if (xml.name() == u"t")
                cells[place] += '\'' + decoded(xml.readElementText());
            else if (xml.name() == u"f")
                cells[place] += '=' + xml.readElementText();
            else if (xml.name() == u"v")
                cells[place] += xml.readElementText();
        }
        if (xml.hasError())
            throw std::runtime_error(xml.errorString().toStdString());
        return cells;
    }

    QMap<QString, QByteArray> parts;
    QStringList sheets;

private:
    static QString decoded(const QString &text)
    {
        static const QRegularExpression code("_x([0-9A-Fa-f]{4})_");
        QString plain;
        qsizetype done = 0;
        for (const QRegularExpressionMatch &match : code.globalMatch(text)) {
            plain += text.mid(done, match.capturedStart() - done) + QChar(match.captured(1).toInt(nullptr, 16));
            done = match.capturedEnd();
        }
        return plain + text.mid(done);
    }
};

} // namespace wideshot
