gridscope_layer(render gridscope_figure glad PkgConfig::egl PkgConfig::cairo PNG::PNG)
