/* Linked with a project's op_host files, on the machine that builds. It writes what they define, as
 * JSON, to the file that it is given. */
#include <fstream>

#include "register/op_def_registry.h"

namespace
{

std::string json(const std::string &text)
{
    std::string quoted = "\"";
    for (const char c : text) {
        char escape[8];
        snprintf(escape, sizeof escape, "\\u%04x", c);
        quoted += (c >= 0 && c < ' ') || c == '"' || c == '\\' ? escape : std::string(1, c);
    }
    return quoted + '"';
}

std::string json(int64_t value)
{
    return std::to_string(value);
}

/* As text, which holds infinities too. */
std::string json(float value)
{
    char text[32];
    snprintf(text, sizeof text, "\"%a\"", value);
    return text;
}

std::string json(ge::DataType type)
{
#define NAME(name, ours, text, bytes) type == ge::DT_##name ? "\"" text "\"":
    return TC_ASCEND_EACH_TYPE(NAME) "null";
}

std::string json(const ops::OpParamDef *port);
std::string json(const ops::OpAttrDef *attr);
std::string json(const ops::OpDef *op);

struct Encoded {
    std::string text;
};

std::string json(const Encoded &encoded)
{
    return encoded.text;
}

template <typename T> std::string json(const std::vector<T> &items)
{
    std::string list;
    for (const T &item : items)
        list += (list.empty() ? "" : ",") + json(item);
    return '[' + list + ']';
}

template <typename... Fields> Encoded record(const Fields &...fields)
{
    return {json(std::vector<Encoded>{{json(fields)}...})};
}

std::string json(const ops::OpParamDef *p)
{
    const std::vector<int64_t> formats(p->tc_formats.begin(), p->tc_formats.end());
    return record(p->tc_name, int64_t(p->tc_option), p->tc_types, formats,
                  int64_t(p->tc_any_of_them), p->tc_followed)
        .text;
}

std::string json(const ops::OpAttrDef *a)
{
    return record(a->tc_name, int64_t(a->tc_option), a->tc_type, a->tc_integers, a->tc_reals,
                  a->tc_text)
        .text;
}

std::string json(const ops::OpDef *op)
{
    return record(std::string(op->tc_functions->name), op->tc_inputs, op->tc_outputs, op->tc_attrs)
        .text;
}

/* These are filled before main(), in the order of the declarations. */
std::vector<Encoded> &fields()
{
    static std::vector<Encoded> all;
    return all;
}

std::vector<Encoded> &tilings()
{
    static std::vector<Encoded> all;
    return all;
}

} // namespace

bool tc_ascend::describe_field(const char *owner, const char *type, const char *known_as,
                               const char *name, size_t count)
{
    using Text = std::string;
    fields().push_back(record(Text(owner), Text(type), Text(known_as), Text(name), int64_t(count)));
    return true;
}

bool tc_ascend::describe_tiling(const char *op, const char *owner)
{
    tilings().push_back(record(std::string(op), std::string(owner)));
    return true;
}

int main(int argc, char **argv)
{
    return argc != 2 ||
           !(std::ofstream(argv[1])
             << record(tc_ascend::definitions(), fields(), tilings()).text << std::flush);
}
