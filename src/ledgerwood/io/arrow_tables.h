// What the readers that use Arrow share.
#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <string>
#include <string_view>

#include "ledgerwood/base/context.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/table/table.h"

namespace ledgerwood {

template <class T>
T checked(arrow::Result<T> result, const std::string& source) {
  if (result.ok()) return std::move(*result);
  throw InputError("{}: the file is cut short or damaged ({}). Download or export it again.", source,
                   result.status().message());
}

// By a file's first bytes.
arrow::Compression::type compression_of(std::string_view start);

// Its text is not yet interpreted.
Table table_of(const arrow::Table& stored, const std::string& source, const Context& context);

}  // namespace ledgerwood
