#include "base/process.hpp"
#include "graph/calls.hpp"
#include "graph/launch.hpp"
#include "graph/tape.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/waiting.hpp"
#include "runtime/workers.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl {
namespace {

/// In a forked child, the driver's objects and our locks belong to threads that aren't there.
std::shared_ptr<runtime::Engine> make_engine(const Options& options) {
    return {new runtime::Engine{options}, [](runtime::Engine* engine) {
                if (!base::in_forked_child()) delete engine;
            }};
}

} // namespace

Runtime::Runtime(const Options& options) : engine_(make_engine(options)) { use(options.backend); }

Runtime::Runtime(std::shared_ptr<OpenCL> port, const Options& options) : engine_(make_engine(options)) {
    use(std::move(port));
}

void Runtime::use(const std::string& backend) const { runtime::engine_of(engine_).use(backend); }
void Runtime::use(std::shared_ptr<OpenCL> port) const { runtime::engine_of(engine_).use(std::move(port)); }
DeviceInfo Runtime::device() const { return runtime::engine_of(engine_).backend()->port->info(); }
Stats Runtime::stats() const { return runtime::engine_of(engine_).stats(); }

Blob Runtime::wrap(Type type, std::span<const std::byte> bytes) const {
    return graph::leaf(engine_, type, bytes);
}

Blob Runtime::adopt(Type type, std::span<const std::byte> bytes, std::shared_ptr<const void> owner) const {
    return graph::leaf(engine_, type, host_mem(bytes, std::move(owner)));
}

Blob Runtime::borrow(Type type, std::span<const std::byte> bytes, std::shared_ptr<const void> owner) const {
    Blob blob = adopt(type, bytes, std::move(owner));
    graph::Handles::output(blob).value->set_borrowed(true); // nobody else can see it yet
    return blob;
}

Blob Runtime::fill(Type type, std::size_t count, std::size_t element_size,
                   std::function<void(std::span<std::byte>)> write) const {
    if (count > graph::largest_size / element_size)
        throw ArgumentError{fmt::format("a blob of {} elements would have more than 2^48 bytes", count)};
    graph::Tape::note_closure();
    const std::size_t size = count * element_size;
    const auto run = [engine = engine_, size, write = std::move(write)](const std::vector<Blob>&) {
        auto buffer = runtime::engine_of(engine).backend()->port->allocate_host(size);
        write(buffer.bytes);
        return HostResult{graph::leaf(engine, Type::bytes, std::move(buffer.mem))};
    };
    return graph::call_host(engine_, {.run = run}, {}, graph::KnownResult{type, size});
}

Blob Runtime::call(std::string_view code, const Launch& launch, Arguments arguments) const {
    if (graph::Tape::current() != nullptr) {
        Outputs outputs = call_all(code, launch, arguments);
        return std::move(outputs.entries[outputs.primary].blob);
    }
    if (const auto request = runtime::kernel_request(code, launch))
        return graph::call_kernel(engine_, graph::kernel_source(*request), launch, arguments);
    return runtime::call_other(engine_, *this, code, launch, arguments);
}

Outputs Runtime::call_all(std::string_view code, const Launch& launch, Arguments arguments) const {
    if (const auto request = runtime::kernel_request(code, launch)) {
        auto source = graph::kernel_source(*request);
        graph::Tape* tape = graph::Tape::current();
        if (tape == nullptr) return graph::call_kernel_all(engine_, source, launch, arguments);
        return tape->add(arguments, [engine = engine_, source = std::move(source), launch](Arguments given) {
            return graph::call_kernel_all(engine, source, launch, given);
        });
    }
    const auto make = [runtime = *this, code = std::string{code}, launch](Arguments given) {
        return runtime::call_other(runtime.engine_, runtime, code, launch, given);
    };
    return {{{"out", 0, graph::taped(arguments, make)}}};
}

Blob Runtime::call(const Blob& code, const Launch& launch, Arguments arguments) const {
    std::vector<Argument> list{arguments.begin(), arguments.end()};
    if (graph::Tape::current() != nullptr) {
        list.emplace_back(code);
        return graph::taped(list, [runtime = *this, launch](Arguments given) {
            return runtime.call(std::get<Blob>(given.back().value), launch,
                                std::vector<Argument>{given.begin(), given.end() - 1});
        });
    }
    const auto run = [runtime = *this, launch, list](const std::vector<Blob>& operands) {
        const auto text = operands[0].view<std::byte>();
        return HostResult{
            runtime.call({reinterpret_cast<const char*>(text.data()), text.size()}, launch, list)};
    };
    return graph::call_host(
        engine_, {.run = run, .code_is_operand = true, .launch = launch, .arguments = list}, {code});
}

Blob Runtime::apply(std::function<Blob(const std::vector<Blob>&)> function,
                    const std::vector<Blob>& inputs) const {
    if (!function) throw ArgumentError{"apply needs a function, but got an empty one"};
    if (graph::Tape::current() != nullptr) {
        graph::Tape::note_closure();
        const auto make = [runtime = *this, function = std::move(function)](Arguments given) {
            std::vector<Blob> blobs;
            for (const Argument& argument : given) blobs.push_back(std::get<Blob>(argument.value));
            return runtime.apply(function, blobs);
        };
        return graph::taped(std::vector<Argument>(inputs.begin(), inputs.end()), make);
    }
    const auto run = [function = std::move(function)](const std::vector<Blob>& operands) {
        return HostResult{function(operands)};
    };
    return graph::call_host(engine_, {.run = run}, inputs);
}

void Runtime::eval(const std::vector<Blob>& blobs) const { runtime::evaluate_and_wait(blobs, false); }

Evaluation Runtime::start(std::vector<Blob> blobs) const {
    base::refuse_forked_child();
    graph::Tape::refuse_reading();
    const auto evaluator = std::make_shared<runtime::Evaluator>(std::move(blobs));
    const auto promise = std::make_shared<std::promise<void>>();
    evaluator->outcome = promise->get_future();
    runtime::run_detached([evaluator, promise] {
        try {
            evaluator->run();
            promise->set_value();
        } catch (...) {
            promise->set_exception(std::current_exception());
        }
    });
    return Evaluation{evaluator};
}

bool Evaluation::ready() const {
    base::refuse_forked_child();
    return evaluator_->outcome.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
}

void Evaluation::wait() const {
    base::refuse_forked_child();
    runtime::wait_for_outcome(evaluator_->outcome);
}

void Evaluation::cancel() const { evaluator_->cancel(); }
Evaluation::Progress Evaluation::progress() const { return evaluator_->progress(); }

} // namespace lazycl
