gridscope_layer(ptx gridscope_core)
