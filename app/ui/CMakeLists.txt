gridscope_layer(ui gridscope_render imgui)
