// Merkle ids, saved jobs and pictures.
#include "support.hpp"

#include "base/sha256.hpp"

#include <lazycl/language.hpp>
#include <lazycl/version.hpp>

#include <cmath>
#include <set>

namespace lazycl::job_tests {
namespace {

std::string id_of(const Blob& blob) { return merkle_ids({blob})[0]; }

std::string hash_of_fields(const std::vector<std::string>& fields) {
    std::string bytes;
    for (const auto& field : fields) bytes += std::to_string(field.size()) + ":" + field + ",";
    return base::sha256(bytes);
}

/// Returns its text and each input's name, type and bytes.
HostResult describe_call(const HostCall& call) {
    std::string text{call.text};
    for (const auto& input : call.inputs)
        text += input.name + std::string{name_of(input.blob.type())} + input.blob.digest();
    return {call.runtime.wrap(std::span{text})};
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(forests, Workspace)

BOOST_AUTO_TEST_CASE(ids_follow_the_documented_encoding) {
    const auto x = lz.wrap(std::vector{'a', 'b', 'c'}).as(Type::u8);
    const auto leaf =
        hash_of_fields({"leaf", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"});
    const auto leaf_id = hash_of_fields({"blob", leaf, "uchar"});
    BOOST_TEST(id_of(x) == leaf_id);
    const auto call =
        hash_of_fields({"call", std::to_string(strict_version()), "code", base::sha256("concat:"), "",
                        "strict", "", "", "", "2", "", "blob", leaf_id, "", "blob", leaf_id, "0"});
    BOOST_TEST(id_of(concat({x, x})) == hash_of_fields({"blob", call, "uchar"}));
}

BOOST_AUTO_TEST_CASE(equal_calls_written_differently_have_one_id) {
    const auto x = lz.wrap(std::vector{1.f, 2.f});
    const auto id = id_of(add(lz, x, 3));
    BOOST_TEST(id_of(lz.call(add_code, {.global = 2}, {out(2), x, 3})) == id);
    BOOST_TEST(id_of(lz.call(add_code, {.global = 2, .offset = 0},
                             {{"k", 3.0}, {"a", x}, {"out", bytes(8)}})) == id);
    BOOST_TEST(id_of(lz.call(add_code, {.global = 2}, {out(2), x.as(Type::bytes), 3U})) == id);
    BOOST_TEST(id_of(add(lz, lz.generate<float>(2, [](std::size_t i) { return i + 1; }), 3)) == id);
    BOOST_TEST(id_of(lz.call("op:sum", {x})) == id_of(lz.call("op:sum", {{"rows", 1.0}, {"x", x}})));
}

BOOST_AUTO_TEST_CASE(whatever_can_change_a_result_changes_its_id) {
    const auto x = lz.wrap(std::vector{1.f, 2.f});
    const auto launched = [&](const Launch& launch) {
        return lz.call(add_code, launch, {out(4), concat({x, x}), 3});
    };
    const auto both = lz.call_all(ticket_code, {.global = 2}, {out(2), out(1)});
    const auto ids =
        merkle_ids({x, x.as<int>(), add(lz, x, 0.f), add(lz, x, -0.f), add(lz, x, 0.f).as<int>(),
                    add(lz, lz.wrap(std::vector{1.f, 3.f}), 0.f), launched({.global = 2}),
                    launched({.global = 4}), launched({.global = {2, 1}}),
                    launched({.global = 2, .offset = 1}), launched({.global = 2, .local = 1}),
                    launched({.global = 2, .math = Math::native}), both["out"].as<int>(), both["next"],
                    lz.call("op:sum", {x}).as<int>(), lz.call("op:sum", {x.as<double>()}).as<int>()});
    BOOST_TEST(std::set(ids.begin(), ids.end()).size() == ids.size());
}

BOOST_AUTO_TEST_CASE(an_id_has_the_type_of_a_blob_that_may_be_converted) {
    const auto x = lz.wrap(std::vector{1.f});
    const auto id_with = [&](const Blob& k) {
        return id_of(lz.call(add_code, {.global = 1}, {out(1), x, k}));
    };
    for (const Blob& k : {lz.wrap(std::vector{2}), lz.call("try:", {lz.wrap(std::vector{2})})})
        BOOST_TEST(id_with(k) != id_with(k.as<float>()));
    BOOST_TEST(id_with(x) == id_with(x.as(Type::bytes)));
}

BOOST_AUTO_TEST_CASE(bounds_are_in_an_id_and_in_a_saved_job) {
    const auto x = lz.wrap(std::vector{1.f, 2.f});
    Job job;
    for (const Bounds bounds : {Bounds::unset, Bounds::fault, Bounds::zero, Bounds::off})
        job.outputs.push_back({"y" + std::string{name_of(bounds)},
                               lz.call(add_code, {.global = 2, .bounds = bounds}, {out(2), x, 3})});
    const auto ids = merkle_ids(job.blobs());
    BOOST_TEST(std::set(ids.begin(), ids.end()).size() == ids.size());
    save_job(folder / "bounds.json", job);
    BOOST_TEST(merkle_ids(load_job(lz, folder / "bounds.json").blobs()) == ids);
    check_refused([&] { (void)define(R"("code": "concat:", "bounds": "on")"); }, {"'bounds'", "\"zero\""});
}

BOOST_AUTO_TEST_CASE(a_saved_job_keeps_each_nan) {
    constexpr std::string_view text = "opencl1.2:(global float* o, float k) { o[0] = k; }";
    const auto code = lz.wrap(std::span{text});
    const std::array<std::uint32_t, 4> nans{0x7fc00000, 0xffc00000, 0x7fa00001, 0x7fe00001};
    std::set<std::string> ids;
    for (const auto bits : nans) {
        const std::vector<Argument> arguments{out(1), std::bit_cast<float>(bits)};
        const Job job{
            {{"a", lz.call(text, {.global = 1}, arguments)}, {"b", lz.call(code, {.global = 1}, arguments)}}};
        save_job(folder / "nan.json", job);
        const auto loaded = load_job(lz, folder / "nan.json").blobs();
        BOOST_TEST(merkle_ids(loaded) == merkle_ids(job.blobs()));
        ids.insert({id_of(loaded[0]), id_of(loaded[1])});
        for (const auto& blob : loaded) BOOST_TEST(holds<std::uint32_t>(blob, {bits}));
    }
    BOOST_TEST(ids.size() == 2 * nans.size());
    BOOST_TEST(holds<std::uint64_t>(
        define(R"("type": "double", "values": ["nan:0xfff0000000000005", "nan:0xffa00001"])"),
        {0xfff0000000000005, 0x7ff8000000000000}));
    check_refused([&] { (void)define(R"("type": "float", "values": ["nan:0x3f800000"])"); }, {"of a NaN"});
}

BOOST_AUTO_TEST_CASE(a_saved_job_knows_which_leaves_are_not_reproducible) {
    const auto drawn = tickets(lz);
    const auto same_bytes = lz.wrap(drawn.to_vector<float>());
    BOOST_TEST(id_of(drawn) != id_of(same_bytes));
    save_job(folder / "job.json", {{{"drawn", add(lz, drawn, 1)}, {"given", add(lz, same_bytes, 1)}}});
    const auto loaded = load_job(lz, folder / "job.json").blobs();
    BOOST_TEST(!loaded[0].reproducible());
    BOOST_TEST(loaded[1].reproducible());
}

BOOST_AUTO_TEST_CASE(an_id_follows_includes_but_not_folders) {
    const auto id_in = [&](const fs::path& place) {
        return merkle_ids(load_job(lz, place / "step.json").blobs());
    };
    fs::copy(testdata() / "jobs", folder / "moved");
    BOOST_TEST(id_in(folder / "moved") == id_in(testdata() / "jobs"));
    write("moved/gain.h", "#define GAIN 3\n");
    BOOST_TEST(id_in(folder / "moved")[1] != id_in(testdata() / "jobs")[1]);
}

BOOST_AUTO_TEST_CASE(a_forest_lists_shared_blobs_once_and_inputs_first) {
    auto top = lz.wrap(std::vector{1.f});
    for (int i = 0; i < 40; ++i) top = lz.call("op:dot", {top, top});
    const auto forest = forest_of({top});
    BOOST_REQUIRE(forest.nodes.size() == 41U);
    BOOST_TEST(forest.roots == std::vector<std::size_t>{40});
    for (std::size_t i = 1; i <= 40; ++i) BOOST_TEST(forest.nodes[i].inputs == std::vector(2, i - 1));
    BOOST_TEST(!top.evaluated());
}

BOOST_AUTO_TEST_CASE(a_saved_job_keeps_ids_and_values_without_its_sources) {
    add_language({"describe", describe_call});
    fs::copy(testdata() / "jobs", folder / "sources");
    auto job = load_job(lz, folder / "sources/step.json");
    const auto y = job.outputs[0].blob;
    const auto x = lz.generate<float>(3, [](std::size_t i) { return 0.1f * i; });
    const auto pair = lz.call_all("opencl1.2:(global float2* a, global long* b, float2 v, long n) { // "
                                  "caf\xe9\n a[0] += v; b[0] = n; }",
                                  {.global = 1}, {x.slice(0, 2), out(1), vec(NAN, -0.0), INT64_MIN});
    const auto code = lz.wrap(std::as_bytes(std::span{add_code}));
    const std::vector<Job::Output> more{
        {"pair.a", pair["a"]},
        {"pair.1", pair["b"]},
        {"again", y},
        {"leaf", x},
        {"empty", lz.wrap(std::vector<int>{})},
        {"scalars", add(lz, add(lz, add(lz, x, 0.1f), INFINITY), -0.f)},
        {"pieces", concat({y.as<short>().slice(1, 3), y.as<short>()}).as(Type::bytes)},
        {"first", lz.call("try:", {y, x})},
        {"indirect", lz.call(code, {.global = 3}, {{"a", x}, {"k", 0.7}, {"out", out(3)}})},
        {"text", lz.call("describe:\"}\\\n\t\xc3\xa9", {1.0,
                                                        x,
                                                        {"z\"", vec(1, 2)},
                                                        {"a", vec(0.1f, INFINITY)},
                                                        {"m", -INFINITY},
                                                        {"big", UINT64_MAX}})}};
    job.outputs.insert(job.outputs.end(), more.begin(), more.end());
    fs::create_directory(folder / "a");
    save_job(folder / "a/my \"job\".json", job);
    BOOST_TEST(lz.stats().launches == 0U);
    fs::remove_all(folder / "sources");
    fs::rename(folder / "a", folder / "b");

    const auto loaded = load_job(Runtime{{.backend = "reference"}}, folder / "b/my \"job\".json");
    BOOST_REQUIRE(loaded.outputs.size() == job.outputs.size());
    BOOST_TEST(merkle_ids(loaded.blobs()) == merkle_ids(job.blobs()), boost::test_tools::per_element());
    for (std::size_t i = 0; i < job.outputs.size(); ++i) {
        BOOST_TEST(loaded.outputs[i].name == job.outputs[i].name);
        BOOST_TEST(loaded.outputs[i].blob.digest() == job.outputs[i].blob.digest());
        BOOST_TEST(name_of(loaded.outputs[i].blob.type()) == name_of(job.outputs[i].blob.type()));
    }
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_old_job_whole) {
    add_language({"latin", describe_call});
    const auto x = lz.wrap(std::vector{1.f});
    save_job(folder / "job.json", {{{"y", add(lz, x, 1)}}});
    const auto before = files_under(".").size();
    check_refused(
        [&] {
            save_job(folder / "job.json", {{{"y", lz.call("latin:\xe9", {x, lz.wrap(std::vector{5})})}}});
        },
        {"not UTF-8"});
    check_refused([&] { save_job(folder / "job.json", {{{"../y", x}}}); }, {"bad output name"});
    check_refused([&] { save_job(folder / "job.json", {{{"y", x}, {"y", x}}}); }, {"duplicate output"});
    BOOST_TEST(files_under(".").size() == before);
    BOOST_TEST(holds<float>(load_job(lz, folder / "job.json").outputs[0].blob, {2}));
}

BOOST_AUTO_TEST_CASE(names_stay_text_in_a_picture) {
    const auto dot = to_dot(lz, {{{"a\"]; b\\N &lt;\n\xff", add(lz, lz.wrap(std::vector{1.f, 2.f}), 1)}}});
    BOOST_TEST(dot.find("label=\"a\\\"]; b\\\\N &amp;lt; \xef\xbf\xbd\"];") != std::string::npos, dot);
    BOOST_TEST(dot.find("out: float[2], 8 bytes") != std::string::npos);
    BOOST_TEST(lz.stats().launches == 0U);
}

BOOST_AUTO_TEST_CASE(a_trace_has_times_in_microseconds_and_escaped_names) {
    const ChromeTrace trace;
    const auto start = std::chrono::steady_clock::now();
    trace.sink()({"kernel", "a\"b", "queue 0", start, start + std::chrono::nanoseconds{1005}});
    trace.save(folder / "trace.json");
    const auto text = base::read_file(folder / "trace.json");
    BOOST_TEST(text.find(R"("name": "a\"b", "ts": 0.000, "dur": 1.005)") != std::string::npos, text);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace lazycl::job_tests
