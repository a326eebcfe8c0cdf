gridscope_layer(export gridscope_render PNG::PNG PkgConfig::egl)
