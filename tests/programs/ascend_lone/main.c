/* Launches the kernel beside it from C, in both ways. */
#include <stdio.h>

#include "aclrtlaunch_scale.h"

void scale_do(uint32_t blocks, void *stream, uint8_t *x, float factor);

int main(void)
{
    float *x;
    if (aclrtMalloc((void **)&x, 1280 * sizeof *x, ACL_MEM_MALLOC_HUGE_FIRST))
        return 1;
    for (int i = 0; i < 1280; i++)
        x[i] = (float)i;
    ACLRT_LAUNCH_KERNEL(scale)(20, NULL, x, 3);
    scale_do(2, NULL, (uint8_t *)x, 0.5F);
    printf("%g %g %g\n", x[127], x[128], x[1279]);
    return aclrtSynchronizeStream(NULL);
}
