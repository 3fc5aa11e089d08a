#![no_main]

irpack_fuzz::target!(irm);
