/* QEMU's sifive_u machine: the local buffers lie in the L2 cache's scratchpad. */
MEMORY {
    scratchpad : ORIGIN = 0x08000000, LENGTH = 32M
    dram       : ORIGIN = 0x80000000, LENGTH = DEFINED(__memory_bytes) ? __memory_bytes : 128M
}
ASSERT(__heap_start <= __heap_end, "the image does not fit in memory; raise MEMORY_MIB")
REGION_ALIAS("CODE", dram);
REGION_ALIAS("DATA", dram);
REGION_ALIAS("LOCAL", scratchpad);

__max_harts = 5;
__stack_bytes = 128K;
