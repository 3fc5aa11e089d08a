//! What the page encoder is told about SPIR-V.
