#include "support.hpp"

namespace lazycl::job_tests {
namespace {

fs::path fixture(const std::string& name) { return testdata() / "npy" / name; }

std::string npy_with_header(const std::string& header, const std::string& data = "") {
    return std::string{"\x93NUMPY\1\0", 8} + static_cast<char>(header.size()) + '\0' + header + data;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(npy, Workspace)

BOOST_AUTO_TEST_CASE(each_type_is_read_and_is_written_as_numpy_writes_it) {
    const std::array codes{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"};
    for (std::size_t i = 0; i < codes.size(); ++i) {
        const auto path = fixture(codes[i] + std::string{".npy"});
        const auto blob = lz.load(path);
        BOOST_TEST(name_of(blob.type()) == name_of(static_cast<Type>(i + 1)));
        BOOST_REQUIRE(blob.size() == 24);
        for (std::size_t at = 0; at < 24; ++at) BOOST_TEST(element_text(blob, at) == std::to_string(at));
        BOOST_TEST(reinterpret_cast<std::uintptr_t>(blob.view<std::byte>().data()) % 128 == 0U);
        blob.save(folder / "copy.npy");
        BOOST_TEST(base::read_file(folder / "copy.npy") == base::read_file(path));
    }
}

BOOST_AUTO_TEST_CASE(layouts_and_versions_give_the_plain_values) {
    for (const std::string name :
         {"f2_big_endian", "i4_big_endian", "f8_big_endian", "f2_fortran", "i4_fortran", "f8_fortran",
          "f4_big_endian_fortran", "f4_version_2", "f4_version_3"})
        BOOST_TEST(lz.load(fixture(name + ".npy")).digest() ==
                       lz.load(fixture(name.substr(0, 2) + ".npy")).digest(),
                   name);
    BOOST_TEST(holds<std::uint8_t>(lz.load(fixture("bool.npy")), {1, 0, 1}));
    BOOST_TEST(holds<double>(lz.load(fixture("scalar.npy")), {2.5}));
    BOOST_TEST(lz.load(fixture("empty.npy")).size() == 0U);
    const auto python2 = npy_with_header(R"({"shape":(2L,),"fortran_order":False,"descr":"|u1"})", "ab");
    BOOST_TEST(holds<char>(lz.load(write("old.npy", python2)), {'a', 'b'}));
}

BOOST_AUTO_TEST_CASE(other_arrays_are_refused_with_the_cause) {
    for (const auto& row : std::vector<std::array<std::string, 2>>{{"complex.npy", "(complex)"},
                                                                   {"strings.npy", "(strings)"},
                                                                   {"structured.npy", "structured dtype"},
                                                                   {"objects.npy", "pickled"},
                                                                   {"datetime.npy", "(datetime)"},
                                                                   {"absent.npy", "No such file"},
                                                                   {".", "not a regular file"}})
        check_refused<FileError>([&] { (void)lz.load(fixture(row[0])); }, {row[0], row[1]});
}

BOOST_AUTO_TEST_CASE(broken_files_are_refused) {
    const auto refused = [&](const std::string& bytes, const std::string& cause) {
        check_refused<FileError>([&] { (void)lz.load(write("bad.npy", bytes)); }, {"bad.npy", cause});
    };
    const auto good = base::read_file(fixture("f4.npy"));
    for (std::size_t size = 1; size < good.size(); ++size) refused(good.substr(0, size), "truncated");
    refused("", "empty");
    refused(good + good, "goes on");
    refused("1,2,3,4,5\n", "magic");
    refused(std::string{"\x93NUMPY\4\0\0\0", 10}, "version 4.0");
    refused(std::string{"\x93NUMPY\2\0\xff\xff\xff\xff", 12}, "over the limit");
    const std::string start = "{'descr': '<f4', 'fortran_order': False, ";
    refused(npy_with_header(start + "'shape': (1000000000000000,)}"), "truncated");
    refused(npy_with_header(start + "'shape': (4294967296, 4294967296)}"), "too large");
    refused(npy_with_header(start + "'shape': (-1,)}"), "a size in the shape");
    refused(npy_with_header(start + "}"), "no 'shape'");
    refused(npy_with_header(start + "'descr': '<f8'}"), "repeated key");
}

BOOST_AUTO_TEST_CASE(an_archive_gives_its_only_array_or_the_one_that_a_key_names) {
    const auto digest_of = [&](const std::string& name) { return lz.load(fixture(name)).digest(); };
    const auto file = [&](const std::string& name) { return R"("file": ")" + fixture(name).string() + '"'; };
    for (const std::string name : {"archive.npz", "compressed.npz"}) {
        BOOST_TEST(lz.load(fixture(name)).digest() == digest_of("f4.npy"));
        BOOST_TEST(define(file(name) + R"(, "type": "float")").digest() == digest_of("f4.npy"));
    }
    BOOST_TEST(lz.load(fixture("several.npz"), "b\u00e9").digest() == digest_of("f8.npy"));
    BOOST_TEST(lz.load(fixture("several.npz"), "empty").size() == 0U);
    BOOST_TEST(define(file("several.npz") + R"(, "key": "a")").digest() == digest_of("i4.npy"));
    check_refused([&] { (void)define(file("several.npz")); }, {"several.npz", "3 arrays", "'key'", "a, b"});
    check_refused([&] { (void)define(file("several.npz") + R"(, "key": "c")"); }, {"no array 'c'", "a, b"});
    check_refused([&] { (void)define(file("f4.npy") + R"(, "key": "a")"); }, {"no .npz archive"});
    check_refused([&] { (void)define(file("archive.npz") + R"(, "type": "int")"); }, {"holds float"});
}

BOOST_AUTO_TEST_CASE(a_damaged_archive_never_gives_other_numbers) {
    const auto expected = lz.load(fixture("f4.npy")).digest();
    for (const std::string name : {"archive.npz", "compressed.npz"}) {
        const auto good = base::read_file(fixture(name));
        for (std::size_t at = 0; at < good.size(); at += 3) {
            check_refused<FileError>([&] { (void)lz.load(write("cut.npz", good.substr(0, at))); },
                                     {"cut.npz"});
            auto changed = good;
            changed[at] ^= 1;
            try {
                BOOST_TEST(lz.load(write("changed.npz", changed)).digest() == expected);
            } catch (const FileError& error) {
                BOOST_TEST(std::string_view{error.what()}.find("changed.npz") != std::string_view::npos);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_nothing) {
    fs::create_directory(folder / "taken.npy");
    check_refused<FileError>([&] { lz.wrap(std::vector{1.f}).save(folder / "taken.npy"); }, {"taken.npy"});
    BOOST_TEST(files_under(".").empty());
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace lazycl::job_tests
