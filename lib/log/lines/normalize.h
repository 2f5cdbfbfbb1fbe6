#pragma once

#include <string>
#include <string_view>

namespace inferdiag::core {

class Forms;
class TextStore;
struct FormedLine;

// Drops terminal escapes, also as pasting mangles them, and invisible characters; makes odd spaces and curly quotes
// plain.
std::string NormalizeText(std::string_view text);
// Likewise for a line of a log. Its text is the line's or in the store.
FormedLine NormalizeText(FormedLine line, Forms& forms, TextStore& store);

// For a small file that a person may have saved or pasted: decoded, made plain, and with line feeds for line ends.
// Throws if it is empty, no text, or more than `most` bytes.
std::string NormalizeDocument(const std::string& name, std::string_view bytes, size_t most);
std::string ReadNormalizedDocument(const std::string& path, size_t most);

}  // namespace inferdiag::core
