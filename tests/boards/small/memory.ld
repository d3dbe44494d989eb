/* All that the smoke test may take: code, data, stack, local buffer and heap. */
MEMORY { sram : ORIGIN = 0x80000000, LENGTH = 192K }
REGION_ALIAS("CODE", sram);
REGION_ALIAS("DATA", sram);
REGION_ALIAS("LOCAL", sram);

__max_harts = 1;
__stack_bytes = 16K;
