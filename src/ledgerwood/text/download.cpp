#include "ledgerwood/text/download.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

#include "ledgerwood/base/text.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

struct Transfer {
  const std::string& stage;
  const Context& context;
  bool shows_progress = !stage.empty() && !environment_flag("HF_HUB_DISABLE_PROGRESS_BARS");
  curl_off_t shown = 0;
  std::exception_ptr stop;
};

int report_progress(void* state, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  try {
    transfer.context.check_cancelled();
    if (const curl_off_t percent = total > 0 ? 100 * done / total : 0;
        transfer.shows_progress && percent != std::exchange(transfer.shown, percent))
      transfer.context.progress(transfer.stage, percent, 100);
    return 0;
  } catch (...) {
    transfer.stop = std::current_exception();
    return 1;
  }
}

// libcurl's own default is a file in the environment that it was built in, which a user's machine lacks.
void trust_certificates(CURL* curl) {
  for (const char* variable : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"}) {
    const std::string place = environment_text(variable);
    if (place.empty()) continue;
    const bool folder = std::filesystem::is_directory(place);
    curl_easy_setopt(curl, CURLOPT_CAINFO, folder ? nullptr : place.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, folder ? place.c_str() : nullptr);
    return;
  }
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (!std::filesystem::exists(bundle)) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
    return;
  }
}

// The hub states some facts in the reply that redirects to the file, and not in the last one.
std::string header_in_any_reply(CURL* curl, const char* name) {
  curl_header* header = nullptr;
  for (int reply = 0;; ++reply) {
    const CURLHcode found = curl_easy_header(curl, name, 0, CURLH_HEADER, reply, &header);
    if (found != CURLHE_MISSING) return found == CURLHE_OK ? header->value : "";
  }
}

long seconds_in(const char* variable) {
  const long given = std::strtol(environment_text(variable).c_str(), nullptr, 10);
  return given > 0 ? std::min(given, 30'000L) : 10;
}

// With nowhere to write, it asks for the headers alone.
HubReply request(const std::string& url, const std::string& token, std::FILE* out, const std::string& stage,
                 const Context& context) {
  const long patience = seconds_in(out == nullptr ? "HF_HUB_ETAG_TIMEOUT" : "HF_HUB_DOWNLOAD_TIMEOUT");
  Transfer transfer{stage, context};
  std::array<char, CURL_ERROR_SIZE> reason{};
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, url.starts_with("http:") ? "http,https" : "https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "ledgerwood");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, std::min(patience, 60L));
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, std::min(patience, 60L));
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, out);
  curl_easy_setopt(curl, CURLOPT_NOBODY, out == nullptr ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report_progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  if (!token.empty()) {
    // libcurl keeps it from any other host that a redirect names.
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  trust_certificates(curl);

  const CURLcode outcome = curl_easy_perform(curl);
  if (transfer.stop) std::rethrow_exception(transfer.stop);
  if (outcome != CURLE_OK) {
    const bool untrusted = outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE;
    return {.failure = fmt::format("{}{}", reason[0] != 0 ? reason.data() : curl_easy_strerror(outcome),
                                   untrusted ? "; REQUESTS_CA_BUNDLE can name the certificates to trust" : "")};
  }
  HubReply reply{.commit = header_in_any_reply(curl, "X-Repo-Commit"),
                 .size = header_in_any_reply(curl, "X-Linked-Size")};
  // The store of large files is signed for downloads, and need not answer for headers.
  if (out == nullptr && !reply.size.empty()) {
    reply.status = 200;
    return reply;
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  if (curl_header* header = nullptr;
      curl_easy_header(curl, "Content-Length", 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
    reply.size = header->value;
  return reply;
}

}  // namespace

std::string environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool environment_flag(const char* name) { return listed(lower_case(environment_text(name)), "1|on|yes|true"); }

HubReply look_up_file(const std::string& url, const std::string& token, const Context& context) {
  return request(url, token, nullptr, "", context);
}

HubReply download(const std::string& url, const std::string& token, const std::filesystem::path& file,
                  const std::string& stage, const Context& context) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> out(std::fopen(file.c_str(), "wb"), std::fclose);
  HubReply reply = out ? request(url, token, out.get(), stage, context) : HubReply();
  if (!out || std::fflush(out.get()) != 0 || std::ferror(out.get()) != 0 || fsync(fileno(out.get())) != 0)
    throw std::system_error(errno, std::generic_category(), "could not write " + file.string());
  return reply;
}

}  // namespace ledgerwood
