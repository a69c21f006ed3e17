#include "support.hpp"
#include "tests/support.hpp"

#include <lazycl/language.hpp>

#include <cfenv>
#include <clocale>

namespace lazycl::job_tests {
namespace {

std::string values_of(const std::string& type, const std::string& values) {
    return R"("type": ")" + type + R"(", "values": [)" + values + "]";
}

/// A call that stores its by-value argument.
std::string echo_of(const std::string& type, const std::string& argument) {
    return R"("code": "opencl1.2:(global )" + type + "* out, " + type +
           R"( k) { out[get_global_id(0)] = k; }",)" + R"("global": [1], "args": {"k": )" + argument + "}";
}

// Just above halfway between 1 and the next float. As a double it is exactly halfway, and then rounds down.
const std::string above_a_float_tie = "1.00000005960464477539062500000000001";

} // namespace

BOOST_FIXTURE_TEST_SUITE(loading, Workspace)

BOOST_AUTO_TEST_CASE(the_sample_job_runs_only_when_read) {
    const auto job = load_job(lz, testdata() / "jobs/step.json");
    BOOST_TEST(lz.stats().launches == 0U);
    BOOST_TEST(holds<float>(job.outputs[0].blob, {21, 7, -47, 6}));
    BOOST_TEST(holds<float>(job.outputs[1].blob, {-13}));
}

BOOST_AUTO_TEST_CASE(values_are_exact_in_any_rounding_mode) {
    for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO}) {
        std::fesetround(mode);
        const auto floats = define(values_of(
            "float", R"(0.1, 0.7, -0, "-0", "0x1p-149", "nan", "-inf", 1e-50, )" + above_a_float_tie));
        const auto halves =
            define(values_of("half", R"(1, 65519.9, "0x1p-24", "0x1p-25", "nan", -0, "inf", 0.1, 2047.5,)"
                                     "1.00048828125, 1.000488281250000000000000001"));
        const auto doubles = define(values_of("double", "0.1, 0.7, 5e-324, 18446744073709551617"));
        BOOST_TEST(std::fegetround() == mode);
        std::fesetround(FE_TONEAREST);
        BOOST_TEST(holds<std::uint32_t>(floats, {0x3dcccccd, 0x3f333333, 0x80000000, 0x80000000, 1,
                                                 0x7fc00000, 0xff800000, 0, 0x3f800001}));
        BOOST_TEST(holds<std::uint16_t>(
            halves, {0x3c00, 0x7bff, 1, 0, 0x7e00, 0x8000, 0x7c00, 0x2e66, 0x6800, 0x3c00, 0x3c01}));
        BOOST_TEST(holds<double>(doubles, {0.1, 0.7, 0x1p-1074, 0x1p64}));
    }
    BOOST_TEST(holds<std::int64_t>(
        define(values_of("long", "9223372036854775807, -9223372036854775808, 9007199254740993.0")),
        {INT64_MAX, INT64_MIN, 9007199254740993}));
    BOOST_TEST(
        holds<std::uint64_t>(define(values_of("ulong", R"(18446744073709551615, "0xff", 1e3, -0, 120e-1)")),
                             {UINT64_MAX, 255, 1000, 0, 12}));
    BOOST_TEST(holds<std::int16_t>(define(values_of("short", "-32768, 32767")), {-32768, 32767}));
    BOOST_TEST(define(values_of("int", "")).size() == 0U);
}

