/* QEMU's virt machine above OpenSBI, which has the first 2 MiB of DRAM. */
MEMORY { dram : ORIGIN = 0x80200000, LENGTH = (DEFINED(__memory_bytes) ? __memory_bytes : 128M) - 2M }
ASSERT(__heap_start <= __heap_end, "the image does not fit in memory; raise MEMORY_MIB")
REGION_ALIAS("CODE", dram);
REGION_ALIAS("DATA", dram);
REGION_ALIAS("LOCAL", dram);

__max_harts = 32;
__stack_bytes = 128K;
