// civetweb with nothing behind it: the most that any handler could reach. It takes the port and the
// number of threads.
#include <civetweb.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <string_view>

namespace {

int Answer(mg_connection* connection) {
  std::array<char, 4096> body{};
  while (mg_read(connection, body.data(), body.size()) > 0) {
  }
  const std::string_view answer =
      mg_get_header(connection, "Connection") == nullptr
          ? "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
          : "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
  mg_write(connection, answer.data(), answer.size());
  return 200;
}

void* ScheduleAsHeartwatchDoes(const mg_context* /*context*/, int type) {
  constexpr int kWorkerThread = 1;
  const sched_param batch{};
  if (type == kWorkerThread) pthread_setschedparam(pthread_self(), SCHED_BATCH, &batch);
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  mg_callbacks callbacks{};
  callbacks.begin_request = Answer;
  callbacks.init_thread = ScheduleAsHeartwatchDoes;
  std::array<const char*, 13> options{"listening_ports",
                                      argv[1],
                                      "num_threads",
                                      argv[2],
                                      "listen_backlog",
                                      "8192",
                                      "enable_keep_alive",
                                      "yes",
                                      "keep_alive_timeout_ms",
                                      "30000",
                                      "tcp_nodelay",
                                      "1",
                                      nullptr};
  if (mg_start(&callbacks, nullptr, options.data()) == nullptr) return 1;
  pause();
}