BOOST_AUTO_TEST_CASE(a_decimal_comma_locale_changes_nothing) {
    write("charmap", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    write("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    // localedef fails for the categories that are left out, and writes the locale all the same.
    const auto command =
        "cd '" + folder.string() + "' && localedef --quiet -c -f ./charmap -i ./source ./comma";
    BOOST_REQUIRE(std::system(command.c_str()) != -1);
    const auto make = [&] {
        return load(R"("x": {"type": "float", "values": [1234.5, "0x1.8p1"]},
            "y": {"code": "opencl1.2:(global float* o, float k) { o[get_global_id(0)] *= k + 0.375f; }",
                  "global": [2], "args": ["x", 0.125]})");
    };
    // Each file name is parsed anew. The lowered source is also what the kernel caches are keyed on.
    const auto lowered = [](const std::string& file) {
        return strict_source("opencl1.2:(global float* o) { o[12345] = exp(o[0] * 1234.5f + 0x1.8p-3); }",
                             {.file = file});
    };
    setenv("LOCPATH", folder.c_str(), 1);
    BOOST_REQUIRE(std::setlocale(LC_NUMERIC, "comma") != nullptr);
    save_job(folder / "saved.json", make());
    const auto y = load_job(lz, folder / "saved.json").outputs[0].blob;
    const auto ids = merkle_ids({y});
    const auto text = element_text(y, 0) + " " + element_text(y, 1);
    const auto source = lowered("comma.cl");
    std::setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
    BOOST_TEST(text == "617.25 1.5");
    BOOST_TEST(source == lowered("point.cl"));
    BOOST_TEST(ids == merkle_ids(make().blobs()));
}

BOOST_AUTO_TEST_CASE(a_half_argument_is_rounded_once_and_saved_as_it_is) {
    const std::pair<const char*, std::uint16_t> cases[] = {
        {"0.1", 0x2e66}, {"1.00048828125", 0x3c00}, {"1.000488281250000000000000001", 0x3c01},
        {"-0", 0x8000},  {"70000", 0x7c00},         {R"({"number": "nan"})", 0x7e00},
        {"6e-8", 1}};
    for (const auto& [text, bits] : cases) {
        const Blob given = define(echo_of("half2", text));
        const Blob single = define(echo_of("half", text));
        save_job(folder / "saved.json", {{{"given", given}, {"single", single}}});
        const auto loaded = load_job(lz, folder / "saved.json").blobs();
        BOOST_TEST(merkle_ids(loaded) == merkle_ids({given, single}));
        BOOST_TEST(holds<std::uint16_t>(loaded[0], {bits, bits}), text);
        BOOST_TEST(holds<std::uint16_t>(loaded[1], {bits}), text);
    }
}

BOOST_AUTO_TEST_CASE(a_saved_job_keeps_its_version_and_its_uneven_groups) {
    const auto call_with = [&](const std::string& options) {
        return define(
            R"("code": "opencl1.2:(global int* out) { out[get_global_id(0)] = work_group_reduce_add(1); }",)"
            R"("global": [5], "local": [3], "options": ")" +
            options + "\"");
    };
    const Blob counts = call_with("-cl-std=CL2.0");
    save_job(folder / "saved.json", {{{"counts", counts}}});
    const auto loaded = load_job(lz, folder / "saved.json").blobs();
    BOOST_TEST(merkle_ids(loaded) == merkle_ids({counts}));
    BOOST_TEST(holds<int>(loaded[0], {3, 3, 3, 2, 2}));
    check_refused([&] { call_with("-cl-std=CL2.0 -cl-uniform-work-group-size"); }, {"doesn't divide"});
}

BOOST_AUTO_TEST_CASE(every_half_is_read_back_from_its_text) {
    std::vector<std::uint16_t> bits;
    for (unsigned i = 0; i <= 0x7c00; i += i < 0x500 || i > 0x7b00 ? 1 : 37) bits.push_back(i);
    const auto halves = lz.wrap(bits).as(Type::f16);
    std::string text;
    for (std::size_t i = 0; i < bits.size(); ++i)
        text += (i == 0 ? "\"" : ", \"") + element_text(halves, i) + '"';
    BOOST_TEST(holds(define(values_of("half", text)), bits));
    BOOST_TEST(element_text(define(values_of("half", "0.1")), 0) == "0.1");
}

BOOST_AUTO_TEST_CASE(values_that_do_not_fit_are_refused) {
    for (const auto& row : std::vector<std::array<std::string, 2>>{{"uchar", "256"},
                                                                   {"char", "-129"},
                                                                   {"uint", "-1"},
                                                                   {"int", "2.5"},
                                                                   {"int", R"("nan")"},
                                                                   {"long", "9223372036854775808"},
                                                                   {"long", "-9223372036854775809"},
                                                                   {"ulong", "18446744073709551616"},
                                                                   {"float", "1e39"},
                                                                   {"half", "65520"},
                                                                   {"double", R"("1e999")"},
                                                                   {"float", R"("1,5")"},
                                                                   {"float", R"("")"},
                                                                   {"float", "null"},
                                                                   {"float", "[1]"}})
        check_refused([&] { (void)define(values_of(row[0], "1, " + row[1])); },
                      {"job.json", "blob 'y'", "element 1"});
}

BOOST_AUTO_TEST_CASE(scalars_arrive_whole_and_rounded_once) {
    BOOST_TEST(holds<std::int64_t>(define(echo_of("long", "9223372036854775807")), {INT64_MAX}));
    BOOST_TEST(holds<std::int64_t>(define(echo_of("long", "9007199254740993.0")), {9007199254740993}));
    BOOST_TEST(holds<std::uint64_t>(define(echo_of("ulong", "18446744073709551615")), {UINT64_MAX}));
    BOOST_TEST(holds<std::uint32_t>(define(echo_of("float", above_a_float_tie)), {0x3f800001}));
    BOOST_TEST(holds<std::uint32_t>(define(echo_of("float", "-0")), {0x80000000}));
    BOOST_TEST(holds<std::int32_t>(define(echo_of("int", "-0")), {0}));
    BOOST_TEST(holds<std::uint32_t>(define(echo_of("float", R"({"number": "inf"})")), {0x7f800000}));
    BOOST_TEST(holds<std::uint32_t>(define(echo_of("float2", R"([2, "0x1p-149"])")), {0x40000000, 1}));
    for (const auto& row : std::vector<std::array<std::string, 2>>{{"int", "2.5"},
                                                                   {"int", "2.00000000000000000001"},
                                                                   {"long", "-9223372036854775809"},
                                                                   {"float", "1e39"}})
        check_refused([&] { (void)define(echo_of(row[0], row[1])); }, {"blob 'y'", "'k'"});
}

BOOST_AUTO_TEST_CASE(outputs_go_by_parameter_position_or_default) {
    const auto job = load(
        R"("y": {"code": "opencl1.2:(int k, global int* a, global int* b) { a[0] = k; b[0] = get_global_id(0); }",
                                   "global": [1], "offset": [9], "args": [7, {"count": 1}, {"bytes": 8}]})",
        R"("y", "y.a", "y.2", {"name": "other", "blob": "y.b"})");
    BOOST_TEST(holds<int>(job.outputs[0].blob, {7}));
    BOOST_TEST(holds<int>(job.outputs[1].blob, {7}));
    BOOST_TEST(holds<int>(job.outputs[2].blob, {9, 0}));
    BOOST_TEST(job.outputs[3].name == "other");
    BOOST_TEST(job.outputs[3].blob.key() == job.outputs[2].blob.key());
}

