gridscope_layer(ui gridscope_export imgui tomlplusplus::tomlplusplus)
