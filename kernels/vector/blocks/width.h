/* The passes for one width. passes.c includes this for each, with BYTES the registers of a line,
 * SHORTS those of its 16-bit sums, and PARTS the groups of WORDS that its 32-bit ones take. */

#define bytes_t  JOIN(vint8, BYTES, _t, )
#define shorts_t JOIN(vint16, SHORTS, _t, )
#define words_t  JOIN(vint32, WORDS, _t, )
#define floats_t JOIN(vfloat32, WORDS, _t, )
#define bits_t   JOIN(vuint16, SHORTS, _t, )
#define head_t   JOIN(vuint8, BYTES, _t, )

INLINE bytes_t NAMED(next_line)(cursor *at, size_t vl)
{
    const bytes_t line = JOIN(__riscv_vle8_v_i8, BYTES, , )(at->line, vl);
    at->line += at->pitch;
    return line;
}

INLINE bytes_t NAMED(line_ahead)(const cursor *at, int index, size_t vl)
{
    return JOIN(__riscv_vle8_v_i8, BYTES, , )(at->ahead[index], vl);
}

#if PARTS == 1
#include "kernels/vector/blocks/heads.h"
#include "kernels/vector/blocks/scaling.h"
#endif
#include "kernels/vector/blocks/byte_sums.h"
#include "kernels/vector/blocks/run_sums.h"

#undef BYTES
#undef SHORTS
#undef WORDS
