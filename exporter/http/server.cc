#include "exporter/http/server.h"

#include <civetweb.h>
#include <fmt/format.h>

#include <thread>

#include "evaluator/base/text.h"
#include "exporter/http/incoming.h"
#include "exporter/http/quirks.h"
#include "exporter/http/sockets.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr Duration kHeaderTime = 5s;
constexpr Duration kShortestRest = 1s;

constexpr int kWorkerThread = 1;
constexpr Duration kLongestStream = 2min;

bool Write(mg_connection* connection, std::string_view bytes) {
  return mg_write(connection, bytes.data(), bytes.size()) == std::ssize(bytes);
}

struct Framing {
  bool keep_alive = false;
  bool chunked = false;
  bool with_body = true;
};

// All but its `stream`, in one write.
bool Send(mg_connection* connection, const Response& response, Framing framing) {
  fmt::memory_buffer bytes;
  const auto add = [&](const auto&... parts) { (bytes.append(std::string_view(parts)), ...); };
  add("HTTP/1.1 ", std::to_string(response.status), " ",
      mg_get_response_code_text(nullptr, response.status), "\r\n");
  if (!response.relayed) {
    add("Content-Type: ", response.content_type,
        "\r\nCache-Control: no-cache, no-store\r\nX-Content-Type-Options: nosniff\r\n");
    if (response.status == 401) add("WWW-Authenticate: Basic realm=\"heartwatch\"\r\n");
    if (response.status == 503) add("Retry-After: 1\r\n");
  }
  add(response.headers);
  if (framing.chunked) add("Transfer-Encoding: chunked\r\n");
  if (!response.stream) add("Content-Length: ", std::to_string(response.body.size()), "\r\n");
  add("Connection: ", framing.keep_alive ? "keep-alive" : "close", "\r\n\r\n");
  if (framing.with_body) add(response.body);
  return Write(connection, {bytes.data(), bytes.size()});
}

bool Stream(mg_connection* connection, const Response& response, bool chunked) {
  const AwakeTime deadline = AwakeClock::now() + kLongestStream;
  bool open = true;
  const Sink sink = [&](std::string_view piece) {
    if (open && !piece.empty()) {
      open = AwakeClock::now() < deadline &&
             (chunked
                  ? mg_send_chunk(connection, piece.data(), static_cast<unsigned>(piece.size())) > 0
                  : Write(connection, piece));
    }
    return open;
  };
  try {
    response.stream(sink);
  } catch (const BrokenOff&) {
    return false;
  }
  return open && chunked && Write(connection, "0\r\n\r\n");
}

// For a request that never reached the handler.
void RefuseUnread(mg_connection* connection, int status, const std::string& cause) {
  Response response = ErrorResponse(absl::InvalidArgumentError(cause));
  response.status = status;
  Send(connection, response, {});
}

}  // namespace

HttpServer::Worker& HttpServer::WorkerOf(const mg_connection* connection) {
  return *static_cast<Worker*>(mg_get_thread_pointer(connection));
}

HttpServer& HttpServer::Of(const mg_context* context) {
  return *static_cast<HttpServer*>(mg_get_user_data(context));
}

absl::StatusOr<std::string> HttpServer::Listen(const std::string& address, int connections) {
  if (address.starts_with('[') && mg_check_feature(MG_FEATURES_IPV6) == 0) {
    return absl::UnavailableError(fmt::format(
        "cannot listen on {}: this system's civetweb library has no IPv6. Debian 13's has",
        address));
  }
  const std::string ports = quirks::ListeningPorts(address);

  mg_callbacks callbacks{};
  callbacks.begin_request = [](mg_connection* connection) {
    Incoming incoming(connection, WorkerOf(connection).deadline);
    return Of(mg_get_context(connection)).Serve(connection, incoming, incoming.ReadHead());
  };
  callbacks.http_error = [](mg_connection* connection, int status, const char* message) {
    Of(mg_get_context(connection)).Reject(connection, status, quirks::CauseBehind(message));
    return 0;
  };
  callbacks.init_context = [](const mg_context* context) { Of(context).context_ = context; };
  callbacks.init_thread = [](const mg_context* context, int type) -> void* {
    if (type != kWorkerThread) return nullptr;
    // A worker that wakes then waits its turn, where it would have preempted whoever is running.
    // That saves a context switch for most requests, and leaves the timers and the sender ahead.
    const sched_param batch{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &batch);
    HttpServer& server = Of(context);
    const MutexLock lock(server.mutex_);
    return &server.workers_.emplace_back();
  };
  callbacks.init_connection = [](const mg_connection* connection, void** /*data*/) {
    Of(mg_get_context(connection)).pool_.Take();
    Worker& worker = WorkerOf(connection);
    worker.connection = connection;
    worker.deadline = AwakeClock::now() + kHeaderTime;
    return 0;
  };
  callbacks.connection_close = [](const mg_connection* connection) {
    if (quirks::IsDroppedProxyRequest(*mg_get_request_info(connection))) {
      RefuseUnread(const_cast<mg_connection*>(connection), 400,
                   "the URL in the request line is not this server's: it is no proxy");
    }
    HttpServer& server = Of(mg_get_context(connection));
    Worker& worker = WorkerOf(connection);
    server.pool_.Leave();
    const MutexLock lock(server.mutex_);  // So that CutOff finds no socket that is closing.
    worker.deadline = worker.resting_since = AwakeTime::max();
  };
  // civetweb's messages can quote a path, and so a key. Only one about starting is ever shown.
  callbacks.log_message = [](const mg_connection* connection, const char* message) {
    HttpServer& server = Of(mg_get_context(connection));
    const MutexLock lock(server.mutex_);
    if (server.first_complaint_.empty()) server.first_complaint_ = message;
    return 1;
  };

  const std::string threads = std::to_string(connections);
  std::vector<const char*> options;
  for (const auto& [name, value] : {std::pair{"listening_ports", ports.c_str()},
                                    {"num_threads", threads.c_str()},
                                    {"listen_backlog", "8192"},
                                    {"connection_queue", "32"},  // Each holds a descriptor.
                                    {"max_request_size", "32768"},
                                    {"enable_auth_domain_check", "no"},
                                    {"enable_keep_alive", "yes"},
                                    {"keep_alive_timeout_ms", "30000"},
                                    {"request_timeout_ms", "10000"},
                                    {"tcp_nodelay", "1"},
                                    {"decode_url", "no"},
                                    {"access_control_allow_origin", ""}}) {
    options.insert(options.end(), {name, value});
  }
  options.push_back(nullptr);
  mg_init_library(0);
  const mg_context* context = nullptr;
  if (!pool_.Adopt([&] { context = mg_start(&callbacks, this, options.data()); },
                   [&](const void* argument) { return argument != context_; })) {
    return absl::UnavailableError(
        "cannot start threads to answer requests: raise the limit on tasks");
  }
  mg_server_port port{};
  if (context == nullptr || mg_get_server_ports(context, 1, &port) != 1) {
    const MutexLock lock(mutex_);
    return absl::UnavailableError(
        fmt::format("cannot listen on {}: {}", address, first_complaint_));
  }
  const std::string host = address.substr(0, address.rfind(':'));
  port_ = port.port;
  probe_.emplace(host, port_);
  return fmt::format("{}:{}", host, port_);
}

