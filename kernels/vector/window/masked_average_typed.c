/* AveragePool over adjacent pixels. Compiled for: f16 f32 f64 */
#define COMBINES TC_AVERAGE
#include "kernels/vector/window/masked.h"

void TYPED(masked_average)(const tc_planes *p)
{
    cover_planes(p);
}

#if !WIDENS
void TYPED(average)(void *data, tc_tile z, double count)
{
    const total_t divisor = (total_t)count, reciprocal = 1 / divisor;
    const bool dense = z.pitch == z.cols;
    const size_t rows = dense ? 1 : z.rows, cols = dense ? z.rows * z.cols : z.cols;
    total_t *row = data;
    for (size_t r = 0; r < rows; r++, row += z.pitch) {
        for (size_t done = 0, vl; done < cols; done += vl) {
            vl = vec_length(cols - done);
            const totals_t sums = totals_load(row + done, vl);
            totals_store(row + done, QUOTIENTS(sums, divisor, reciprocal, vl), vl);
        }
    }
}
#endif
