/* The nRF51822 has 256K of flash. The rest holds agents: see `Hardware::agent_flash`. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 104K
    RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}

_flash_start = ORIGIN(FLASH);
/* `cortex-m-rt` puts the veneers, of which there are none, after all else in flash. */
_flash_used_end = __veneer_limit;
