/* Reading the emulated machine, and the host memory that shadows it. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "check.h"

/* GLib's arrays, which QEMU's calls take and give. */
typedef struct g_array {
    void *data;
    unsigned length;
} g_array;
g_array *g_byte_array_new(void);
g_array *g_byte_array_set_size(g_array *array, unsigned length);

typedef struct register_description {
    void *handle;
    const char *name, *feature;
#if PLUGIN_API >= 7
    bool is_read_only;
#endif
} register_description;
g_array *qemu_plugin_get_registers(void);
void qemu_plugin_read_register(void *handle, g_array *to); /* Its result differs by version. */
bool qemu_plugin_read_memory_vaddr(uint64_t address, g_array *to, size_t bytes);

unsigned word_bytes;
tc_noted_image image;
const tc_line_table *lines;

enum { REGISTERS = 32, FIRST_VECTOR = REGISTERS, FIRST_CSR = 2 * REGISTERS };
enum { MOST_AT_ONCE = 1 << 20 };

static _Thread_local struct {
    g_array *buffer;
    void *handles[FIRST_CSR + CSRS];
    bool found[FIRST_CSR + CSRS];
} reader;

static __attribute__((noreturn)) void give_up(const char *reason)
{
    fprintf(stderr, "tilecore: the checker's plugin %s\n", reason);
    _Exit(1);
}

void *sparse_zeros(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        give_up("has no address space for its maps; lower MEMORY_MIB");
    return memory;
}

void *with_room(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 16;
    void *larger = realloc(items, *capacity * item_bytes);
    if (!larger)
        give_up("is out of memory");
    return larger;
}

static void find_registers(void)
{
    static const char *const csrs[CSRS] = {"vl", "vtype", "mepc", "mtval"};
    const g_array *all = qemu_plugin_get_registers();
    for (unsigned i = 0; i < all->length; i++) {
        const register_description *r = (const register_description *)all->data + i;
        int slot = i < REGISTERS ? (int)i : -1; /* The integer registers come first. */
        char *end;
        const long vector = r->name[0] == 'v' ? strtol(r->name + 1, &end, 10) : -1;
        if (vector >= 0 && vector < REGISTERS && !*end)
            slot = FIRST_VECTOR + (int)vector;
        for (int which = 0; which < CSRS; which++)
            slot = strcmp(r->name, csrs[which]) == 0 ? FIRST_CSR + which : slot;
        if (slot >= 0) {
            reader.handles[slot] = r->handle;
            reader.found[slot] = true;
        }
    }
    reader.buffer = g_byte_array_new();
}

static const g_array *read_register(unsigned slot)
{
    if (!reader.buffer)
        find_registers();
    if (!reader.found[slot])
        give_up("cannot read this QEMU's registers");
    g_byte_array_set_size(reader.buffer, 0);
    qemu_plugin_read_register(reader.handles[slot], reader.buffer);
    return reader.buffer;
}

static uint64_t read_word(unsigned slot)
{
    const g_array *bytes = read_register(slot);
    uint64_t value = 0;
    memcpy(&value, bytes->data, bytes->length < word_bytes ? bytes->length : word_bytes);
    return value;
}

uint64_t integer_register(unsigned number)
{
    return number == ZERO ? 0 : read_word(number);
}

uint64_t csr_value(csr which)
{
    return read_word(FIRST_CSR + which);
}

const uint8_t *vector_register(unsigned number)
{
    return read_register(FIRST_VECTOR + number % REGISTERS)->data;
}

/* What cannot be read comes as zeros. */
void read_guest(void *to, uint64_t address, size_t bytes)
{
    static _Thread_local g_array *buffer;
    buffer = buffer ? buffer : g_byte_array_new();
    for (size_t done = 0, now; done < bytes; done += now) {
        now = bytes - done < MOST_AT_ONCE ? bytes - done : MOST_AT_ONCE;
        if (qemu_plugin_read_memory_vaddr(address + done, buffer, now))
            memcpy((char *)to + done, buffer->data, now);
        else
            memset((char *)to + done, 0, now);
    }
}

void read_guest_text(char *to, size_t capacity, uint64_t address)
{
    read_guest(to, address, capacity - 1);
    to[capacity - 1] = '\0';
}
