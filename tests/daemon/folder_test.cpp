#include <csignal>

#include "tests/daemon/fixtures.hpp"

namespace soden::test {

struct Folders {
  TempDir temp;
  Lender ada{temp / "ada"};
  Lender ben{temp / "ben"};
};

BOOST_FIXTURE_TEST_SUITE(folder, Folders)

BOOST_AUTO_TEST_CASE(init_makes_a_private_folder_and_says_to_keep_the_key) {
  BOOST_TEST(has(ada.run({"init", "--name", "ada"}).out, "Keep a copy of"));
  BOOST_TEST(names_in(ada.dir()) == "identity.key never-run soden.toml");
  BOOST_TEST(mode_of(ada.dir()) == "700");
  BOOST_TEST(mode_of(ada.dir() / "identity.key") == "600");
}

BOOST_AUTO_TEST_CASE(init_never_overwrites) {
  ada.must({"init", "--name", "ada"});
  const std::string key = read_file(ada.dir() / "identity.key");
  BOOST_TEST(refusal_of(ada.run({"init", "--name", "other", "--json"})) == "already_exists");
  BOOST_TEST(read_file(ada.dir() / "identity.key") == key);
}

BOOST_AUTO_TEST_CASE(a_refused_init_leaves_nothing) {
  const Lender deep{temp / "a" / "b"};
  for (Words arguments : std::vector<Words>{{"--name", "a b"},
                                            {"--name", "a", "--listen", "7400x"},
                                            {"--name", "a", "--listen", "0.0.0.0:7400"},
                                            {"--name", "a", "--advertise", "a.example:7400"},
                                            {"--name", "a", "--found", "club"},
                                            {"--name", "a", "--found", "", "--region", "VN"},
                                            {"--name", "a", "--found", "club", "--region", "Vietnam"},
                                            {"--name", "a", "--keys", temp / "missing"}}) {
    arguments.insert(arguments.begin(), "init");
    BOOST_TEST(deep.run(arguments).exit_code == 2, arguments.back());
  }
  // A disk that fills part way.
  BOOST_TEST(run_program({"prlimit", "--fsize=4096", soden_program(), "init", "--dir", deep.dir(), "--name",
                          "a", "--found", "club", "--region", "VN"})
                 .exit_code == 2);
  BOOST_TEST(names_in(temp.path()) == "");
}

BOOST_AUTO_TEST_CASE(a_copied_key_gives_the_same_identity) {
  const Json first = ada.must({"init", "--name", "ada"});
  const std::string copy = write_file(temp / "copy", read_file(ada.dir() / "identity.key"));
  BOOST_TEST(ben.must({"init", "--name", "ada", "--keys", copy}).at("fingerprint").dump() ==
             first.at("fingerprint").dump());
}

BOOST_AUTO_TEST_CASE(a_card_is_one_line_with_its_fingerprint_on_the_side) {
  const Json made = ada.must({"init", "--name", "ada", "--listen", "0.0.0.0:7400", "--advertise",
                              "ada.example:7400", "--found", "Hội cho vay", "--region", "vn"});
  const Outcome card = ada.run({"card"});
  BOOST_TEST(card.out == ada.card() + '\n');
  BOOST_TEST(has(card.err, made.at("fingerprint").get<std::string>()));
  EXPECT_JSON(only(ada.must({"card"}), {"address", "consortium"}),
              R"({"address": "ada.example:7400", "consortium": "Hội cho vay"})");
}

BOOST_AUTO_TEST_CASE(join_refuses_a_card_that_leads_nowhere) {
  Lender closed{temp / "closed"};
  closed.must({"init", "--name", "closed", "--found", "club", "--region", "VN"});
  ada.must({"init", "--name", "ada", "--listen", "127.0.0.1:7400"});
  ben.must({"init", "--name", "ben"});
  const std::string before = read_file(ben.dir() / "soden.toml");
  BOOST_TEST(has(ben.run({"join", ada.card()}).err, "names no consortium"));
  BOOST_TEST(has(ben.run({"join", closed.card()}).err, "only dials out"));
  BOOST_TEST(has(ben.run({"join", ben.card()}).err, "own card"));
  BOOST_TEST(refusal_of(ben.run({"join", closed.card().substr(0, 60), "--json"})) == "invalid_card");
  BOOST_TEST(read_file(ben.dir() / "soden.toml") == before);
  BOOST_TEST(ada.run({"join", closed.card()}).exit_code == 0);  // It can be dialled.
}

BOOST_AUTO_TEST_CASE(a_node_joins_one_consortium_and_each_card_once) {
  Testnet one{2};
  Testnet other{1};
  ada.must({"init", "--name", "ada"});
  ada.must({"join", one[1].card()});
  const std::string joined = read_file(ada.dir() / "soden.toml");
  ada.must({"join", write_file(temp / "mailed", one[1].card().insert(70, "\r\n ") + "\r\n")});
  BOOST_TEST(read_file(ada.dir() / "soden.toml") == joined);
  ada.must({"join", one[2].card()});
  BOOST_TEST(refusal_of(ada.run({"join", other[1].card(), "--json"})) == "other_consortium");
  BOOST_TEST(refusal_of(one[1].run({"join", other[1].card(), "--json"})) == "other_consortium");
}

BOOST_AUTO_TEST_CASE(testnet_makes_all_its_folders_or_none) {
  std::filesystem::create_directory(temp / "lender3");
  BOOST_TEST(refusal_of(run_soden({"testnet", "--nodes", "3", temp.path(), "--json"})) == "already_exists");
  BOOST_TEST(run_soden({"testnet", "--nodes", "2", "--base-port", "65535", temp.path()}).exit_code == 2);
  BOOST_TEST(run_soden({"testnet", "--nodes", "0", temp.path()}).exit_code == 2);
  BOOST_TEST(names_in(temp.path()) == "lender3");
  BOOST_TEST(run_soden({"testnet", "--nodes", "2", "--base-port", "9000", temp.path()}).exit_code == 0);
  EXPECT_JSON(Lender{temp / "lender2"}.must({"card"}).at("address"), R"("127.0.0.1:9001")");
}

BOOST_AUTO_TEST_CASE(run_says_what_is_missing) {
  BOOST_TEST(has(ada.run({"run"}).err, "soden init"));
  ada.must({"init", "--name", "ada"});
  BOOST_TEST(has(ada.run({"run"}).err, "soden join"));
  std::filesystem::permissions(ada.dir() / "identity.key", std::filesystem::perms{0644});
  BOOST_TEST(has(ada.run({"run"}).err, "chmod 600"));
}

BOOST_AUTO_TEST_CASE(one_daemon_runs_in_a_folder_however_long_its_path) {
  Lender node{temp / std::string(200, 'x')};
  node.must({"init", "--name", "ada", "--found", "club", "--region", "VN"});
  node.start();
  BOOST_TEST(mode_of(node.socket()) == "600");
  BOOST_TEST(refusal_of(node.run({"run", "--json"})) == "folder_in_use");
  node.must({"add", "--phone", "0913582746"});

  node.kill();
  BOOST_TEST(has(node.run({"status"}).err, "start it with `soden run"));
  node.start();
  BOOST_TEST(node.verdict("0913582746") == "listed");
  node.daemon().signal(SIGINT);
  BOOST_TEST(node.daemon().wait(patience).value_or(-1) == 0);
  BOOST_TEST(names_in(node.dir()) == "identity.key soden.toml store");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
