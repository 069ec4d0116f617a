#include "evaluator/base/transcript.h"

#include <gtest/gtest.h>

#include "evaluator/base/text.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

const std::vector<std::string> kToken{"QRSTUVWXYZ"};

std::string Shown(std::string_view bytes, size_t piece = SIZE_MAX, size_t keep = 1000) {
  Transcript shown(keep, kToken);
  for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size())))
    shown.Append(bytes.substr(0, piece));
  return shown.Text();
}

TEST(Transcript, IsWhatATerminalShows) {
  const std::pair<const char*, const char*> rows[] = {
      {"10%\r50%\r100%\ndone\n", "100%\ndone\n"},
      {"one\r\ntwo\r\r\nthree\r", "one\ntwo\nthree"},
      {"a long line\rshort", "shortg line"},
      {"a long line\r\x1b[Kshort", "short"},
      {"a long line\rshort\x1b[0K", "short"},
      {"a long line\x1b[2K\x1b[1Gshort", "short"},
      {"wait |\b/\b-\bok", "wait ok"},
      {"one\n\b\b\btwo", "one\ntwo"},
      {"██░░\r███\x1b[32m█\x1b[0m é\b", "████ é"},
      {"a\v\fb\tc\xff", "ab\tc\uFFFD"},
  };
  for (const auto& [bytes, want] : rows) EXPECT_EQ(Shown(bytes), want) << bytes;
}

TEST(Transcript, LeavesNoPartOfASecret) {
  const std::pair<const char*, const char*> rows[] = {
      {"key QRSTUVWXYZ\rfinished", "finishedret]"},
      {"key QRSTU\x1b[1mVWXYZ\rfinished", "finishedret]"},
      {"QRSTU\rVWXYZ!", "[secret]!"},
      {"QRSTUVWXY_\bZ!", "[secret]!"},
      {"\x1b[QRSTUVWXYZ", "secret]"},
  };
  for (const auto& [bytes, want] : rows) EXPECT_EQ(Shown(bytes), want) << bytes;
}

TEST(Transcript, KeepsTheLinesBetweenBarsOfAnyLength) {
  const std::string bar = Repeated("\rcopying ██░░ 50%", 60'000) + "\r\x1b[K";
  const std::string stream = "start\n" + bar + "one\n" + bar + "two\n" + bar + "error";
  for (const size_t piece : {size_t{4093}, SIZE_MAX})
    EXPECT_EQ(Shown(stream, piece), "start\none\ntwo\nerror");
}

TEST(Transcript, MarksACutWithinItsLimit) {
  EXPECT_EQ(Shown(std::string(1000, '.')), std::string(1000, '.'));
  for (const size_t lines : {size_t{200}, size_t{400'000}}) {
    const std::string text = Shown(Repeated("a line\n", lines) + "end", 65'536);
    EXPECT_EQ(text.size(), 1000);
    EXPECT_TRUE(text.starts_with(kCutMark) && text.ends_with("a line\nend")) << text;
  }
}

// A batch ends after a MiB, and each of the two stages holds back some 4 kB of it.
TEST(Transcript, BlanksASecretWhereverABatchEnds) {
  const std::string line = "\rQRS\x1b[1mTU\rVWXYZ\r..\n";
  for (size_t shift = 0; shift < line.size(); shift += 3) {
    Transcript shown(100'000, kToken);
    shown.Append(std::string((1 << 20) + shift, '\r') + Repeated(line, 1000) +
                 line.substr(0, shift));
    shown.Append(line.substr(shift));
    EXPECT_EQ(shown.Text(), Repeated("..ecret]\n", 1001)) << shift;
  }
}

TEST(Transcript, LeavesNothingOfASecretAtEitherEndOfAGap) {
  const std::string stream = "QRS\x1b[38;2;255;255;255mTUVWXYZ" + Repeated(".", 100) + "end";
  for (size_t lost = 0; lost < 40; ++lost) {
    Transcript shown(1000, kToken);
    shown.Append("QRSTU");
    shown.Restart();
    shown.Append(stream.substr(lost));
    EXPECT_EQ(shown.Text().find_first_of(kToken[0]), std::string::npos) << shown.Text();
    EXPECT_TRUE(shown.Text().starts_with(kCutMark) && shown.Text().ends_with("...end"));
  }
  Transcript killed(1000, kToken);
  killed.Append("a much longer line\rQRSTUV");
  EXPECT_EQ(killed.Text(/*cut_off=*/true), "[secret]onger line");
}

}  // namespace
}  // namespace heartwatch
