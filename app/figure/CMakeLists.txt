gridscope_layer(figure gridscope_scene Freetype::Freetype)
