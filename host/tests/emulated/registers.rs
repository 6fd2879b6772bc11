//! The emulators run even if the registers for pins, clocks and baud rates are set wrongly. So
//! these tests compare the last value written to each such register with the chips' data sheets.

use std::collections::HashMap;

use crate::emulator::Emulator;
use crate::support::Sandbox;

/// The last value written to each register.
struct Registers(HashMap<u32, u32>);

impl Registers {
    /// Runs a board until it has stored an agent, so that it has used all its peripherals.
    fn of(board_and_options: &str) -> Self {
        let sandbox = Sandbox::new();
        let board = Emulator::start(&sandbox, &format!("{board_and_options} --registers trace"));
        board.run("flash bcts").text();
        board.info();
        drop(board);
        let hex = |word: &str| u32::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        let write =
            |line: &str| line.split_once(' ').and_then(|(at, value)| hex(at).zip(hex(value)));
        Self(sandbox.read("trace").lines().filter_map(write).collect())
    }

    #[track_caller]
    fn get(&self, address: u32) -> u32 {
        *self.0.get(&address).unwrap_or_else(|| panic!("{address:#x} was never written"))
    }

    /// Returns `width` bits of a register, from bit `low` up.
    #[track_caller]
    fn field(&self, address: u32, low: u32, width: u32) -> u32 {
        self.get(address) >> low & ((1 << width) - 1)
    }
}

const PSELTXD: u32 = 0x4000_250c;
const PSELRXD: u32 = 0x4000_2514;

/// Pins of P1 are from 32.
fn check_nrf(registers: &Registers, [tx, rx]: [u32; 2], buttons: [u32; 2]) {
    let pin_config = |pin: u32| registers.get(0x5000_0700 + pin / 32 * 0x300 + pin % 32 * 4);
    for (name, address, value) in [
        ("TASKS_HFCLKSTART: the crystal runs", 0x4000_0000, 1),
        ("PSELTXD", PSELTXD, tx),
        ("PSELRXD", PSELRXD, rx),
        ("BAUDRATE: 115,200", 0x4000_2524, 0x01d7_e000),
        ("CONFIG: no parity or flow control", 0x4000_256c, 0),
        ("ENABLE: the UART without DMA", 0x4000_2500, 4),
        ("TASKS_STARTRX", 0x4000_2000, 1),
        ("TASKS_STARTTX", 0x4000_2008, 1),
        ("TIMER0 PRESCALER: 1 MHz", 0x4000_8510, 4),
        ("TIMER0 BITMODE: 32 bits", 0x4000_8508, 3),
        ("TIMER1 PRESCALER: 1 MHz", 0x4000_9510, 4),
        ("WDT CRV: a minute", 0x4001_0504, 60 * 32_768),
        ("WDT CONFIG: runs in sleep, and pauses for a debugger", 0x4001_050c, 1),
        ("WDT RREN", 0x4001_0508, 1),
        ("WDT TASKS_START", 0x4001_0000, 1),
        ("WDT RR[0]: it is fed", 0x4001_0600, 0x6e52_4635),
        ("NVMC CONFIG: flash is locked again", 0x4001_e504, 0),
    ] {
        assert_eq!(registers.get(address), value, "{name}");
    }
    assert_eq!(pin_config(tx) & 1, 1, "TXD is an output");
    for input in [rx, buttons[0], buttons[1]] {
        assert_eq!(pin_config(input) & 0b11, 0, "pin {input} is an input, and is connected");
    }
}

#[test]
fn the_microbit_v1_is_set_up_as_its_reference_manual_says() {
    check_nrf(&Registers::of("microbit"), [24, 25], [17, 26]);
}

#[test]
fn the_microbit_v2_is_set_up_as_its_product_specification_says() {
    let registers = Registers::of("microbit2");
    check_nrf(&registers, [6, 32 + 8], [14, 23]);
    assert_eq!(registers.get(0x4000_0558), 0x5a, "APPROTECT.DISABLE has the UICR's value");
    assert_eq!(registers.get(0x4001_e540), 1, "ICACHECNF");
}

/// Nordic's `nrf52_configuration_249` is false for revisions 0 and 1.
#[test]
fn an_early_microbit_v2_is_not_sent_the_setting_of_a_lock_that_it_lacks() {
    let registers = Registers::of("microbit2 --revision 1");
    assert_eq!(registers.0.get(&0x4000_0558), None, "APPROTECT.DISABLE");
}

/// The addresses of the blocks of an RP2040 or an RP2350, and what else differs between them.
struct Rp {
    clocks: u32,
    io: u32,
    pads: u32,
    xosc: u32,
    pll_sys: u32,
    pll_usb: u32,
    uart: u32,
    watchdog: u32,
    /// The offset of CLK_USB_CTRL.
    clk_usb: u32,
    /// The value of a clock's divider that divides by one.
    undivided: u32,
    megahertz: u32,
}

