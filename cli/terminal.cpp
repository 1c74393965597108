#include "terminal.h"

#include <fmt/color.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <indicators/progress_bar.hpp>
#include <iostream>

namespace ledgerwood::cli {
namespace {

std::atomic<bool> interrupted = false;

constexpr std::string_view kClearLine = "\r\033[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int stream) { return isatty(stream) != 0 && environment("TERM") != "dumb"; }

std::string styled_for(int stream, fmt::text_style style, std::string_view text) {
  return fmt::format(is_terminal(stream) && environment("NO_COLOR").empty() ? style : fmt::text_style(), "{}", text);
}

// The bytes that the first character takes if a terminal would obey it, else 0.
std::size_t control_length(std::string_view text) {
  // C0, delete, C1, and the marks that reverse the text after them.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kRanges = {{{{"\0", 1}, "\t"},
                                                                                     {"\v", "\x1f"},
                                                                                     {"\x7f", "\x7f"},
                                                                                     {"\xc2\x80", "\xc2\x9f"},
                                                                                     {"\xe2\x80\xaa", "\xe2\x80\xae"},
                                                                                     {"\xe2\x81\xa6", "\xe2\x81\xa9"}}};
  for (const auto& [first, last] : kRanges) {
    if (const std::string_view start = text.substr(0, first.size()); first <= start && start <= last)
      return first.size();
  }
  return 0;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t control = control_length(text);
    safe += control > 0 ? '?' : text[0];
    text.remove_prefix(std::clamp<std::size_t>(control, 1, text.size()));
  }
  return safe;
}

void print_labelled(std::string_view label, fmt::text_style style, std::string_view text) {
  std::cerr << (is_terminal(STDERR_FILENO) ? kClearLine : "") << styled_for(STDERR_FILENO, style, label) << ' '
            << printable(text) << '\n';
}

void draw_progress(std::string_view stage, std::size_t done, std::size_t total) {
  std::cerr << kClearLine;
  if (done >= total) return;
  namespace option = indicators::option;
  indicators::ProgressBar bar{option::BarWidth{30}, option::PrefixText{printable(stage) + " "},
                              option::MaxProgress{total}, option::ShowPercentage{true}, option::Stream{std::cerr}};
  bar.set_progress(done);
}

}  // namespace

Observer terminal_observer(bool quiet) {
  for (const int stop : {SIGINT, SIGTERM}) {
    std::signal(stop, [](int received) {
      interrupted = true;
      std::signal(received, SIG_DFL);
    });
  }
  // A limit on file size then fails a write, as a full disk does, and the drafts are cleared away.
  std::signal(SIGXFSZ, SIG_IGN);
  Observer observer{.cancelled = [] { return interrupted.load(); }};
  if (quiet) return observer;
  if (is_terminal(STDERR_FILENO)) observer.progress = draw_progress;
  observer.notice = [](const std::string& text) { print_labelled("Note:", fg(fmt::terminal_color::cyan), text); };
  return observer;
}

void print_result(std::string_view text) {
  const std::size_t answer = std::min(text.find('\n'), text.size());
  std::cout << styled_for(STDOUT_FILENO, fmt::emphasis::bold, printable(text.substr(0, answer)))
            << printable(text.substr(answer));
}

void print_error(std::string_view text) {
  print_labelled("Error:", fmt::emphasis::bold | fg(fmt::terminal_color::red), text);
}

void print_json(const Json& document) {
  std::cout << document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) << '\n';
}

void print_json_error(std::string_view text) { print_json({{"error", text}}); }

}  // namespace ledgerwood::cli
