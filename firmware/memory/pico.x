/* The Pico has 2M of flash. The rest holds agents: see `Hardware::agent_flash`. */
MEMORY {
    BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
    FLASH : ORIGIN = 0x10000100, LENGTH = 256K - 256
    /* The four striped banks of 64K, and right after them the two banks of 4K. The stack begins in
       those, as it does in the Pico SDK. */
    RAM   : ORIGIN = 0x20000000, LENGTH = 264K
}

_flash_start = ORIGIN(BOOT2);
/* `cortex-m-rt` puts the veneers, of which there are none, after all else in flash. */
_flash_used_end = __veneer_limit;

SECTIONS {
    .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)); } > BOOT2
} INSERT BEFORE .vector_table;

/* The reset handler calls this before it has filled RAM. */
SECTIONS {
    .pre_init : ALIGN(4) { *(.text.DefaultPreInit); . = ALIGN(64); } > FLASH
} INSERT AFTER .text;

/* RAM has no room for the encoder of a reply, the report, the checks of an image, some of the start-up, the start of a
   game, or drawing. Nothing in this list may write to flash, because `in_command_mode` could be
   inlined into it. */
SECTIONS {
    .flash_code : ALIGN(4) {
        *(.text.*game*state*Game3new* .text.*lanefall_protocol*frame*Frame*new*);
        *(.text.*Evaluate*check* .text.*HiddenLayer*check_sums* .text.*device*Device*6report*);
        *(.text.*device*Device*new* .text.*pico*serial*start*);
        *(.text.*colour_matrix* .text.*ws2812* .text.*ColourBoard* .text.*board*path* .text.*draw_figures*);
        . = ALIGN(64);
    } > FLASH
} INSERT AFTER .pre_init;

/* All other code and constants run from RAM, for two reasons. The flash cache holds only 16K, so
   code in flash runs four times slower. And flash cannot be read while it is being written.
   The reset handler copies this section as a part of `.data`. */
SECTIONS {
    .ram_code : ALIGN(4) { *(.text .text.* .rodata .rodata.*); . = ALIGN(4); } > RAM AT > FLASH
} INSERT AFTER .data;

ASSERT(LOADADDR(.ram_code) - LOADADDR(.data) == ADDR(.ram_code) - ADDR(.data),
       "the reset handler would copy .ram_code to the wrong place");
ASSERT(_stack_start - _stack_end >= 44K, "the deepest searches need more stack");