fn check_rp(registers: &Registers, chip: &Rp) {
    const USB: u32 = 0x5011_0000;
    let (get, field) = (|at| registers.get(at), |at, low, width| registers.field(at, low, width));

    assert_eq!(field(chip.xosc, 12, 12), 0xfab, "the crystal is enabled");
    assert!(field(chip.xosc + 0x0c, 0, 14) * 256 >= 12_000, "it has a millisecond to start");
    for (pll, megahertz) in [(chip.pll_sys, chip.megahertz), (chip.pll_usb, 48)] {
        let oscillator = 12 / field(pll, 0, 6) * field(pll + 8, 0, 12);
        assert!((750..=1600).contains(&oscillator), "{oscillator} MHz is out of the VCO's range");
        assert_eq!(oscillator, megahertz * field(pll + 12, 16, 3) * field(pll + 12, 12, 3));
        assert_eq!(get(pll + 4) & 0b10_1001, 0, "the PLL is powered");
    }
    for (name, offset, control) in [
        ("clk_ref is the crystal", 0x30, 2),
        ("clk_sys is the system PLL", 0x3c, 1),
        ("clk_usb is the USB PLL", chip.clk_usb, 1 << 11),
    ] {
        let register = chip.clocks + offset;
        assert_eq!([get(register), get(register + 4)], [control, chip.undivided], "{name}");
    }
    assert_eq!(get(chip.clocks + 0x48), 1 << 11, "clk_peri is clk_sys");

    let sixty_fourths = 64 * get(chip.uart + 0x24) + get(chip.uart + 0x28);
    let baud = f64::from(chip.megahertz) * 4e6 / f64::from(sixty_fourths);
    assert!((baud / 115_200.0 - 1.0).abs() < 0.001, "{baud} baud");
    assert_eq!(get(chip.uart + 0x2c), 0x70, "eight bits, no parity, one stop bit, and FIFOs");
    assert_eq!(get(chip.uart + 0x30), 0x301, "the UART sends and receives, with no flow control");
    assert_eq!(get(chip.uart + 0x38), 0x50, "a few bytes raise an interrupt, as many do");

    let (uart, i2c, software) = (2, 3, 5);
    for (pin, function) in [(0, uart), (1, uart), (4, i2c), (5, i2c), (25, software)] {
        assert_eq!(get(chip.io + 8 * pin + 4), function, "GP{pin}");
        // The bits are for isolation, disabling the output and enabling the input.
        assert_eq!(field(chip.pads + 4 * pin + 4, 6, 3), 0b001, "the pad of GP{pin}");
    }
    for pin in [23, 24, 29] {
        assert!(
            !registers.0.contains_key(&(chip.io + 8 * pin + 4)),
            "a Pico W's radio has GP{pin}"
        );
    }

    assert_eq!(get(USB + 0x40), 1, "MAIN_CTRL: a device, with its PHY not isolated");
    assert_eq!(field(USB + 0x4c, 16, 1), 1, "SIE_CTRL: the pull-up is on");
    assert_eq!(get(USB + 0x74), 0b1001, "USB_MUXING: the chip's own PHY");
    assert_eq!(get(USB + 0x78), 0b1100, "USB_PWR: VBUS is taken to be there");
    assert_eq!(field(chip.watchdog, 30, 1), 1, "the watchdog is enabled");
}

#[test]
fn the_pico_is_set_up_as_its_data_sheet_says() {
    let registers = Registers::of("pico --usb");
    let chip = Rp {
        clocks: 0x4000_8000,
        io: 0x4001_4000,
        pads: 0x4001_c000,
        xosc: 0x4002_4000,
        pll_sys: 0x4002_8000,
        pll_usb: 0x4002_c000,
        uart: 0x4003_4000,
        watchdog: 0x4005_8000,
        clk_usb: 0x54,
        undivided: 1 << 8,
        megahertz: 125,
    };
    check_rp(&registers, &chip);
    assert_eq!(registers.get(chip.watchdog + 0x2c), 1 << 9 | 12, "TICK: one each microsecond");
    assert_eq!(registers.get(chip.watchdog + 4), 8_000_000, "LOAD: 4 s, doubled for RP2040-E1");
    assert_eq!(registers.get(0x4001_0008), 0x1_fffc, "WDSEL: all but the oscillators");
    assert_eq!(registers.get(chip.io + 8 * 15 + 4), 0x1f, "RP2040-E5 has given GP15 back");
}

#[test]
fn the_pico_2_is_set_up_as_its_data_sheet_says() {
    let registers = Registers::of("pico2 --usb");
    let chip = Rp {
        clocks: 0x4001_0000,
        io: 0x4002_8000,
        pads: 0x4003_8000,
        xosc: 0x4004_8000,
        pll_sys: 0x4005_0000,
        pll_usb: 0x4005_8000,
        uart: 0x4007_0000,
        watchdog: 0x400d_8000,
        clk_usb: 0x60,
        undivided: 1 << 16,
        megahertz: 150,
    };
    check_rp(&registers, &chip);
    for (name, ticks) in [("TIMER0", 0x4010_8018), ("WATCHDOG", 0x4010_8030)] {
        assert_eq!(
            [ticks, ticks + 4].map(|at| registers.get(at)),
            [1, 12],
            "{name} ticks at 1 MHz"
        );
    }
    assert_eq!(registers.get(chip.watchdog + 4), 4_000_000, "LOAD: 4 s");
    assert_eq!(registers.get(0x4001_8008), 0x1ff_fff3, "WDSEL: all but the oscillators");
    assert_eq!(registers.get(0x4000_8014), 1, "AUXCTRL: the power manager is off clk_ref");
}
