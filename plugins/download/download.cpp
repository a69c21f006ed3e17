// download:URL [sha256=HEX] [max_bytes=N] [timeout_ms=N]
#include "base/sha256.hpp"
#include "language_plugin.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <set>
#include <utility>
#include <vector>

namespace lazycl::plugins {
namespace {

struct Request {
    std::string url;
    /// The URL without its user and password, for messages.
    std::string shown;
    std::string sha256;
    std::int64_t max_bytes = std::int64_t{1} << 30;
    std::int64_t timeout_ms = 300'000;
};

[[noreturn]] void refuse(const std::string& why) { throw Failure{LAZYCL_COMPILE_ERROR, why}; }

std::vector<std::string_view> words_of(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    std::vector<std::string_view> words;
    for (auto start = text.find_first_not_of(spaces); start != std::string_view::npos;) {
        const auto end = text.find_first_of(spaces, start);
        words.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(spaces, end);
    }
    return words;
}

std::string part_of(CURLU* url, CURLUPart part) {
    char* text = nullptr;
    if (curl_url_get(url, part, &text, 0) != CURLUE_OK) throw std::bad_alloc{};
    return std::unique_ptr<char, void (*)(void*)>{text, curl_free}.get();
}

void take_url(Request& request, std::string_view word) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> url{curl_url(), curl_url_cleanup};
    request.url = word;
    if (const auto code =
            curl_url_set(url.get(), CURLUPART_URL, request.url.c_str(), CURLU_NON_SUPPORT_SCHEME))
        refuse(
            fmt::format("the text must start with an http:// or https:// URL: {}", curl_url_strerror(code)));
    if (const auto scheme = part_of(url.get(), CURLUPART_SCHEME); scheme != "http" && scheme != "https")
        refuse(fmt::format("only http and https are allowed, not '{}'", scheme));
    curl_url_set(url.get(), CURLUPART_USER, nullptr, 0);
    curl_url_set(url.get(), CURLUPART_PASSWORD, nullptr, 0);
    request.shown = part_of(url.get(), CURLUPART_URL);
}

std::int64_t limit_of(std::string_view name, std::string_view value, std::int64_t most) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (error != std::errc{} || end != value.data() + value.size() || number < 1 || number > most)
        refuse(fmt::format("{} must be a whole number from 1 to {}, not '{}'", name, most, value));
    return number;
}

std::string digest_of(std::string_view value) {
    if (value.size() != 64 || value.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
        refuse(fmt::format("sha256 must be 64 hex digits, not '{}'", value));
    std::string digest{value};
    for (char& digit : digest) digit |= 0x20; // to lower case; the decimal digits have this bit already
    return digest;
}

Request parse_request(std::string_view text) {
    const auto words = words_of(text);
    if (words.empty()) refuse("the text must start with an http:// or https:// URL");
    if (text.find('\0') != std::string_view::npos) refuse("the text holds a zero byte");
    Request request;
    take_url(request, words[0]);
    std::set<std::string_view> given;
    for (const auto word : std::span{words}.subspan(1)) {
        const auto name = word.substr(0, word.find('='));
        const auto value = word.substr(std::min(name.size() + 1, word.size()));
        if (!given.insert(name).second) refuse(fmt::format("{} is given twice", name));
        if (name == "sha256")
            request.sha256 = digest_of(value);
        else if (name == "max_bytes")
            request.max_bytes = limit_of(name, value, std::int64_t{1} << 48);
        else if (name == "timeout_ms")
            request.timeout_ms = limit_of(name, value, std::numeric_limits<int>::max());
        else
            refuse(fmt::format("'{}' is no setting; they are sha256=, max_bytes= and timeout_ms=", word));
    }
    return request;
}

long status_of_response(CURL* curl) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/// The body of the final response. libcurl's own limit would count a redirect's or an error page's too.
struct Body {
    CURL* curl = nullptr;
    std::size_t limit = 0;
    std::string bytes;
    bool too_large = false;
    bool unwanted = false;

    static std::size_t append(char* data, std::size_t /*one*/, std::size_t size, void* self) noexcept {
        auto& body = *static_cast<Body*>(self);
        body.unwanted = status_of_response(body.curl) != 200;
        if (body.unwanted) return 0;
        body.too_large = size > body.limit - body.bytes.size();
        return !body.too_large && status_of([&] { body.bytes.append(data, size); }) == LAZYCL_OK ? size : 0;
    }

    /// Ends the transfer as soon as the server announces too much.
    static int check_announced(void* self, curl_off_t size, curl_off_t /*received*/, curl_off_t /*to_send*/,
                               curl_off_t /*sent*/) noexcept {
        auto& body = *static_cast<Body*>(self);
        if (std::cmp_greater(size, body.limit) && status_of_response(body.curl) == 200) body.too_large = true;
        return body.too_large ? 1 : 0;
    }
};

std::string fetch(const Request& request) {
    const auto fail = [&](std::string_view why) {
        throw Failure{LAZYCL_FAILED, fmt::format("{}: {}", request.shown, why)};
    };
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    Body body{.limit = static_cast<std::size_t>(request.max_bytes)};
    std::array<char, CURL_ERROR_SIZE> cause{};
    const std::unique_ptr<CURL, void (*)(CURL*)> curl{curl_easy_init(), curl_easy_cleanup};
    if (started != CURLE_OK || !curl) fail("libcurl didn't start");
    body.curl = curl.get();
    const auto set = [&](CURLoption option, auto value) {
        if (const auto code = curl_easy_setopt(curl.get(), option, value)) fail(curl_easy_strerror(code));
    };
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_USERAGENT, "lazycl");
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout_ms));
    set(CURLOPT_ERRORBUFFER, cause.data());
    set(CURLOPT_WRITEFUNCTION, &Body::append);
    set(CURLOPT_WRITEDATA, &body);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, &Body::check_announced);
    set(CURLOPT_XFERINFODATA, &body);

    const CURLcode code = curl_easy_perform(curl.get());
    if (body.too_large) fail(fmt::format("it is larger than max_bytes={}", request.max_bytes));
    if (code == CURLE_OPERATION_TIMEDOUT) fail(fmt::format("it took over timeout_ms={}", request.timeout_ms));
    if (code == CURLE_UNSUPPORTED_PROTOCOL)
        fail(fmt::format("only http and https are allowed: {}", cause.data()));
    if (code != CURLE_OK && !body.unwanted) fail(cause[0] != '\0' ? cause.data() : curl_easy_strerror(code));
    if (const long status = status_of_response(curl.get()); status != 200)
        fail(fmt::format("the server answered with status {}", status));
    if (!request.sha256.empty())
        if (const auto digest = base::sha256(body.bytes); digest != request.sha256)
            fail(fmt::format("its SHA-256 is {}, not {}", digest, request.sha256));
    return std::move(body.bytes);
}

void check_download(std::string_view text) { parse_request(text); }

void run_download(std::string_view text, Inputs inputs, lazycl_result& result) {
    if (!inputs.empty()) throw Failure{LAZYCL_BAD_ARGUMENT, "it takes no arguments"};
    const Request request = parse_request(text);
    set_result(result, fetch(request));
    result.reproducible = request.sha256.empty() ? 0 : 1;
}

} // namespace
} // namespace lazycl::plugins

const lazycl_plugin* lazycl_plugin_entry() {
    using namespace lazycl::plugins;
    return language_plugin<check_download, run_download>(true);
}
