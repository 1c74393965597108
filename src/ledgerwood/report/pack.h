// Data that a page carries compressed, and unpacks only when the reader asks for it.
#pragma once

#include <string>
#include <string_view>

namespace ledgerwood {

// Deflated, in base 64, which cannot end the element that holds it.
std::string pack(std::string_view json);

}  // namespace ledgerwood
