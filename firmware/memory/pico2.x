/* The Pico 2 has 4M of flash. The rest holds agents: see `Hardware::agent_flash`.

   This replaces the script of `riscv-rt`, which cannot run code from RAM. */
MEMORY {
    FLASH : ORIGIN = 0x10000000, LENGTH = 512K
    RAM   : ORIGIN = 0x20000000, LENGTH = 512K
}

ENTRY(_start);

SECTIONS {
    /* The boot ROM starts a RISC-V image at its first byte, and looks in its first 4K for the
       block that says what the image is. */
    .init : {
        KEEP(*(.init));
        KEEP(*(.init.*));
        . = ALIGN(4);
        KEEP(*(.start_block));
        . = ALIGN(64);
    } > FLASH

    /* All other code and constants run from RAM, as on the Pico: see `pico.x`. */
    .data : ALIGN(4) {
        _sdata = .;
        *(.trap .trap.rust);
        *(.text .text.*);
        *(.srodata .srodata.* .rodata .rodata.*);
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.* .data .data.*);
        . = ALIGN(4);
        _edata = .;
    } > RAM AT > FLASH

    .bss (NOLOAD) : ALIGN(4) {
        _sbss = .;
        *(.sbss .sbss.* .bss .bss.*);
        . = ALIGN(4);
        _ebss = .;
        *(.uninit .uninit.*);
        . = ALIGN(4);
        _stack_end = .;
    } > RAM

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr); }
}

_sidata = LOADADDR(.data);
_flash_start = ORIGIN(FLASH);
_flash_used_end = LOADADDR(.data) + SIZEOF(.data);
_ram_start = ORIGIN(RAM);
_stack_start = ORIGIN(RAM) + LENGTH(RAM);

ASSERT(SIZEOF(.init) <= 4K, "the boot ROM would not find the start block");
ASSERT(_stack_start - _stack_end >= 44K, "the deepest searches need more stack");

/* What `riscv-rt` expects a script to name. Every trap that has no handler restarts the board. */
_setup_interrupts = default_setup_interrupts;
_start_trap = default_start_trap;
DefaultHandler = ExceptionHandler;
INCLUDE device.x
InstructionMisaligned = ExceptionHandler;
InstructionFault = ExceptionHandler;
IllegalInstruction = ExceptionHandler;
Breakpoint = ExceptionHandler;
LoadMisaligned = ExceptionHandler;
LoadFault = ExceptionHandler;
StoreMisaligned = ExceptionHandler;
StoreFault = ExceptionHandler;
UserEnvCall = ExceptionHandler;
SupervisorEnvCall = ExceptionHandler;
MachineEnvCall = ExceptionHandler;
InstructionPageFault = ExceptionHandler;
LoadPageFault = ExceptionHandler;
StorePageFault = ExceptionHandler;
SupervisorSoft = ExceptionHandler;
MachineSoft = ExceptionHandler;
SupervisorTimer = ExceptionHandler;
MachineTimer = ExceptionHandler;
SupervisorExternal = ExceptionHandler;
