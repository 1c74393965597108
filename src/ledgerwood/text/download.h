// One file from a Hugging Face hub, with the token, timeout and certificates that the environment names.
#pragma once

#include <filesystem>
#include <string>

#include "ledgerwood/base/context.h"

namespace ledgerwood {

// An environment variable, or nothing.
std::string environment_text(const char* name);
// Whether it is 1, ON, YES or TRUE.
bool environment_flag(const char* name);

struct HubReply {
  long status = 0;      // HTTP's, or 0 if there was no whole reply
  std::string failure;  // why it is 0
  std::string commit;   // of the repository
  std::string size;     // of the file, in bytes
};

// What the hub states of a file.
HubReply look_up_file(const std::string& url, const std::string& token, const Context& context);
// The file is on the disk when it returns, but only its size proves it whole.
HubReply download(const std::string& url, const std::string& token, const std::filesystem::path& file,
                  const std::string& stage, const Context& context);

}  // namespace ledgerwood