BOOST_AUTO_TEST_CASE(paths_and_includes_start_from_the_job) {
    write("raw", std::string{"\1\0\2\0", 4});
    write("my headers/a.h", "#define A 3\n");
    write("b.h", "#define B 4\n");
    BOOST_TEST(name_of(define(R"("file": "raw")").type()) == "bytes");
    BOOST_TEST(define(R"("file": "raw", "type": "short")").at<std::int16_t>(1) == 2);
    BOOST_TEST(holds<int>(
        define(
            R"("code": "opencl1.2:#include <a.h>\n#include \"b.h\"\nkernel void f(global int* o) { o[0] = A * B; }",
                                    "options": "-I \"my headers\"", "global": 1, "args": [{"count": 1}])"),
        {12}));
}

BOOST_AUTO_TEST_CASE(files_from_windows_give_the_same) {
    for (const std::string prefix : {"", "opencl1.2:", "\r\nopencl1.2:"}) {
        write("k.cl", "\xef\xbb\xbf" + prefix + "(global int* o) {\r\n o[0] = 5; // caf\xe9\r\n}");
        const auto path = write(
            "job.json", "\xef\xbb\xbf{\"lazycl\": 1,\r\n\"outputs\": [\"y\"],\r\n"
                        R"("blobs": {"y": {"code_file": "k.cl", "global": [1], "args": [{"count": 1}]}}})"
                        "\r\n");
        BOOST_TEST(holds<int>(load_job(lz, path).outputs[0].blob, {5}));
    }
}

BOOST_AUTO_TEST_CASE(other_languages_and_code_in_a_blob) {
    write("code.txt", "concat:");
    const std::string inputs =
        R"("a": {"type": "uint", "values": [1065353216, 7]}, "text": {"file": "code.txt"})";
    BOOST_TEST(holds<int>(define(R"("code": "slice:", "args": ["a", 1, 1])", inputs), {7}));
    BOOST_TEST(define(R"("blob": "a", "as": "float")", inputs).at<float>(0) == 1);
    BOOST_TEST(define(R"("code_blob": "text", "args": ["a", "a"])", inputs).size() == 4U);
}

BOOST_AUTO_TEST_CASE(the_network_needs_leave) {
    add_language({"fetch",
                  [](const HostCall& call) { return HostResult{call.runtime.wrap(std::vector{1})}; },
                  {},
                  true});
    check_refused([&] { (void)define(R"("code": "fetch:")"); }, {"blob 'y'", "fetch"});
    BOOST_TEST(holds<int>(load_job(lz, folder / "job.json", {.allow_download = true}).outputs[0].blob, {1}));
    write("code.txt", "fetch:");
    const auto hidden = define(R"("code_blob": "text")", R"("text": {"file": "code.txt"})");
    check_refused([&] { lz.eval({hidden}); }, {"fetch"});
}

BOOST_AUTO_TEST_CASE(an_unused_blob_is_checked_but_not_run) {
    lz.eval({define(values_of("int", "1"), R"("u": {)" + echo_of("int", "1") + "}")});
    BOOST_TEST(lz.stats().launches == 0U);
    check_refused<CompileError>(
        [&] { (void)define(values_of("int", "1"), R"("u": {)" + echo_of("nonsense", "1") + "}"); },
        {"blob 'u'", "nonsense"});
}

