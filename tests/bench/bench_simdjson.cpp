// The baseline for opening Chrome JSON: one thread loads the file and visits every field with simdjson On-Demand,
// keeping nothing. Prints the number of values, so that none of the work can be optimised away.

#include <simdjson.h>

#include <cstdio>

namespace {

using simdjson::ondemand::json_type;

std::uint64_t visit(simdjson::ondemand::value value)
{
    std::uint64_t count = 1;
    switch (value.type()) {
    case json_type::object:
        for (simdjson::ondemand::field field : value.get_object())
            count += visit(field.value());
        break;
    case json_type::array:
        for (const simdjson::ondemand::value element : value.get_array())
            count += visit(element);
        break;
    case json_type::string:
        value.get_string().value();
        break;
    case json_type::number:
        value.get_double().value();
        break;
    case json_type::boolean:
        value.get_bool().value();
        break;
    case json_type::null:
        break;
    }
    return count;
}

} // namespace

int main(int argc, char **argv)
try {
    if (argc < 2) {
        std::fputs("usage: bench_simdjson FILE.json...\n", stderr);
        return 2;
    }
    simdjson::ondemand::parser parser;
    for (int file = 1; file < argc; ++file) {
        const simdjson::padded_string text = simdjson::padded_string::load(argv[file]);
        simdjson::ondemand::document document = parser.iterate(text);
        std::puts(std::to_string(visit(document.get_value())).c_str());
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_simdjson: %s\n", error.what());
    return 1;
}
