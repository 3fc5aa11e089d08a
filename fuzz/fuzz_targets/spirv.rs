#![no_main]

irpack_fuzz::target!(spirv);