void HttpServer::Reject(mg_connection* connection, int status, const std::string& cause) {
  Incoming incoming(connection, WorkerOf(connection).deadline);
  if (std::optional<RequestHead> broken = incoming.BrokenHead()) {
    if (auto salvaged = quirks::SalvageRawUtf8(*mg_get_request_info(connection))) {
      Serve(connection, incoming, *std::move(salvaged));
      return;
    }
    Request request(*std::move(broken), incoming);
    on_rejected_(request, absl::InvalidArgumentError(cause));
  }
  RefuseUnread(connection, status, cause);
}

Response HttpServer::Answer(Request& request) {
  if (refusing_) return Untaken("heartwatch is stopping");
  try {
    return handler_(request);
  } catch (const std::exception& error) {  // It must not unwind through civetweb's C.
    LogError("a request failed: {}", error.what());
    return ErrorResponse(absl::InternalError("internal error"));
  }
}

bool HttpServer::KeepsAlive(const Request& request, bool by_default) const {
  if (refusing_ || request.HasUnreadBody() || !request.CheckHeaders().ok()) return false;
  // Half of the threads may idle on kept-alive connections, and the rest are for newcomers.
  if (pool_.busy() > pool_.capacity() / 2) return false;
  const std::string_view wish = request.Header("Connection");
  return wish.empty() ? by_default : SameWord(wish, "keep-alive");
}

int HttpServer::Serve(mg_connection* connection, Incoming& incoming, RequestHead head) {
  ++answering_;
  heard_.store(true, std::memory_order_relaxed);
  Worker& worker = WorkerOf(connection);
  worker.deadline.store(AwakeTime::max(), std::memory_order_relaxed);
  worker.resting_since.store(AwakeTime::max(), std::memory_order_relaxed);
  Request request(std::move(head), incoming);
  const Response response = Answer(request);

  const bool chunked = response.stream && incoming.IsHttp11();
  const bool with_body = request.method() != "HEAD";
  bool keep_alive = KeepsAlive(request, incoming.IsHttp11()) && (chunked || !response.stream);
  keep_alive &= Send(connection, response, {keep_alive, chunked, with_body});
  --answering_;
  if (with_body && response.stream) keep_alive &= Stream(connection, response, chunked);
  if (request.HasUnreadBody()) incoming.DiscardBody();
  if (keep_alive) {
    worker.resting_since.store(AwakeClock::now(), std::memory_order_relaxed);
  } else {
    mg_disable_connection_keep_alive(connection);
  }
  return response.status;
}

void HttpServer::CutOff(bool full) {
  const MutexLock lock(mutex_);
  const AwakeTime now = AwakeClock::now();
  std::set<ClientAddress> clients;
  for (const Worker& worker : workers_) {
    const bool in_the_way = full && worker.resting_since.load() < now - kShortestRest;
    if (!in_the_way && worker.deadline.load() >= now) continue;
    // There is none until civetweb has begun to read.
    if (const mg_request_info* client = mg_get_request_info(worker.connection)) {
      clients.emplace(client->remote_addr, client->remote_port);
    }
  }
  StopReadingFrom(clients, port_);
}

bool HttpServer::Tick() {
  const bool full = !pool_.MakeRoom();
  CutOff(full);
  const bool crowded = pool_.busy() > pool_.capacity() * 3 / 4;
  const bool kept_waiting = probe_ && probe_->KeptWaiting(crowded);
  return (!heard_.exchange(false) && full) || kept_waiting;
}

void HttpServer::AwaitAnswers(Duration longest) const {
  const AwakeTime deadline = AwakeClock::now() + longest;
  while (answering_ > 0 && AwakeClock::now() < deadline) std::this_thread::sleep_for(1ms);
}

}  // namespace heartwatch
