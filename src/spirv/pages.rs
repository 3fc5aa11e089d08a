//! SPIR-V words straight from the pages of a file.
