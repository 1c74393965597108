#include "ledgerwood/report/assets.h"

namespace ledgerwood {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays): only an array takes its size from #embed
constexpr unsigned char kTemplate[] = {
#embed "page.html"
};
constexpr unsigned char kStyle[] = {
#embed "page.css"
};
constexpr unsigned char kScript[] = {
#embed "page.js"
};
constexpr unsigned char kPlotly[] = {
#embed LEDGERWOOD_PLOTLY
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace

std::string_view page_template() { return embedded_text(kTemplate); }
std::string_view page_style() { return embedded_text(kStyle); }
std::string_view page_script() { return embedded_text(kScript); }
std::string_view plotly_script() { return embedded_text(kPlotly); }

}  // namespace ledgerwood