BOOST_AUTO_TEST_CASE(a_bad_definition_names_the_file_the_blob_and_the_cause) {
    write("three", "abc");
    fs::copy(testdata() / "jobs/x.npy", folder);
    for (const auto& row : std::vector<std::array<std::string, 2>>{
             {"", "expected one of the keys"},
             {R"("fiel": "x")", "unknown key 'fiel'"},
             {R"("file": "three", "values": [])", "unknown key 'values'"},
             {R"("file": "a", "file": "b")", "duplicate key 'file'"},
             {R"("file": "absent")", "No such file"},
             {R"("file": "three\u0000x")", "not a path"},
             {R"("file": "three", "type": "short")", "3 bytes"},
             {R"("file": "x.npy", "type": "int")", "holds float"},
             {R"("values": [-Infinity])", R"(write "nan" or "inf")"},
             {R"("values": [1])", "'type' is missing"},
             {R"("values": [1], "type": "real")", "unknown type 'real'"},
             {R"("code_file": "absent.cl")", "absent.cl"},
             {R"("code": 1)", "'code': expected a string"},
             {R"("code": "cobol:")", "cobol"},
             {R"("code": "concat:", "args": ["nobody"])", "unknown blob 'nobody'"},
             {R"("code": "concat:", "args": ["y"])", "cycle: y -> y"},
             {R"("code": "concat:", "args": [true])", "argument 0"},
             {R"("code": "concat:", "args": {"1": 1})", "position 0"},
             {R"("code": "concat:", "args": [{"size": 1}])", "unknown key 'size'"},
             {R"("code": "concat:", "args": [{"count": -1}])", "'count'"},
             {R"("code": "concat:", "global": [1, 1, 1, 1])", "'global': expected 1 to 3"},
             {R"("code": "concat:", "local": [1.5])", "'local'"},
             {R"("code": "concat:", "math": "fast")", "'math'"}})
        check_refused([&] { (void)define(row[0]); }, {"job.json", "'y'", row[1]});
}

BOOST_AUTO_TEST_CASE(a_bad_outline_is_refused) {
    const std::string start = R"({"lazycl": 1, "blobs": {"a": {"type": "int", "values": []})";
    for (const auto& row : std::vector<std::array<std::string, 2>>{
             {"", "line 1"},
             {"{\n\n  \"lazycl\" 1}", "line 3, column 12"},
             {"[]", "expected an object"},
             {"{}", "'lazycl' is missing"},
             {R"({"lazycl": 2, "novelty": 1})", "version 2 is too new"},
             {R"({"lazycl": 1, "output": []})", "unknown key 'output'"},
             {start + "}}", "'outputs' is missing"},
             {start + R"(, "a": {}}})", "duplicate key 'a'"},
             {start + R"(, "../b": {}}})", "bad name '../b'"},
             {start + R"(, "b": {"blob": "c", "as": "int"}, "c": {"blob": "b", "as": "int"}}})",
              "b -> c -> b"},
             {start + R"(}, "outputs": ["a", "a"]})", "duplicate output"},
             {start + R"(}, "outputs": ["a.out"]})", "not a call"},
             {start + R"(}, "outputs": [{"name": "../a", "blob": "a"}]})", "bad name"},
             {start + R"(}, "outputs": []})" + std::string{"\0x", 2}, "zero byte"},
             {std::string{"\xff\xfe{\0", 4}, "UTF-16"},
             {std::string(1'000'000, '['), "nested"}})
        check_refused<FileError>([&] { (void)load_job(lz, write("job.json", row[0])); },
                                 {"job.json", row[1]});
}

BOOST_AUTO_TEST_CASE(a_long_chain_written_backwards_needs_no_stack) {
    constexpr int length = 20'000;
    write("add.cl", add_code);
    std::string blobs;
    for (int i = length; i > 0; --i)
        blobs += "\"c" + std::to_string(i) +
                 R"(": {"code_file": "add.cl", "global": [1], "args": {"k": 1, "a": "c)" +
                 std::to_string(i - 1) + "\"}},";
    test::on_small_stack(
        [&] {
            const auto job = load(blobs + R"("c0": {"type": "float", "values": [0]})",
                                  "\"c" + std::to_string(length) + '"');
            save_job(folder / "saved.json", job);
            BOOST_TEST(merkle_ids(load_job(lz, folder / "saved.json").blobs()) == merkle_ids(job.blobs()));
            BOOST_TEST(holds<float>(job.outputs[0].blob, {length}));
        },
        1 << 20);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace lazycl::job_tests
