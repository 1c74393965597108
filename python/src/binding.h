// What the parts of the module share.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <string_view>

#include "ledgerwood/base/context.h"
#include "ledgerwood/table/table.h"

namespace ledgerwood::python {

namespace nb = nanobind;

// Bytes that are not UTF-8, as a file's name may have, are replaced.
nb::str text_of(std::string_view text);
void log_notice(std::string_view text);

// Runs the work on a thread of its own without the GIL, and logs its notices. On Ctrl-C it cancels the work, calls
// `on_stop`, waits for the work to end, and raises KeyboardInterrupt.
void run_interruptibly(const std::function<void(const Observer&)>& work, const std::function<void()>& on_stop = {});

// The stream in a capsule from __arrow_c_stream__.
void* arrow_stream(nb::handle capsule);

void bind_verbs(nb::module_& module);
void bind_estimators(nb::module_& module);

}  // namespace ledgerwood::python
