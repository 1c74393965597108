// ledgerwood._core. python/ledgerwood/_core.pyi describes it.
#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>
#include <mutex>

#include "binding.h"
#include "ledgerwood/analysis/no_rows.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/version.h"

namespace ledgerwood::python {
namespace {

// It outlives the run, because a result keeps its context.
struct Mailbox {
  void post(const std::string& notice) {
    const std::scoped_lock lock(mutex);
    notices.push_back(notice);
  }
  std::vector<std::string> collect() {
    const std::scoped_lock lock(mutex);
    return std::exchange(notices, {});
  }

  std::mutex mutex;
  std::vector<std::string> notices;
  std::atomic<bool> cancelled = false;
};

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, text_of(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), text_of(error.what())).ptr());
  }
}

}  // namespace

nb::str text_of(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void log_notice(std::string_view text) {
  nb::module_::import_("logging").attr("getLogger")("ledgerwood").attr("warning")("%s", text_of(text));
}

void run_interruptibly(const std::function<void(const Observer&)>& work, const std::function<void()>& on_stop) {
  const auto mailbox = std::make_shared<Mailbox>();
  const Observer observer{.notice = [mailbox](const std::string& notice) { mailbox->post(notice); },
                          .cancelled = [mailbox] { return mailbox->cancelled.load(); }};
  std::future<void> running = std::async(std::launch::async, [&] { work(observer); });
  const auto ends_soon = [&] {
    const nb::gil_scoped_release released;
    return running.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    for (bool ended = false; !ended;) {
      ended = ends_soon();
      for (const std::string& notice : mailbox->collect()) log_notice(notice);
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  } catch (...) {
    mailbox->cancelled = true;
    if (on_stop) on_stop();
    const nb::gil_scoped_release released;
    running.wait();
    throw;
  }
  running.get();
}

void* arrow_stream(nb::handle capsule) {
  void* stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  if (stream == nullptr) throw nb::python_error();
  return stream;
}

}  // namespace ledgerwood::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param, readability-identifier-naming): nanobind's
  using namespace ledgerwood::python;
  // A model that a notebook or a worker still holds at exit is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  const nb::exception<ledgerwood::NoRowsLeft> no_rows(module, "NoRowsError", PyExc_ValueError);
  module.attr("version") = text_of(ledgerwood::version());
  bind_verbs(module);
  bind_estimators(module);
}
