/* QEMU's virt machine for one small hart. The device tree tells how far the heap really goes. */
MEMORY { dram : ORIGIN = 0x80000000, LENGTH = DEFINED(__memory_bytes) ? __memory_bytes : 128M }
ASSERT(__heap_start <= __heap_end, "the image does not fit in memory; raise MEMORY_MIB")
REGION_ALIAS("CODE", dram);
REGION_ALIAS("DATA", dram);
REGION_ALIAS("LOCAL", dram);

__max_harts = 1;
__stack_bytes = 16K;
