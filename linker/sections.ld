/* The layout of every image. A board's memory map, read first, names three regions and sets
 * __max_harts and __stack_bytes; the build sets __local_bytes, and may set what is PROVIDEd here.
 *
 *   CODE    reset | code | constants | operator registry | first values of DATA | checksum
 *   DATA    data | zeroed data | guard | ... hart 1 | hart 0: stack, thread-locals | heap
 *   LOCAL   worker 0's buffer | worker 1's ...
 *
 * Hart 0 lies highest so that no hart needs to write to any stack below its own (boot/stack.c).
 */
ENTRY(_start)

PROVIDE(__stack_kib = 0); /* 0 keeps the memory map's size */
PROVIDE(__stack_guard = 1);

SECTIONS
{
    .text : {
        __code_start = .;
        KEEP(*(.text.reset))
        . = ALIGN(256); /* boot/trap_entry.S says why */
        *(.text.trap-vector)
        *(.text .text.*)
    } > CODE

    .rodata : ALIGN(16) {
        *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*)
        . = ALIGN(8);
        __bothinit_array_start = .;
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
        __bothinit_array_end = .;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array .fini_array_onexit)) /* the second runs what atexit was given */
        __fini_array_end = .;
        __code_end = .;
    } > CODE

    /* Not KEEP: the linker keeps these entries only if something reads __start_tc_ops. */
    tc_ops : { *(tc_ops) } > CODE

    /* The pattern that each hart copies for its thread-locals. */
    .tdata : ALIGN(16) { *(.tdata .tdata.*) } > CODE
    .tbss : ALIGN(16) { *(.tbss .tbss.* .tcommon) } > CODE
    __tdata_source = ADDR(.tdata);
    __tdata_size = SIZEOF(.tdata);
    __tbss_offset = SIZEOF(.tdata) ? ADDR(.tbss) - ADDR(.tdata) : 0;
    __tbss_size = SIZEOF(.tbss);
    __tls_alignment = MAX(64, MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)));
    __tls_bytes = ALIGN(__tbss_offset + __tbss_size, __tls_alignment);

    .data : ALIGN_WITH_INPUT {
        __data_start = .;
        *(.data .data.* .got .got.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
        __data_end = .;
    } > DATA AT> CODE
    __data_source = LOADADDR(.data);

    /* Empty unless the board asks for a checksum. */
    .checksum_version : { KEEP(*(.checksum_version)) } > CODE
    .checksum : { *(.checksum) } > CODE

    .bss (NOLOAD) : {
        __bss_start = .;
        /* The runtime's come early, where one instruction reaches them from the global pointer. */
        *(.sbss .sbss.* .bss.tc_*)
        *(.bss .bss.* COMMON)
        __bss_end = .;
    } > DATA

    .local (NOLOAD) : ALIGN(64) {
        __local_start = .;
        . += __max_harts * __local_bytes;
    } > LOCAL

    /* The thread-locals start where the stack ends, so its size takes their alignment. */
    __stack_bytes = ALIGN(__stack_kib ? __stack_kib * 1K : __stack_bytes, __tls_alignment);
    __hart_bytes = 0 - (__stack_bytes + __tls_bytes); /* from one hart's area to the next one's */
    /* A page, as QEMU is slow in one that PMP divides; less if memory or the stacks are small. */
    __guard_bytes = LENGTH(DATA) >= 1M && __stack_bytes > 16K ? 4K : 128;
    .guard (NOLOAD) : ALIGN(64) {
        . = ALIGN(__guard_bytes);
        __guard_start = .;
        . += __guard_bytes;
        . = ALIGN(__tls_alignment);
    } > DATA
    .harts (NOLOAD) : {
        . += (__max_harts - 1) * (__stack_bytes + __tls_bytes);
        __harts_start = .; /* hart 0's area */
        . += __stack_bytes + __tls_bytes;
        __heap_start = .;
    } > DATA
    __heap_end = ORIGIN(DATA) + LENGTH(DATA);
    __image_bytes = ABSOLUTE(__heap_start) - ORIGIN(CODE); /* what a loader must leave free */

    ASSERT(__max_harts >= 1 && __max_harts <= 32, "the memory map's __max_harts must be from 1 to 32")
    ASSERT(__heap_start <= __heap_end, "region DATA cannot hold the variables, and for each of __max_harts a stack (STACK_KIB) and a local buffer (LOCAL_KIB); on an emulated board, MEMORY_MIB enlarges it")

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .gcc_except_table .gcc_except_table.* .note .note.*) }
}

/* The defaults of boot/system.c, for names that no object or library has defined. */
PROVIDE(at_quick_exit = tc_default_at_quick_exit);
PROVIDE(quick_exit = tc_default_quick_exit);
PROVIDE(read = tc_default_read);
PROVIDE(times = tc_default_times);
PROVIDE(timespec_get = tc_default_timespec_get);
PROVIDE(write = tc_default_write);
PROVIDE(clock_gettime = tc_default_unsupported);
PROVIDE(close = tc_default_unsupported);
PROVIDE(execve = tc_default_unsupported);
PROVIDE(fork = tc_default_unsupported);
PROVIDE(gettimeofday = tc_default_unsupported);
PROVIDE(lseek = tc_default_unsupported);
PROVIDE(open = tc_default_unsupported);
PROVIDE(rename = tc_default_unsupported);
PROVIDE(unlink = tc_default_unsupported);
PROVIDE(waitpid = tc_default_unsupported);
