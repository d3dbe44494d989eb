/* All in the RAM of QEMU's virt machine. Nothing here is for tilecore. */
ENTRY(reset)
MEMORY { RAM : ORIGIN = 0x80000000, LENGTH = 120M }

SECTIONS
{
    .text : { KEEP(*(.text.reset)) *(.text .text.*) } > RAM
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > RAM
    .init_array : {
        constructors_start = .;
        KEEP(*(.init_array))
        constructors_end = .;
    } > RAM
    .data : {
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
    } > RAM

    /* picolibc's errno. The linker leaves no room for .tbss, so .bss starts with it. */
    .tdata : ALIGN(16) { *(.tdata .tdata.*) } > RAM
    .tbss : { *(.tbss .tbss.*) } > RAM
    thread_locals = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
    zeroed_start = ADDR(.tbss);
    .bss : {
        . += SIZEOF(.tbss);
        *(.sbss .sbss.* .bss .bss.* COMMON)
    } > RAM

    zeroed_end = .;
    stack_top = ALIGN(16) + 128K;
    __heap_start = stack_top;
    __heap_end = ORIGIN(RAM) + LENGTH(RAM);
}
