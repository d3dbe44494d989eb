/* Streams of char on the console and on strings. The headers have nearly all of their code; this
 * adds the one locale, "C", that every stream has. */
#include <cstdint> /* which the next lacks */

#include <ext/stdio_sync_filebuf.h>
#include <iomanip>
#include <limits>
#include <ostream>
#include <sstream>

#include <cctype>
#include <cstdlib>

namespace std
{

/* Facets are numbered as they are first asked for, which is when the locale is made. */
enum { FACETS = 4 };

size_t locale::id::_M_id() const noexcept
{
    static size_t known;
    if (!_M_index)
        _M_index = ++known;
    return _M_index - 1;
}

locale::_Impl::_Impl(size_t) noexcept
    : _M_refcount(1), _M_facets(new const facet *[FACETS]), _M_facets_size(FACETS),
      _M_caches(new const facet *[FACETS]()), _M_names(nullptr)
{
    _M_facets[std::ctype<char>::id._M_id()] = new std::ctype<char>;
    _M_facets[numpunct<char>::id._M_id()] = new numpunct<char>;
    _M_facets[num_put<char>::id._M_id()] = new num_put<char>;
    _M_facets[num_get<char>::id._M_id()] = new num_get<char>;
}

void locale::_Impl::_M_install_cache(const facet *cache, size_t index)
{
    _M_caches[index] = cache;
}

locale::locale() noexcept
{
    static _Impl *const only = new _Impl(size_t(1));
    _M_impl = only;
}

/* clang-format off */
locale::locale(const locale &other) noexcept : _M_impl(other._M_impl) {}
locale::~locale() noexcept {}
const locale &locale::operator=(const locale &) noexcept { return *this; }
locale::facet::~facet() {}
__c_locale locale::facet::_S_get_c_locale() { return nullptr; }

locale::id ctype<char>::id;
ctype<char>::~ctype() {}
char ctype<char>::do_toupper(char c) const { return char(::toupper(uint8_t(c))); }
char ctype<char>::do_tolower(char c) const { return char(::tolower(uint8_t(c))); }
/* clang-format on */

ctype<char>::ctype(const mask *, bool, size_t references)
    : facet(references), _M_c_locale_ctype(nullptr), _M_del(false), _M_toupper(nullptr),
      _M_tolower(nullptr), _M_table(_ctype_ + 1), _M_widen_ok(0), _M_widen(), _M_narrow(),
      _M_narrow_ok(0)
{
    _M_widen_init();
}

void ctype<char>::_M_widen_init() const
{
    for (size_t c = 0; c < sizeof _M_widen; c++)
        _M_widen[c] = char(c);
    _M_widen_ok = 1;
}

const char *ctype<char>::do_toupper(char *first, const char *end) const
{
    for (; first < end; first++)
        *first = do_toupper(*first);
    return end;
}

const char *ctype<char>::do_tolower(char *first, const char *end) const
{
    for (; first < end; first++)
        *first = do_tolower(*first);
    return end;
}

/* In the order that __num_base's enumerators give. */
const char *__num_base::_S_atoms_out = "-+xX0123456789abcdef0123456789ABCDEF";
const char *__num_base::_S_atoms_in = "-+xX0123456789abcdefABCDEF";

template <> void numpunct<char>::_M_initialize_numpunct(__c_locale)
{
    _M_data = new __numpunct_cache<char>;
    _M_data->_M_grouping = "";
    _M_data->_M_decimal_point = '.';
    _M_data->_M_thousands_sep = ',';
    _M_data->_M_truename = "true";
    _M_data->_M_falsename = "false";
}

template <> numpunct<char>::~numpunct() {}

/* Digits are never grouped. */
bool __verify_grouping(const char *, size_t, const string &) noexcept
{
    return true;
}

/* The format for printf. All but the hexadecimal one take the precision as an argument. */
void __num_base::_S_format_float(const ios_base &stream, char *format, char length) noexcept
{
    const ios_base::fmtflags flags = stream.flags(), style = flags & ios_base::floatfield;
    const char letter = style == ios_base::floatfield   ? 'a'
                        : style == ios_base::fixed      ? 'f'
                        : style == ios_base::scientific ? 'e'
                                                        : 'g';
    sprintf(format, "%%%s%s%s%.1s%c", flags & ios_base::showpos ? "+" : "",
            flags & ios_base::showpoint ? "#" : "", letter == 'a' ? "" : ".*", &length,
            flags & ios_base::uppercase ? ::toupper(letter) : letter);
}

#define READER(type)                                                                               \
    template <>                                                                                    \
    void __convert_to_v(const char *text, type &value, ios_base::iostate &state,                   \
                        const __c_locale &) noexcept                                               \
    {                                                                                              \
        char *end;                                                                                 \
        value = static_cast<type>(strtod(text, &end));                                             \
        if (end == text || *end)                                                                   \
            value = 0, state = ios_base::failbit;                                                  \
    }
READER(float)
READER(double)
READER(long double)

ios_base::ios_base() noexcept
    : _M_precision(), _M_width(), _M_flags(), _M_exception(), _M_streambuf_state(), _M_callbacks(),
      _M_word_size(_S_local_word_size), _M_word(_M_local_word)
{
}

ios_base::~ios_base() {}

void ios_base::_M_init() noexcept
{
    _M_precision = 6;
    _M_flags = skipws | dec;
}

/* The headers promise these for char, in place of their own templates. */
namespace
{

/* Takes characters until one `ends` the text, or there are `most`. Gives whether there were any. */
template <typename Ends> bool take(istream &in, string *text, streamsize most, Ends ends)
{
    streamsize taken = 0;
    for (int c = in.rdbuf()->sgetc(); taken < most; taken++, c = in.rdbuf()->snextc()) {
        if (c == EOF)
            in.setstate(ios_base::eofbit);
        if (c == EOF || ends(c))
            break;
        text->push_back(char(c));
    }
    return taken > 0;
}

constexpr streamsize ALL = numeric_limits<streamsize>::max();

} // namespace

template <> istream &operator>>(istream &in, string &word)
{
    const istream::sentry ready(in);
    if (ready)
        word.clear();
    if (!ready || !take(in, &word, in.width() > 0 ? in.width() : ALL, ::isspace))
        in.setstate(ios_base::failbit);
    in.width(0);
    return in;
}

template <> istream &getline(istream &in, string &line, char end)
{
    const istream::sentry ready(in, true);
    if (!ready)
        return in;
    line.clear();
    const bool any = take(in, &line, ALL, [end](int c) { return char(c) == end; });
    if (!in.eof())
        in.rdbuf()->sbumpc();
    else if (!any)
        in.setstate(ios_base::failbit);
    return in;
}

template <> streamsize __copy_streambufs_eof(streambuf *from, streambuf *to, bool &ended)
{
    streamsize copied = 0;
    int c = from->sgetc();
    for (; c != EOF && to->sputc(char(c)) != EOF; c = from->snextc())
        copied++;
    ended = c == EOF;
    return copied;
}

template class numpunct<char>;
template class num_put<char>;
template class num_get<char>;
template class basic_streambuf<char>;
template class basic_ios<char>;
template class basic_ostream<char>;
template class basic_istream<char>;
template class basic_iostream<char>;
template class basic_stringbuf<char>;
template class basic_ostringstream<char>;
template class basic_istringstream<char>;
template class basic_stringstream<char>;

#define FACET(type)                                                                                \
    template const type *__try_use_facet<type>(const locale &) noexcept;                           \
    template const type &use_facet<type>(const locale &);
FACET(ctype<char>)
FACET(numpunct<char>)
FACET(num_put<char>)
FACET(num_get<char>)

#define NUMBER(type)                                                                               \
    template ostream &ostream::_M_insert(type);                                                    \
    template istream &istream::_M_extract(type &);
NUMBER(bool)
NUMBER(long)
NUMBER(unsigned long)
NUMBER(long long)
NUMBER(unsigned long long)
NUMBER(double)
NUMBER(long double)
template ostream &ostream::_M_insert(const void *);
template istream &istream::_M_extract(unsigned short &);
template istream &istream::_M_extract(unsigned &);
template istream &istream::_M_extract(float &);
template istream &operator>>(istream &, char &);
template istream &getline(istream &, string &);
template istream &ws(istream &);

template ostream &__ostream_insert(ostream &, const char *, streamsize);
template ostream &endl(ostream &);
template ostream &flush(ostream &);
#define PRINTED(type) template ostream &operator<<(ostream &, type);
PRINTED(char)
PRINTED(signed char)
PRINTED(unsigned char)
PRINTED(const char *)
PRINTED(const unsigned char *)
PRINTED(const string &)
PRINTED(_Setw)
PRINTED(_Setfill<char>)
PRINTED(_Setprecision)
PRINTED(_Setbase)
PRINTED(_Setiosflags)
PRINTED(_Resetiosflags)

} // namespace std

template class __gnu_cxx::stdio_sync_filebuf<char>;
