/* QEMU's virt machine with no loader: code and constants stay in flash. */
MEMORY {
    flash : ORIGIN = 0x20000000, LENGTH = 32M
    /* Code reaches 2 GiB, which from the flash is just short of 512 MiB into DRAM. */
    dram  : ORIGIN = 0x80000000, LENGTH = MIN(DEFINED(__memory_bytes) ? __memory_bytes : 128M, 510M)
}
REGION_ALIAS("CODE", flash);
REGION_ALIAS("DATA", dram);
REGION_ALIAS("LOCAL", dram);

__max_harts = 32;
__stack_bytes = 128K;
