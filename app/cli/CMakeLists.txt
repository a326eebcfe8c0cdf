gridscope_layer(cli gridscope_window CLI11::CLI11)
