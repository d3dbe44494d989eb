/* Matmul's products. Tiles of the operands pass through whatever local memory the kernel has left,
 * while a tile of sums stays. */
#include <sys/param.h>

#include "lib/matmul_intf.h"

namespace tc_ascend
{

Matrix Matrix::from(size_t row, size_t col) const
{
    const size_t offset =
        (transposed ? col * pitch + row : row * pitch + col) * tc_dtype_size(type);
    return {global.after(offset), local.address ? local.after(offset) : local, type, transposed,
            pitch};
}

namespace
{

/* On Ascend the matrix unit has buffers of its own, so a kernel may have left none. */
constexpr size_t SPARE_BYTES = 8 << 10;
/* Columns that fill the widest register tile at VLEN 512, and rows for eight of its heights. */
constexpr size_t MOST_COLS = 128, MOST_ROWS = 96, LEAST_DEPTH = 32;

Rows rows_of(const Matrix &m, tc_tile tile, bool inward)
{
    const size_t size = tc_dtype_size(m.type), near = tile.pitch * size, far = m.pitch * size;
    return {tile.rows, tile.cols * size, inward ? near : far, inward ? far : near};
}

Local local_of(tc_tile tile)
{
    return {static_cast<char *>(tile.address), 0, nullptr};
}

/* Room for a tile, and after it for the same in another type. */
class Room
{
  public:
    Room(char **next, size_t count, tc_dtype stored, tc_dtype worked)
        : stored_type(stored), worked_type(worked)
    {
        as_stored = as_worked = *next;
        *next += round_up(count * tc_dtype_size(stored));
        if (stored != worked)
            as_worked = *next, *next += round_up(count * tc_dtype_size(worked));
    }
    tc_tile stored(size_t rows, size_t cols) const
    {
        return tc_tile_wrap(as_stored, stored_type, rows, cols, cols);
    }
    tc_tile worked(size_t rows, size_t cols) const
    {
        return tc_tile_wrap(as_worked, worked_type, rows, cols, cols);
    }
    /* `rows` and `cols` are of the matrix that is meant, and the tile is as it is stored. */
    tc_tile load(const Matrix &m, size_t rows, size_t cols) const
    {
        tc_tile tile = m.transposed ? stored(cols, rows) : stored(rows, cols);
        if (m.local.address)
            tile = matrix("Matmul", m.local, m.type, tile.rows, tile.cols, m.pitch, 1);
        else
            copy("Matmul", local_of(tile), m.global, rows_of(m, tile, true));
        if (stored_type == worked_type)
            return tile;
        tc_cast(worked(tile.rows, tile.cols), tile);
        return worked(tile.rows, tile.cols);
    }

