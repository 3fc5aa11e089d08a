#![no_main]

irpack_fuzz::target!(slang);
