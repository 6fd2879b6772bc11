/* The Pico has 2M of flash. The rest holds the agent: see `Hardware::agent_flash`. */
MEMORY {
    BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
    FLASH : ORIGIN = 0x10000100, LENGTH = 256K - 256
    RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}

_flash_start = ORIGIN(BOOT2);

SECTIONS {
    .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)); } > BOOT2
} INSERT BEFORE .text;