  private:
    tc_dtype stored_type, worked_type;
    char *as_stored, *as_worked;
};

void deliver(const Matrix &c, const Room &room, tc_tile sums, uint8_t atomic)
{
    static CopyOut *const copies[] = {nullptr, tc_copy_out_add, tc_copy_out_max, tc_copy_out_min};
    const tc_tile tile = room.stored(sums.rows, sums.cols);
    if (tile.dtype != sums.dtype)
        tc_cast_with(tile, sums, TC_ROUND_NEAREST_EVEN, true);
    if (c.local.address)
        return tc_tile_copy(matrix("Matmul", c.local, c.type, tile.rows, tile.cols, c.pitch, 1),
                            tile);
    CopyOut *const before = core.atomic;
    const tc_dtype type_before = core.atomic_type;
    core.atomic = copies[atomic % 4], core.atomic_type = c.type;
    copy("Matmul", c.global, local_of(tile), rows_of(c, tile, false));
    core.atomic = before, core.atomic_type = type_before;
}

size_t bytes_for(tc_dtype stored, tc_dtype worked)
{
    return tc_dtype_size(stored) + (stored == worked ? 0 : tc_dtype_size(worked));
}

/* The length of equal parts of `total`, none over `most`. */
size_t even_part(size_t total, size_t most)
{
    return total ? howmany(total, howmany(total, most)) : 1;
}

void multiply_in(const Product &p, char *next, size_t bytes)
{
    const tc_dtype operand = p.a.type == TC_BF16 || p.a.type != p.b.type ? TC_F32 : p.a.type;
    const tc_dtype sum = operand == TC_I8 ? TC_I32 : TC_F32;
    const size_t per_operand = MAX(bytes_for(p.a.type, operand), bytes_for(p.b.type, operand));
    const size_t per_sum = bytes_for(p.c.type, sum), per_bias = 2 * sizeof(float);
    bytes -= 8 * BLOCK; /* for the rounding of each room */
    size_t rows = MIN(p.rows, MOST_ROWS), cols = MIN(p.cols, MOST_COLS);
    const auto fixed = [&] { return rows * cols * per_sum + cols * per_bias; };
    while (fixed() + (rows + cols) * MIN(p.depth, LEAST_DEPTH) * per_operand > bytes)
        (rows * 2 > cols ? rows : cols) /= 2;
    const size_t depth =
        even_part(p.depth, MAX((bytes - fixed()) / ((rows + cols) * per_operand), 1));
    const Room a(&next, rows * depth, p.a.type, operand), b(&next, depth * cols, p.b.type, operand);
    const Room c(&next, rows * cols, p.c.type, sum), bias(&next, cols, p.bias.type ?: sum, sum);
    const unsigned turns =
        (p.a.transposed ? TC_MATMUL_TRANSPOSE_A : 0) | (p.b.transposed ? TC_MATMUL_TRANSPOSE_B : 0);

    for (size_t col = 0; col < p.cols; col += cols) {
        tc_tile right = {};
        for (size_t row = 0; row < p.rows; row += rows) {
            const tc_tile sums = c.worked(MIN(rows, p.rows - row), MIN(cols, p.cols - col));
            if (p.bias.type)
                tc_broadcast(sums, bias.load(p.bias.from(0, col), 1, sums.cols));
            for (size_t term = 0; term == 0 || term < p.depth; term += depth) {
                const size_t terms = MIN(depth, p.depth - term);
                if (row == 0 || depth < p.depth) /* A panel of the whole depth stays. */
                    right = b.load(p.b.from(term, col), terms, sums.cols);
                tc_matmul(sums, a.load(p.a.from(row, term), sums.rows, terms), right,
                          turns | (term || p.bias.type ? TC_MATMUL_ACCUMULATE : 0));
            }
            deliver(p.c.from(row, col), c, sums, p.atomic);
        }
    }
}

__attribute__((noinline)) void multiply_on_stack(const Product &p)
{
    Stack<SPARE_BYTES> room;
    multiply_in(p, room.bytes, sizeof room.bytes);
}

} // namespace

void multiply(const Product &p)
{
    if (!p.a.type || !p.b.type)
        tc_report_bug(&BAD_PARAMETER, "Matmul needs SetTensorA and SetTensorB first");
    if (!p.rows || !p.cols)
        return;
    /* Some is left, in which tc_matmul turns a transposed B. */
    const size_t available = tc_local_available() / (p.b.transposed ? 2 : 1) & -BLOCK;
    if (p.work.bytes >= MAX(available, SPARE_BYTES))
        return multiply_in(p, p.work.address, p.work.bytes);
    if (available < SPARE_BYTES)
        return multiply_on_stack(p);
    const tc_mark mark = tc_local_mark();
    multiply_in(p, static_cast<char *>(tc_scratch(TC_U8, 1, available).address), available);
    tc_local_release(mark);
}

Product Multiplier::whole(Matrix c, uint8_t atomic) const
{
    Product p = operands;
    p.a.pitch = p.a.transposed ? tiling.M : tiling.Ka;
    p.b.pitch = p.b.transposed ? tiling.Kb : tiling.N;
    p.c = c;
    p.c.pitch = result_pitch ? result_pitch : tiling.N;
    p.rows = tiling.singleCoreM, p.cols = tiling.singleCoreN, p.depth = tiling.singleCoreK;
    p.atomic = atomic;
    if (!tiling.isBias)
        p.bias = {};
    return p;
}

void Multiplier::compute_all(Matrix c, uint8_t atomic) const
{
    multiply(whole(c, atomic));
}

bool Multiplier::advance(bool partial)
{
    if (partial)
        tc_abort(TC_ERROR_UNSUPPORTED, "tilecore does not support Iterate with enPartialSum");
    if (tiling.baseM <= 0 || tiling.baseN <= 0)
        tc_report_bug(&BAD_PARAMETER, "Iterate: the tiling has no baseM or baseN");
    return ++step <
           howmany(tiling.singleCoreM, tiling.baseM) * howmany(tiling.singleCoreN, tiling.baseN);
}

void Multiplier::compute_block(Matrix c, uint8_t atomic, bool sequential) const
{
    if (step < 0)
        tc_report_bug(&BAD_PARAMETER, "GetTensorC needs Iterate first");
    Product p = whole(c, atomic);
    const size_t down = howmany(p.rows, tiling.baseM), across = howmany(p.cols, tiling.baseN);
    const size_t row = (tiling.iterateOrder ? step / across : step % down) * tiling.baseM;
    const size_t col = (tiling.iterateOrder ? step % across : step / down) * tiling.baseN;
    p.rows = MIN(p.rows - row, size_t(tiling.baseM));
    p.cols = MIN(p.cols - col, size_t(tiling.baseN));
    p.a = p.a.from(row, 0), p.b = p.b.from(0, col), p.bias = p.bias.from(0, col);
    if (sequential)
        p.c.pitch = p.cols;
    else
        p.c = p.c.from(row, col);
    multiply(p);
}

} // namespace tc_ascend
