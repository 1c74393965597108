// Excel's binary workbooks, from before 2007, through FreeXL.
#include <freexl.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

#include "ledgerwood/base/error.h"
#include "ledgerwood/io/formats.h"
#include "ledgerwood/io/sheet.h"

namespace ledgerwood {

RawTable read_xls(const Bytes& bytes, const ReadOptions& options, const Context& context) {
  // FreeXL opens only paths, and these bytes may have come from a pipe or a zip. The copy has no name to leave behind.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(std::tmpfile(), std::fclose);
  if (!copy || std::fwrite(bytes.view.data(), 1, bytes.view.size(), copy.get()) != bytes.view.size() ||
      std::fflush(copy.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "could not write a temporary copy of " + bytes.source);
  }
  const void* handle = nullptr;
  const int opened = freexl_open(fmt::format("/dev/fd/{}", fileno(copy.get())).c_str(), &handle);
  const std::unique_ptr<const void, int (*)(const void*)> book(handle, freexl_close);
  const auto check = [&](int status) {
    if (status == FREEXL_OK) return;
    throw InputError(
        "{}: it is damaged, has a password, or is no xls workbook. Save it as xlsx or CSV, with no password.",
        bytes.source);
  };
  check(opened);
  unsigned count = 0;
  check(freexl_get_info(handle, FREEXL_BIFF_SHEET_COUNT, &count));
  if (count == 0) check(FREEXL_NULL_HANDLE);
  std::vector<std::string> names;
  for (unsigned i = 0; i < count; ++i) {
    const char* name = nullptr;
    check(freexl_get_worksheet_name(handle, i, &name));
    names.emplace_back(name == nullptr ? "" : name);
  }
  const auto load = [&](std::size_t i) {
    unsigned rows = 0;
    unsigned short columns = 0;
    check(freexl_select_active_worksheet(handle, i));
    check(freexl_worksheet_dimensions(handle, &rows, &columns));
    Sheet sheet{bytes.source, *bytes.allowance};
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned column = 0; column < columns; ++column) {
        FreeXL_CellValue cell{};
        check(freexl_get_cell_value(handle, row, column, &cell));
        if (cell.type == FREEXL_CELL_INT || cell.type == FREEXL_CELL_DOUBLE) {
          sheet.set(
              row, column,
              {SheetCell::Kind::number, cell.type == FREEXL_CELL_INT ? cell.value.int_value : cell.value.double_value});
        } else if (cell.type != FREEXL_CELL_NULL && cell.value.text_value != nullptr) {
          sheet.set_text(row, column, cell.value.text_value);
        }
      }
    }
    return sheet;
  };
  return read_workbook(bytes.source, names, load, options, context);
}

}  // namespace ledgerwood
