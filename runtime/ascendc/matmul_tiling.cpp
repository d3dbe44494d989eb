/* Sharing a product among cores. */
#include <sys/param.h>

#include "tiling/tiling_api.h"

namespace matmul_tiling
{
namespace
{

/* Kernels count on the matrix unit's multiples of 16, and size their buffers by the base block. */
constexpr int32_t FRACTAL = 16, MOST_BASE = 128, MOST_BASE_DEPTH = 64;

int32_t multiple_of(int32_t length, int32_t unit)
{
    return howmany(length, unit) * unit;
}

int32_t share_of(int32_t total, int32_t parts, int32_t unit)
{
    return std::min<int32_t>(total, multiple_of(howmany(total, parts), unit));
}

int32_t chosen(int32_t given, int32_t otherwise)
{
    return given > 0 ? given : otherwise;
}

} // namespace

int64_t MatmulApiTiling::GetTiling(TCubeTiling &tiling)
{
    if (shape.m < 0)
        shape = original;
    if (shape.m <= 0 || shape.n <= 0 || shape.ka <= 0 || cores <= 0)
        return -1;
    TCubeTiling &t = found;
    t = {};
    t.M = chosen(original.m, shape.m), t.N = chosen(original.n, shape.n);
    t.Ka = chosen(original.ka, shape.ka), t.Kb = chosen(original.kb, shape.kb);
    /* The grid whose largest share is least, with as many of its cuts across the rows as can be. */
    for (int32_t down = cores; down > 0; down--) {
        const int32_t m =
            chosen(single.m, share_of(shape.m, down, chosen(alignment.m, chosen(base.m, FRACTAL))));
        const int32_t across = std::max<int32_t>(cores / howmany(shape.m, m), 1);
        const int32_t n = chosen(
            single.n, share_of(shape.n, across, chosen(alignment.n, chosen(base.n, FRACTAL))));
        if (!t.singleCoreM || int64_t(m) * n < int64_t(t.singleCoreM) * t.singleCoreN)
            t.singleCoreM = m, t.singleCoreN = n;
    }
    t.singleCoreK = chosen(single.ka, shape.ka);
    t.usedCoreNum = howmany(shape.m, t.singleCoreM) * howmany(shape.n, t.singleCoreN);
    t.baseM = chosen(base.m, std::min<int32_t>(multiple_of(t.singleCoreM, FRACTAL), MOST_BASE));
    t.baseN = chosen(base.n, std::min<int32_t>(multiple_of(t.singleCoreN, FRACTAL), MOST_BASE));
    t.baseK =
        chosen(base.ka, std::min<int32_t>(multiple_of(t.singleCoreK, FRACTAL), MOST_BASE_DEPTH));
    t.depthA1 = t.depthB1 = t.stepM = t.stepN = t.stepKa = t.stepKb = t.dbL0A = t.dbL0B = t.dbL0C =
        1;
    t.isBias = has_bias;
    t.iterateOrder = order == MatrixTraverse::FIRSTN;
    tiling = t;
    return 0;
}

} // namespace matmul_tiling
