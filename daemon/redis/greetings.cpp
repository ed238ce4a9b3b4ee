// The part of RedisSession that gives clients the replies that they need before they will send a check.

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "daemon/redis/session.hpp"

namespace soden {
namespace {

/// Clients choose commands by this: SMISMEMBER and RESP3 need 6.2.
constexpr std::string_view redis_version = "7.0.0";

/// What clients try as they connect, and do without when they are told `ERR unknown command`. None reads or
/// writes a list, so a PHP app cannot take the refusal for an answer.
constexpr std::array<std::string_view, 14> probes{"ACL",    "ASKING",   "CLUSTER",   "DBSIZE", "FUNCTION",
                                                  "MODULE", "READONLY", "READWRITE", "RESET",  "ROLE",
                                                  "SCRIPT", "SENTINEL", "TIME",      "UNWATCH"};

}  // namespace

bool RedisSession::log_in(std::string_view token) {
  // A Unix socket's permissions decide who may connect, so an app that still sends its old password is let
  // in.
  if (!authenticate_) return true;
  const auto grant = authenticate_(token);
  if (!grant) {
    replies.error("WRONGPASS that is no valid token; use one from `soden token create` as the password");
    return false;
  }
  grant_ = *grant;
  token_ = token;
  return true;
}

void RedisSession::refuse_for_scope() {
  if (queue_) queue_->spoilt = true;
  if (!is_admitted()) return replies.error("NOAUTH Authentication required.");
  replies.error(grant_.scopes.allows(Scope::check) ? "NOPERM this client may check, and may not write"
                                                   : "NOPERM this client may not check");
}

void RedisSession::refuse_command(const Command* command) {
  if (queue_) queue_->spoilt = true;
  if (command != nullptr) {
    return replies.error(fmt::format("{} wrong number of arguments for '{}' command",
                                     command->sort == Command::Sort::greeting ? "ERR" : "INVALID",
                                     command->name));
  }
  const bool is_probe =
      std::ranges::any_of(probes, [&](std::string_view name) { return boost::iequals(words_[0], name); });
  replies.error(
      fmt::format("{} unknown command; soden has SISMEMBER, SMISMEMBER, SADD, SREM, BF.EXISTS, BF.MEXISTS, "
                  "BF.ADD, BF.MADD and SODEN.CHECK",
                  is_probe ? "ERR" : "INVALID"));
}

void RedisSession::hello() {
  if (words_.size() > 1 && words_[1] != "2" && words_[1] != "3")
    return replies.error("NOPROTO unsupported protocol version");
  for (std::size_t at = 2; at + 2 < words_.size(); at += 2) {
    if (boost::iequals(words_[at], "AUTH") && !log_in(words_[++at + 1])) return;
  }
  if (!is_admitted()) return refuse_for_scope();
  if (words_.size() > 1) replies.protocol = words_[1] == "2" ? 2 : 3;
  if (words_.size() > 3 && boost::iequals(words_[words_.size() - 2], "SETNAME")) client_name_ = words_.back();
  replies.map(7);
  for (const std::string_view text : {"server", "soden", "version", redis_version.data(), "proto"})
    replies.bulk(text);
  replies.integer(replies.protocol);
  replies.bulk("id");
  replies.integer(1);
  for (const std::string_view text : {"mode", "standalone", "role", "master", "modules"}) replies.bulk(text);
  replies.array(0);
}

void RedisSession::client() {
  const auto is = [&](std::string_view name, std::size_t words) {
    return boost::iequals(words_[1], name) && words_.size() == words;
  };
  if (is("GETNAME", 2)) return client_name_.empty() ? replies.null() : replies.bulk(client_name_);
  if (is("SETNAME", 3)) client_name_ = words_[2];
  if (is("SETNAME", 3) || is("SETINFO", 4)) return replies.simple("OK");
  replies.error("ERR unknown subcommand; soden has CLIENT SETINFO, SETNAME and GETNAME");
}

void RedisSession::greet(const Command& command) {
  const std::string_view name = command.name;
  const auto asks = [&](std::string_view subcommand) {
    return words_.size() > 1 && boost::iequals(words_[1], subcommand);
  };
  if (name == "HELLO") return hello();
  if (name == "CLIENT") return client();
  if (name == "PING" || name == "ECHO")
    return words_.size() == 2 ? replies.bulk(words_[1]) : replies.simple("PONG");
  if (name == "AUTH") return log_in(words_.back()) ? replies.simple("OK") : void();
  if (name == "SELECT")
    return words_[1] == "0" ? replies.simple("OK") : replies.error("ERR DB index is out of range");
  if (name == "CONFIG") return asks("GET") ? replies.map(0) : replies.error("ERR settings are in soden.toml");
  if (name == "COMMAND")
    return asks("DOCS") ? replies.map(0) : asks("COUNT") ? replies.integer(0) : replies.array(0);
  replies.verbatim(
      fmt::format("# Server\r\nredis_version:{}\r\nredis_mode:standalone\r\nserver_name:soden\r\n\r\n"
                  "# Persistence\r\nloading:0\r\n\r\n# Replication\r\nrole:master\r\n",
                  redis_version));
}

void RedisSession::transact(const Command& command) {
  if (command.name == "QUIT") {
    over_ = true;
    return replies.simple("OK");
  }
  if (command.name == "MULTI") {
    if (queue_) return replies.error("ERR MULTI calls can not be nested");
    queue_ = Queue{};
    return replies.simple("OK");
  }
  if (!queue_) return replies.error(fmt::format("ERR {} without MULTI", command.name));
  Queue queue = std::exchange(queue_, std::nullopt).value();
  if (command.name == "DISCARD") return replies.simple("OK");
  if (queue.spoilt)
    return replies.error("EXECABORT a command was refused, or there were too many; none has run");
  replies.array(queue.count);
  executing_ = std::move(queue.commands);
}

}  // namespace soden
