gridscope_layer(sim gridscope_compiler)
# Unoptimised, the simulator is too slow to use. A kernel's arithmetic must be neither fused nor
# moved across a change of rounding mode.
target_compile_options(gridscope_sim PRIVATE -O2 -ffp-contract=off -frounding-math -fno-math-errno)
