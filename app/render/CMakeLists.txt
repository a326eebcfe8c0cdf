gridscope_layer(render gridscope_figure glad)
