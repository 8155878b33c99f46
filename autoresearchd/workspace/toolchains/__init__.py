"""What is known about each language's tools. `table` lists the toolchains, and `toolchain` says what one provides."""
