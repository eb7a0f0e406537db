/* The MPS3 AN547: code in the ITCM, and data in the SRAM. */
SECTIONS
{
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    .data 0x21000000 : { *(.data*) *(.bss*) *(COMMON) }
}
