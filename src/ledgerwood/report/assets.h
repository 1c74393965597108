// Files that are compiled into the library.
#pragma once

#include <string_view>

namespace ledgerwood {

std::string_view embedded_text(const auto& bytes) { return {reinterpret_cast<const char*>(bytes), sizeof bytes}; }

std::string_view page_template();
std::string_view page_style();
std::string_view page_script();
std::string_view plotly_script();

}  // namespace ledgerwood
